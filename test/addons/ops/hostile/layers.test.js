'use strict';

require('./variants').describeHostile('layers');
