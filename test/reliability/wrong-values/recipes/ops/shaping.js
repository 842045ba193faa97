'use strict';

const { choice } = require('../../kinds');
const { ALSO } = require('../../places');
const { ALONG, OUT } = require('./kinds');

const kinds = {
  indexing: choice('ij'),
  lastAxis: [-1, 'zero small negative empty list'],
  shift: [1, 'zero small huge negative empty list'],
};

const recipes = {
  reshape: ['matrix', 'shape', { copy: 'boolean?' }],
  permuteDims: ['matrix', 'order?'],
  moveaxis: ['matrix', 'axes', 'lastAxis'],
  matrixTranspose: ['matrix'],
  'expandDims squeeze': [
    'narrow',
    { axis: 'lastAxis?', [ALSO]: 'null zero small negative empty list' },
  ],
  flip: ['matrix', { axis: 'axes?' }],
  unstack: ['matrix', { axis: 'axis?' }],
  meshgrid: ['vector', 'vector', { indexing: 'indexing?', [ALSO]: 'array' }],
  broadcastTo: ['matrix', 'shape'],
  broadcastArrays: ['matrix', 'vector'],
  broadcastShapes: ['shape', 'shape'],
  'gather take': ['matrix', 'indices', ALONG],
  'concat stack': [['matrix', 'matrix'], ALONG],
  pad: ['matrix', ['widths', 'widths'], { ...OUT, value: 'scalar?' }],
  tile: ['matrix', 'shape', OUT],
  roll: ['matrix', 'shift', { ...OUT, axis: 'axes?' }],
  diff: ['matrix', { ...ALONG, n: 'count?', prepend: 'matrix?', append: 'matrix?' }],
};

module.exports = { kinds, recipes };
