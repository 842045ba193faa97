'use strict';

// Fusion must never change what a program does, whatever views and overwrites it has.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const r = require('./reference');
const { read, tensor } = require('./support');

const RUNS = Number(process.env.CUDAJS_TEST_KERNELS ?? 20);
const SIDE = 4;

/** Each keeps the shape. */
const VIEWS = [
  (x) => x,
  (x) => x,
  (x) => x.transpose(),
  (x) => x.slice([null, null, -1]),
  (x) => x.slice(1).broadcastTo([SIDE, SIDE]),
];
const WRITABLE_VIEWS = VIEWS.slice(0, -1);

/** They are exact on integers, so that no difference can be put down to rounding. */
const STEPS = [
  (a, b, options) => ops.add(a, b, options),
  (a, b, options) => ops.subtract(a, b, options),
  (a, b, options) => ops.multiply(a, 3, options),
  (a, b, options) => ops.copy(a, options),
  (a, b, options) => ops.sort(a, options),
  (a, b, options) => ops.bitwiseXor(a, ops.max(b, { axis: 1, keepDims: true }), options),
  (a, b, options) => ops.concat([a.slice([1]), ops.negative(b).slice([0, 1])], options),
];

const pickOf = (views) => fc.record({ age: fc.nat(3), view: fc.nat(views.length - 1) });
const programs = fc.array(
  fc.record({
    step: fc.nat(STEPS.length - 1),
    a: pickOf(VIEWS),
    b: pickOf(VIEWS),
    out: fc.option(pickOf(WRITABLE_VIEWS), { freq: 2 }),
  }),
  { minLength: 3, maxLength: 7 },
);

function run(program, ...inputs) {
  const values = [...inputs];
  const pick = ({ age, view }) => VIEWS[view](values.at(-1 - (age % values.length)));
  for (const { step, a, b, out } of program) {
    const result = STEPS[step](pick(a), pick(b), { out: out ? pick(out) : undefined });
    if (!out) values.push(result);
  }
  return values.at(-1);
}

/** The result, and what has become of the two arguments, which lie `gap` elements apart. */
function outcome(fn, gap) {
  const memory = tensor(
    'int32',
    r.upTo(2 * SIDE ** 2).map((i) => (i * 37) % 23),
  );
  const [x, y] = [0, gap].map((start) =>
    memory.slice([start, start + SIDE ** 2]).reshape([SIDE, SIDE]),
  );
  return [read(fn(x, y)), read(memory)];
}

describe('a fused program', () => {
  it('does what it does step by step', function () {
    this.timeout(RUNS * 30_000);
    fc.assert(
      fc.property(programs, fc.constantFrom(0, 4, 16, 16), (program, gap) =>
        cuda.scope(() => {
          const fn = (x, y) => run(program, x, y);
          assert.deepEqual(outcome(ops.fuse(fn), gap), outcome(fn, gap));
        }),
      ),
      { numRuns: RUNS },
    );
  });
});
