'use strict';

require('./check').describeDefaultSchedules(['minPlus']);
