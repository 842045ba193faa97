'use strict';

// The same random operations on a CUDAArray and on its TypedArray must agree, errors included.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const cuda = require('cudajs');

const NAMES = [
  'Int8',
  'Int16',
  'Int32',
  'Int64',
  'Uint8',
  'Uint8Clamped',
  'Uint16',
  'Uint32',
  'Uint64',
  'Float32',
  'Float64',
];
const CLASSES = NAMES.map((name) => cuda[`${name}Buffer`]);
const isBig = (Class) => Class.TypedArray.name.startsWith('Big');

const index = fc.oneof(
  { weight: 8, arbitrary: fc.integer({ min: -20, max: 24 }) },
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      undefined,
      null,
      NaN,
      Infinity,
      -Infinity,
      1.9,
      -0.5,
      '3',
      true,
      2 ** 32 + 1,
      2n,
    ),
  },
);
const number = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.integer({ min: -300, max: 300 }).map((n) => n / 2),
);
const bigint = fc.bigInt({ min: -(2n ** 65n), max: 2n ** 65n });
const valueFor = (Class) => (isBig(Class) ? bigint : number);
const anyValueFor = (Class) =>
  fc.oneof(
    { weight: 9, arbitrary: valueFor(Class) },
    { weight: 1, arbitrary: fc.constantFrom(undefined, null, '7', true, 1n, 1) },
  );
const valuesFor = (Class, maxLength) => fc.array(valueFor(Class), { maxLength, size: 'max' });
const typedValues = fc
  .constantFrom(...CLASSES)
  .chain((Class) => fc.tuple(fc.constant(Class), valuesFor(Class, 8)));

/** Each takes an array, and `make`, which builds another of the same side from a class and values. */
const operationsFor = (Class) => {
  const op = (arbitraries, run) =>
    fc
      .tuple(...arbitraries)
      .map((args) => ({ args, run, toString: () => `${run} with ${fc.stringify(args)}` }));
  return fc.oneof(
    op([index], (a, make, i) => a.at(i)),
    op([index], (a, make, i) => a[i]),
    op(
      [fc.integer({ min: -2, max: 24 }), valueFor(Class)],
      (a, make, i, value) => void (a[i] = value),
    ),
    // Against the specification, V8 ignores `end` when `begin` is undefined.
    op([anyValueFor(Class), index, index], (a, make, value, begin, end) =>
      a.fill(value, make === onHost ? (begin ?? 0) : begin, end),
    ),
    op([index, index], (a, make, ...args) => a.slice(...args)),
    op([index, index], (a, make, ...args) => a.subarray(...args)),
    op([index, index, index], (a, make, ...args) => a.copyWithin(...args)),
    op([valuesFor(Class, 8), index], (a, make, ...args) => a.set(...args)),
    op([typedValues, index], (a, make, [From, values], at) =>
      a.set(new From.TypedArray(values), at),
    ),
    op([typedValues, index], (a, make, [From, values], at) => a.set(make(From, values), at)),
    op([index, index, index], (a, make, begin, end, at) => a.set(a.subarray(begin, end), at)),
    op([index, index, valueFor(Class)], (a, make, begin, end, value) =>
      a.subarray(begin).subarray(0, end).fill(value),
    ),
    op([fc.constantFrom(...CLASSES)], (a, make, To) => make(To, a)),
    op([fc.constantFrom(...CLASSES), index, index], (a, make, As, offset, length) =>
      shapeOf(make(As, a.buffer, offset, length)),
    ),
    op([], (a) => [...a]),
  );
};

const shapeOf = (array) => ({ byteOffset: array.byteOffset, length: array.length });

function outcome(fn) {
  try {
    const result = fn();
    const isArray = result instanceof cuda.CUDAArray || ArrayBuffer.isView(result);
    return isArray
      ? { ...shapeOf(result), values: [...(result.toArray?.() ?? result)] }
      : { result };
  } catch (error) {
    return { error: error.constructor };
  }
}

const onHost = (Class, ...args) => new Class.TypedArray(...args);
const onDevice = (Class, ...args) => new Class(...args);

describe('CUDAArray against TypedArray', () => {
  for (const Class of CLASSES) {
    it(`${Class.name} gives the same values and errors`, () => {
      const operations = fc.array(operationsFor(Class), { minLength: 1, maxLength: 12 });
      const property = fc.property(valuesFor(Class, 20), operations, (values, steps) =>
        cuda.scope(() => {
          const [model, array] = [onHost(Class, values), onDevice(Class, values)];
          for (const { run, args } of steps) {
            assert.deepEqual(
              outcome(() => run(array, onDevice, ...args)),
              outcome(() => run(model, onHost, ...args)),
            );
            assert.deepEqual([...array.toArray()], [...model]);
          }
        }),
      );
      fc.assert(property, { numRuns: 120 });
    });
  }

  it('builds the same array from every kind of source', () => {
    const bytes = fc.uint8Array({ maxLength: 32, size: 'max' }).map((array) => array.buffer);
    const smallIndex = index.filter((value) => value !== 2 ** 32 + 1);
    const argumentsFor = (Class) =>
      fc.oneof(
        fc.tuple(smallIndex),
        fc.tuple(fc.array(anyValueFor(Class))),
        fc.tuple(valuesFor(Class, 6).map((values) => new Set(values))),
        fc.tuple(valuesFor(Class, 6).map((values) => ({ ...values, length: values.length }))),
        fc.tuple(typedValues.map(([From, values]) => new From.TypedArray(values))),
        fc.tuple(bytes, index, index),
      );
    const cases = fc
      .constantFrom(...CLASSES)
      .chain((Class) => fc.tuple(fc.constant(Class), argumentsFor(Class)));
    const valuesOrError = (fn) => ({ ...outcome(fn), byteOffset: 0 });
    fc.assert(
      fc.property(cases, ([Class, args]) => {
        assert.deepEqual(
          valuesOrError(() => onDevice(Class, ...args)),
          valuesOrError(() => onHost(Class, ...args)),
        );
      }),
      { numRuns: 1000 },
    );
  });

  it('copies as much as fits, as set() on clamped subarrays would', async () => {
    const position = fc.option(fc.integer({ min: -14, max: 14 }), { nil: undefined });
    const values = fc.array(fc.integer({ min: -999, max: 999 }), { maxLength: 12 });
    const kinds = [
      (v) => [...v],
      (v) => new Float64Array(v),
      (v) => new Int32Array(v),
      (v) => new cuda.Int32Buffer(v),
      (v) => new cuda.Float32Buffer(v),
    ];
    const property = fc.asyncProperty(
      values,
      values,
      fc.constantFrom(...kinds),
      fc.tuple(position, position, position),
      async (own, others, make, [start, begin, end]) => {
        const count = Math.min(own.slice(begin, end).length, others.slice(start).length);
        const [from, to] = [
          own.length - own.slice(begin).length,
          others.length - others.slice(start).length,
        ];

        const array = new cuda.Int32Buffer(own).copyFrom(make(others), start, begin, end);
        assert.deepEqual([...array], own.toSpliced(from, count, ...others.slice(to, to + count)));

        for (const method of ['copyInto', 'copyIntoAsync']) {
          const target = make(others);
          await new cuda.Int32Buffer(own)[method](target, start, begin, end);
          assert.deepEqual(
            [...target],
            others.toSpliced(to, count, ...own.slice(from, from + count)),
          );
        }
      },
    );
    await fc.assert(property, { numRuns: 300 });
  });

  it('clampRange agrees with slice', () => {
    fc.assert(
      fc.property(
        fc.nat(20),
        index.filter((i) => i !== 2n),
        index.filter((i) => i !== 2n),
        (length, begin, end) => {
          const expected = new Uint8Array(length).subarray(begin, end);
          assert.deepEqual(cuda.clampRange(length, begin, end), [
            expected.byteOffset,
            expected.byteOffset + expected.length,
          ]);
        },
      ),
    );
    assert.deepEqual(cuda.clampRange(5, -7), [0, 5]);
  });
});
