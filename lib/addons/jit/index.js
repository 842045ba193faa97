'use strict';

exports.kernel = require('./kernel').kernel;
exports.nest = require('./nest').nest;
