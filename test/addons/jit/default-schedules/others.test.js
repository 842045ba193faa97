'use strict';

const { NAMES } = require('../bodies');
const { describeDefaultSchedules } = require('./check');

describeDefaultSchedules(NAMES.filter((name) => !['product', 'minPlus'].includes(name)));
