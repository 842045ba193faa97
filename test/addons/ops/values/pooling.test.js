'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases, largest } = require('./cases');

describeCases('an operator that pools', ({ defineLayer }) => {
  for (const [name, fn, fill, short] of [
    ['max', largest, -Infinity, 'max'],
    ['average', r.mean, 0, 'avg'],
  ]) {
    for (const [shape, outShape, window] of [
      [[2, 1, 6, 5], [2, 1, 3, 4], { size: [3, 2], stride: [2, 1], padding: [1, 0] }],
      [[1, 2, 11], [1, 2, 3], { size: [2], stride: [4], padding: [0] }],
    ]) {
      const { size, stride, padding } = window;
      defineLayer(`${name}Pool over ${size.length}`, [{ shape, distinct: true }], outShape, {
        run: (a) => ops[`${name}Pool`](a, window),
        reference: (a) => r.pool(fn, fill, a, size, stride, padding),
        torch: `F.${short}_pool${size.length}d(a, [${size}], [${stride}], [${padding}])`,
        backward: (grad, a) => ops[`${name}PoolBackward`](grad, a, window),
      });
    }
    const whole = `global${name[0].toUpperCase()}${name.slice(1)}Pool`;
    defineLayer(whole, [{ shape: [2, 3, 2, 3], distinct: true }], [2, 3], {
      run: ops[whole],
      reference: (a) => r.reduce(fn, a, [2, 3]),
      torch: `F.adaptive_${short}_pool2d(a, 1)[..., 0, 0]`,
      backward: ops[`${whole}Backward`],
    });
  }
});
