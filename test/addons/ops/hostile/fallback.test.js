'use strict';

const { byOurKernels } = require('../ways');
const { describeHostile } = require('./variants');

describe('by our own kernels,', () => describeHostile('products', byOurKernels().test));
