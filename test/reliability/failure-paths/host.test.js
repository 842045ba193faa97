'use strict';

const { describeRecovery } = require('./sweep');

describeRecovery('a failed malloc or thread start', [0]);
