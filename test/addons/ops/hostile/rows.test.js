'use strict';

require('./variants').describeHostile('rows');
