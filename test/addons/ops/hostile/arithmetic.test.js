'use strict';

require('./variants').describeHostile('arithmetic');
