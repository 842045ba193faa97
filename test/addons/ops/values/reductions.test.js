'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases, ints, largest } = require('./cases');

describeCases('an operator that reduces', ({ define, defineLayer }) => {
  for (const [name, fn, axes, torch] of [
    ['sum', r.total, [0, 2]],
    ['mean', r.mean, [1]],
    ['min', (values) => Math.min(...values), [0, 1, 2], 'amin'],
    ['max', largest, [0], 'amax'],
    ['argmin', (values) => r.order(values)[0], 2],
    ['argmax', (values) => r.order(values, -1)[0], 1],
  ]) {
    define(
      name,
      [[3, 41, 19]],
      (a) => ops[name](a, { axis: axes }),
      (a) => r.reduce(fn, a, [axes].flat()),
      `a.${torch ?? name}(${JSON.stringify(axes)})`,
    );
  }

  defineLayer('softmax', [[2, 19, 3]], [2, 19, 3], {
    run: (a) => ops.softmax(a, { axis: 1 }),
    reference: (a) => r.along(r.softmax, a, 1),
    torch: 'a.softmax(1)',
    backward: (grad, a) => ops.softmaxBackward(grad, ops.softmax(a, { axis: 1 }), { axis: 1 }),
  });
  defineLayer('crossEntropy', [[5, 19], ints([5], 0, 19, 'int64')], [], {
    run: ops.crossEntropy,
    reference(a, b) {
      const shares = r.along(r.softmax, a, 1);
      return r.build([], () =>
        r.mean(b.values.map((label, row) => -Math.log(r.get(shares, [row, label])))),
      );
    },
    torch: 'F.cross_entropy(a, b)',
    backward: (grad, a, b) => ops.crossEntropyBackward(grad.toArray()[0], a, b),
  });
});
