'use strict';

const recipes = {
  fuse: ['function'],
  'Tensor#toJSON': 'It always refuses.',
  'Tensor#[Symbol.toPrimitive]': 'Only the language calls it.',
  Tensor: ['array', 'shape?'],
  'Tensor#reshape Tensor#broadcastTo': ['shape'],
  'Tensor#transpose': ['order?'],
  'Tensor#slice': ['range', 'range'],
  'Tensor#toArrayAsync': [{ stream: 'stream?', signal: 'signal?' }],
  'Tensor#toArray Tensor#dispose Tensor#[nodejs.dispose] Tensor#[nodejs.util.inspect.custom]': [],
};

module.exports = { recipes };
