'use strict';

// Operators choose their kernels by size and layout. These are the sizes at which the choices change.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { itOnGpu } = require('../../support');
const r = require('./reference');
const { assertMatches, assertResults, read, sample, upload } = require('./support');

const stepsOf = (fn, ...args) =>
  ops
    .fuse(fn)
    .explain(...args)
    .steps.join('\n');

describe('an operator’s kernel, for another size or layout,', () => {
  it('transposes by tiles, with ragged edges and further axes', () => {
    for (const dtype of ['float32', 'uint8']) {
      const x = sample(dtype, [2, 70, 131], { low: 0, high: 200 });
      const view = upload(x).transpose([0, 2, 1]);
      assert.match(stepsOf(ops.copy, view), /map_transposed/);
      assertMatches(
        ops.copy(view),
        r.build([2, 131, 70], ([n, i, j]) => r.get(x, [n, j, i])),
      );
    }
  });

  it('takes several packs in each thread, though a line’s end is ragged', () => {
    for (const [columns, step, kernel] of [
      [131, 1, '1, 1, false'],
      [123, 1, '1, 2, true'],
      [250, 1, '1, 4, true'],
      [499, 1, '1, 8, true'],
      [499, -1, '1, 8, false'],
      [500, 1, '4, 2, true'],
    ]) {
      const rows = Math.ceil((columns % 4 ? 2 ** 19 : 2 ** 21) / columns);
      const [x, row] = [sample('float32', [rows, 1]), sample('float32', [columns])];
      const args = [upload(x), upload(row).slice([null, null, step])];
      const inRow = (i) => row.values[step > 0 ? i % columns : columns - 1 - (i % columns)];
      assert.ok(stepsOf(ops.add, ...args).includes(`map_strided<${kernel}`), kernel);
      const once = (i) => Math.fround(x.values[Math.floor(i / columns)] + inRow(i));
      const out = ops.add(...args);
      assert.ok(
        out.toArray().every((value, i) => value === once(i)),
        kernel,
      );
      // In place, an element that two runs stored would be added to twice.
      const twice = (i) => Math.fround(once(i) + inRow(i));
      ops.add(out, args[1], { out });
      assert.ok(
        out.toArray().every((value, i) => value === twice(i)),
        kernel,
      );
    }
  });

  it('reduces over pairs of rows by tiles', () => {
    const gaps = (a, b) => ops.abs(ops.subtract(a.reshape([2, -1, 1, 3]), b));
    for (const [dtype, columns] of [
      ['float32', 64],
      ['int16', 67],
    ]) {
      const [a, b] = [
        [2, 1029, 3],
        [columns, 3],
      ].map((shape) => sample(dtype, shape, { low: -50, high: 50 }));
      for (const each of [a, b]) each.values = each.values.map(Math.round);
      const gapsAt = (i) =>
        [0, 1, 2].map((c) =>
          Math.abs(a.values[3 * Math.floor(i / columns) + c] - b.values[3 * (i % columns) + c]),
        );
      for (const [name, fn] of Object.entries({
        sum: ([x, y, z]) => x + y + z,
        max: (values) => Math.max(...values),
        argmin: (values) => values.indexOf(Math.min(...values)),
      })) {
        const fused = ops.fuse((x, y) => ops[name](gaps(x, y), { axis: 3 }));
        assert.match(fused.explain(upload(a), upload(b)).steps.at(-1), /reduce_pairs/);
        const { shape, values } = read(fused(upload(a), upload(b)));
        assert.deepEqual(shape, [2, 1029, columns]);
        assert.ok(
          values.every((value, i) => Number(value) === fn(gapsAt(i))),
          `${name} of ${dtype}`,
        );
      }
    }
  });

  it('selects the first few stably, in one block or in several', () => {
    for (const [shape, k, largest] of [
      [[3, 600], 5, true],
      [[2, 40_000], 10, false],
      [[1, 70_000], 512, true],
    ]) {
      const x = sample('float32', shape, { low: -300, high: 300 });
      x.values = x.values.map(Math.round).with(77, NaN);
      assert.match(
        stepsOf((a) => ops.topk(a, k), upload(x)),
        /select_first/,
      );
      const lines = r.upTo(shape[0]).map((i) => x.values.slice(i * shape[1], (i + 1) * shape[1]));
      const positions = lines.map((line) => r.order(line, largest ? -1 : 1).slice(0, k));
      assertResults(ops.topk(upload(x), k, { largest }), [
        {
          shape: [shape[0], k],
          values: positions.flatMap((line, i) => line.map((at) => lines[i][at])),
        },
        { shape: [shape[0], k], values: positions.flat() },
      ]);
    }
  });

  it('normalizes lines of each length, in one pass or in several', () => {
    for (const length of [1, 33, 384, 5000, 16_388]) {
      const x = sample('float32', [2, length]);
      assertMatches(ops.softmax(upload(x)), r.along(r.softmax, x, 1), `${length}`);
      assertMatches(
        ops.layerNorm(upload(x)),
        r.normalize(x, r.statistics(x, [1]), 1, 0),
        `${length}`,
      );
    }
    const tall = sample('float32', [600, 20]);
    assertMatches(ops.softmax(upload(tall), { axis: 0 }), r.along(r.softmax, tall, 0));
  });

  it('takes whole rows in packs', () => {
    const [x, at] = [sample('float16', [9, 16]), sample('int32', [2, 3], { low: 0, high: 9 })];
    assertMatches(
      ops.take(upload(x), upload(at)),
      r.build([2, 3, 16], ([i, j, c]) => r.get(x, [r.get(at, [i, j]), c])),
    );
  });

  it('pools large windows, and with the channels last', () => {
    const x = sample('float32', [1, 3, 21, 24]);
    const last = ops.copy(upload(x).transpose([0, 2, 3, 1]));
    for (const [name, fn, fill] of [
      ['maxPool', (values) => Math.max(...values), -Infinity],
      ['averagePool', r.mean, 0],
    ]) {
      for (const size of [3, 17]) {
        const [options, expected] = [
          { size, stride: 2, padding: 1 },
          r.pool(fn, fill, x, [size, size], [2, 2], [1, 1]),
        ];
        assertMatches(ops[name](upload(x), options), expected);
        assertMatches(
          ops[name](last, { ...options, channelsLast: true }).transpose([0, 3, 1, 2]),
          expected,
        );
      }
    }
    assertMatches(ops.globalAveragePool(last, { channelsLast: true }), r.reduce(r.mean, x, [2, 3]));
    assertMatches(
      ops.batchNorm(last, { training: true, channelsLast: true }).transpose([0, 3, 1, 2]),
      r.normalize(x, r.statistics(x, [0, 2, 3]), 1, 0),
    );
  });

  itOnGpu('sorts, selects and scans with thousands of blocks at work', () =>
    cuda.scope(() => {
      const x = ops.cast(ops.uniform([2 ** 24 + 5], { seed: 1, low: -1e6, high: 1e6 }), 'int32');
      const values = x.toArray();
      const [sorted, order] = [values.toSorted(), ops.argsort(x).toArray()];
      assert.ok(Buffer.from(ops.sort(x).toArray().buffer).equals(Buffer.from(sorted.buffer)));
      const isStable = (at, i) =>
        values[at] === sorted[i] && (sorted[i - 1] !== sorted[i] || order[i - 1] < at);
      assert.ok(order.every(isStable));
      assert.deepEqual(ops.topk(x, 100, { largest: false }).indices.toArray(), order.slice(0, 100));
      let sum = 0;
      assert.ok(
        ops
          .cumsum(x)
          .toArray()
          .every((value, i) => Number(value) === (sum += values[i])),
      );
    }),
  );
});
