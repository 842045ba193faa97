'use strict';

require('./variants').describeHostile('pools');
