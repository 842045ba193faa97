'use strict';

const { byLibraries } = require('../ways');
const { describeValues } = require('./library-cases');

describe('matrix products and convolutions by cuBLASLt and cuDNN', () =>
  describeValues(byLibraries()));
