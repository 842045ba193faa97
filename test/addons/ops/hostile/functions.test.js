'use strict';

require('./variants').describeHostile('functions');
