'use strict';

const ops = require('cudajs/ops');
const { assertValues } = require('../../support');
const r = require('./reference');
const { assertMatches, read, sample, upload } = require('./support');

describe('an operator on long rows', () => {
  it('reduces, in parts, along or across', () => {
    for (const [shape, axes] of [
      [[2, 20001], [1]],
      [[701, 35], [0]],
      [[2, 20002], [1]],
      [[701, 36], [0]],
      [
        [30, 3, 302],
        [0, 2],
      ],
      [
        [30, 3, 301],
        [0, 2],
      ],
    ]) {
      const x = sample('float64', shape);
      assertMatches(
        ops.sum(upload(x), { axis: axes, keepDims: true }),
        r.reduce(r.total, x, axes, true),
      );
      assertMatches(
        ops.argmax(upload(x), { axis: axes }),
        r.reduce((values) => r.order(values, -1)[0], x, axes),
      );
    }
    const x = sample('float64', [2, 4500]);
    assertMatches(ops.softmax(upload(x)), r.along(r.softmax, x, 1));
  });

  it('takes several elements at once only where they are aligned', () => {
    const [x, row, column] = [[65, 68], [68], [65, 1]].map((shape) => sample('float64', shape));
    for (const [begin, end] of [
      [0, 68],
      [2, 66],
      [1, 67],
      [0, 67],
    ]) {
      const [part, across] = [upload(x).slice(null, [begin, end]), upload(row).slice([begin, end])];
      for (const other of [across, upload(column)]) {
        assertMatches(
          ops.add(part, other),
          r.map((a, b) => a + b, read(part), read(other)),
        );
      }
      for (const axis of [0, 1])
        assertMatches(ops.sum(part, { axis }), r.reduce(r.total, read(part), [axis]));
    }
  });

  it('sums as it goes, across tiles', () => {
    const x = sample('int32', [9001, 2], { low: -1e9, high: 2e9 });
    const running = (line, sum = 0) => line.map((value) => (sum += value));
    assertMatches(ops.cumsum(upload(x), { axis: 0 }), r.along(running, x, 0));
  });

  it('sorts stably, in each size of element', () => {
    for (const [dtype, shape, descending] of [
      ['float32', [2, 4500], false],
      ['int16', [1, 2049], true],
      ['uint8', [1, 5000], false],
      ['float64', [1, 2100], true],
      ['float32', [3, 1025], true],
    ]) {
      const x = sample(dtype, shape, { low: dtype[0] === 'u' ? 0 : -250, high: 250 });
      if (dtype.includes('float')) x.values.splice(7, 5, NaN, 0, -0, -Infinity, NaN);
      const order = (line) => r.order(line, descending ? -1 : 1);
      const { values, indices } = ops.topk(upload(x), shape[1], { largest: descending });
      assertValues(values, r.along((line) => order(line).map((i) => line[i]), x, 1).values);
      assertMatches(indices, r.along(order, x, 1));
    }
  });
});
