'use strict';

const { kernel, nest } = require('cudajs/jit');
const { KINDS, NUMBER, choice } = require('../kinds');
const { kept } = require('../values');

const BODY = '({ i, j }, out, x) => { out[4 * i + j] = x; }';

const kinds = {
  // What a function's text means is found out when it is first called.
  body: [BODY, 'function string'],
  table: [() => ({}), 'object record'],
  extents: [() => ({ i: 4 }), 'record'],
  extent: [1, 'zero small list'],
  // Nothing is launched with it, so it only chooses what is compiled.
  preparedExtent: [1, `${NUMBER} empty list`],
  argument: [1, `${NUMBER} bigint boolean array tensor`],
  // Only its type is looked at.
  typed: [KINDS.floats[0], 'array tensor disposed'],
  loop: choice('j'),
  // An undefined at the end of the arguments counts as left out.
  lastLoop: ['j', 'undefined'],
  position: [0, 'zero small'],
  binding: choice('threadIdx.x'),
  grid: [undefined, 'object'],
};

const OPTIONS = { functions: 'table?', constants: 'table?', boundsCheck: 'boolean?' };
const STREAM = { stream: 'stream?' };
const configOf = (extent) => ({ ...STREAM, threads: extent, grid: extent, block: extent });
const WAIT = { signal: 'signal?' };
const ARGUMENTS = ['floats', 'argument'];

const recipes = {
  kernel: ['body', OPTIONS],
  nest: ['extents', 'body', OPTIONS],
  '*#dispose *#[nodejs.dispose]': [],
  '*#toCuda Nest#launchConfig': ['typed', 'argument'],
  'Kernel#launch': [configOf('extent?'), ...ARGUMENTS],
  'Kernel#prepare': [{ ...configOf('preparedExtent?'), ...WAIT }, 'typed', 'argument'],
  'Nest#launch': [STREAM, ...ARGUMENTS],
  'Nest#prepare': [{ ...STREAM, ...WAIT }, ...ARGUMENTS],
  'Nest#split': ['loop', 'positive', 'string?'],
  'Nest#tile': [{ j: 'positive?' }],
  'Nest#reorder Nest#unroll': ['lastLoop'],
  'Nest#vectorize': ['loop'],
  'Nest#bind': [{ j: 'binding?' }],
  'Nest#cache': ['position', { in: 'loop?', at: 'loop?', doubleBuffer: 'boolean?' }],
  'Nest#tune': [
    ...ARGUMENTS,
    { ...WAIT, grid: 'grid?', schedule: 'function?', budget: 'count?', onProgress: 'function?' },
  ],
};

const instances = [
  kept(() => kernel('(gpu, out, x) => { out[0] = x; }')),
  kept(() => nest({ i: 4, j: 4 }, BODY)),
];

module.exports = { instances, kinds, recipes };
