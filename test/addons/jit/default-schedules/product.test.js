'use strict';

require('./check').describeDefaultSchedules(['product']);
