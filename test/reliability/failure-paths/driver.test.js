'use strict';

const { IS_SANITIZED } = require('../../support');
const { describeRecovery } = require('./sweep');

const [OUT_OF_MEMORY, UNKNOWN] = [2, 999];

// Running out of memory takes the most paths, since it is tried again.
describeRecovery('the driver’s refusal', IS_SANITIZED ? [OUT_OF_MEMORY] : [OUT_OF_MEMORY, UNKNOWN]);
