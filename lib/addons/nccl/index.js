'use strict';

exports.Communicator = require('./communicator').Communicator;
exports.createUniqueId = require('./unique-id').createUniqueId;
