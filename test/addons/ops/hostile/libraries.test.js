'use strict';

const { hasLibrary, itIf } = require('../../../support');
const { describeHostile } = require('./variants');

describeHostile(
  'libraries',
  itIf(hasLibrary('cuBLASLt') && hasLibrary('cuDNN'), 'cuBLASLt and cuDNN'),
);
