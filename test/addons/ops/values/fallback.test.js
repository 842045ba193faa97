'use strict';

const { byOurKernels } = require('../ways');
const { describeValues } = require('./library-cases');

describe('matrix products and convolutions by our own kernels', () =>
  describeValues(byOurKernels()));
