'use strict';

const assert = require('node:assert/strict');
const ops = require('cudajs/ops');
const { assertValues } = require('../../../support');
const r = require('../reference');
const { tensor } = require('../support');
const { describeCases, ints } = require('./cases');

describeCases('the cross entropy with options', ({ define }) => {
  // Of these labels' four classes, each comes up.
  const [logits, labels, weight] = [
    [3, 4, 4],
    ints([3, 4], 0, 4, 'int64'),
    { shape: [4], low: 0.25 },
  ];
  for (const reduction of ['mean', 'sum', 'none']) {
    for (const [isWeighed, ignoreIndex] of [[false], [true], [false, 2], [true, 0]]) {
      const name = `${reduction}${isWeighed ? ', weighed' : ''}, ignoring ${ignoreIndex ?? 'nothing'}`;
      const optionsFor = (c) => ({ weight: isWeighed ? c : undefined, ignoreIndex, reduction });
      const reference = (a, b, c) => r.crossEntropy(a, b, optionsFor(c));
      const torch = `F.cross_entropy(a.movedim(-1, 1), b, ${isWeighed ? 'c.detach()' : 'None'}, ignore_index=${ignoreIndex ?? -100}, reduction='${reduction}')`;
      define(
        name,
        [logits, labels, weight],
        (a, b, c) => ops.crossEntropy(a, b, optionsFor(c)),
        reference,
        torch,
      );
      define(
        `${name}, backward from a tensor`,
        [logits, labels, weight, reduction === 'none' ? labels.shape : []],
        (a, b, c, grad) => ops.crossEntropyBackward(grad, a, b, optionsFor(c)),
        (a, b, c, grad) => r.gradient((x) => reference(x, b, c), grad, a),
        `torch.autograd.grad(${torch}, a, d)`,
      );
      define(
        `${name}, backward from a number`,
        [logits, labels, weight],
        (a, b, c) => ops.crossEntropyBackward(3, a, b, optionsFor(c)),
        (a, b, c) => r.gradient((x) => reference(x, b, c), 3, a),
        `torch.autograd.grad(3 * ${torch}.sum(), a)`,
      );
    }
  }
});

describe('the cross entropy', () => {
  const logits = () => tensor('float64', [0, 0, NaN, 1], [2, 2]);
  const labels = (...values) => tensor('int64', values);

  it('leaves out an ignored line, whatever its label and its scores', () => {
    const options = { ignoreIndex: -100 };
    assertValues(ops.crossEntropy(logits(), labels(1, -100), options), [Math.LN2]);
    assertValues(
      ops.crossEntropyBackward(1, logits(), labels(1, -100), options),
      [0.5, -0.5, 0, 0],
    );
    assertValues(ops.crossEntropy(logits(), labels(-100, -100), options), [NaN]);
    assertValues(ops.crossEntropyBackward(1, logits(), labels(-100, -100), options), [0, 0, 0, 0]);
  });

  it('still reports any other label that is out of bounds', () => {
    const options = { ignoreIndex: -100, weight: tensor('float64', [1, 2]) };
    assert.throws(() => ops.crossEntropy(logits(), labels(-100, 2 ** 40), options).toArray(), {
      code: 'ERR_CUDAJS_KERNEL',
      message: /label 1099511627776 is not one of 2/,
    });
  });

  it('refuses a weight or a gradient that does not fit', () => {
    const [x, right] = [logits(), labels(0, 1)];
    assert.throws(
      () => ops.crossEntropy(x, right, { weight: tensor('float64', [1]) }),
      /weight must be float64 \[2\] for \[2, 2\], but is float64 \[1\]/,
    );
    assert.throws(
      () => ops.crossEntropyBackward(x.slice(0), x, right),
      /shape \[\], but has \[2\]/,
    );
  });
});
