'use strict';

const { byLibraries } = require('../ways');
const { describeHostile } = require('./variants');

describe('by cuBLASLt and cuDNN,', () => describeHostile('products', byLibraries().test));
