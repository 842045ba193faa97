'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { assertValues } = require('../../../support');
const { askNumPy, itWithNumPy } = require('../../../support/numpy');
const { BINARY, UNARY } = require('./functions');
const { assertSame } = require('./support');

const INTEGERS = ['int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'];
const TYPES = [...INTEGERS, 'float16', 'float32', 'float64'];
const TRIED = cuda.isEmulated()
  ? ['float16', 'float32', 'int32']
  : ['float16', 'float32', 'float64', 'int8', 'int64', 'uint16'];
const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -0.5, 2, -2.5, 3, 1e-3, 10.25];
/** For integers, NumPy gives these the least float type that holds them, and we give float64. */
const REAL = /^(reciprocal|sqrt|exp|log(?!ical)|a?(sin|cos|tan)|divide|hypot|copysign|nextafter)/;
/** As many as fit in one kernel. */
const GROUP = 16;

function valuesOf(type) {
  if (type.includes('float')) return ops.tensor(SPECIAL, { type });
  return ops.tensor(
    [0, 1, 2, 3, 7, 100, -1, -2, -7].filter((x) => x >= 0 || type[0] !== 'u'),
    { type },
  );
}

function expressionFor(name, type, count) {
  const own = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const isWhole = !type.includes('float');
  const args = [...'ab'.slice(0, count)].map((x) =>
    isWhole && REAL.test(name) ? `${x}.astype(float)` : x,
  );
  // NumPy refuses an integer's negative power, and leaves the sign of a tie between zeros open.
  if (name === 'pow' && isWhole) return 'np.where(b < 0, (abs(a) == 1) * a ** abs(b), a ** abs(b))';
  if (/imum$/.test(name)) return `np.where(a == b, b, np.${own}(a, b))`;
  // For 16 bits it gives the first of two equal values, where the standard gives the second.
  if (name === 'nextafter') return `np.where(a == b, b, np.nextafter(${args}))`;
  return `np.${own}(${args})`;
}

/** Computes functions of one result type in a single kernel, with a row for each. */
function inOneKernel(names, inputs) {
  const rows = ops.fuse((...given) => {
    const [row, ...args] = ops.broadcastArrays(
      ops.arange(names.length).reshape([-1, 1, 1]),
      ...given,
    );
    return names
      .map((name) => ops[name](...args))
      .reduce((a, b, i) => ops.where(ops.equal(row, i), b, a));
  })(...inputs);
  return ops
    .unstack(rows)
    .map((row) => row.reshape(ops.broadcastShapes(...inputs.map((x) => x.shape))));
}

/** The type of what a function gives, found with nothing compiled. */
function typeOfCall(fn, ...inputs) {
  return ops.fuse((...given) => fn(...given).dtype)(...inputs);
}

describe('the functions of single elements', () => {
  for (const type of TRIED) {
    itWithNumPy(`agree with NumPy on special values of ${type}`, () => {
      const line = valuesOf(type);
      for (const [all, inputs] of [
        [UNARY, [line]],
        [BINARY, [line.reshape([-1, 1]), line]],
      ]) {
        const names = all.filter((name) => !(type.includes('float') && name.startsWith('bitwise')));
        const answers = askNumPy(
          names.map((name) => ({ expression: expressionFor(name, type, inputs.length), inputs })),
        );
        const expected = Object.fromEntries(names.map((name, i) => [name, answers[i][0]]));
        for (const name of names)
          assert.equal(typeOfCall(ops[name], ...inputs), expected[name].dtype, name);
        for (const dtype of new Set(answers.map(([answer]) => answer.dtype))) {
          const left = names.filter((name) => expected[name].dtype === dtype);
          for (let group; (group = left.splice(0, GROUP)).length > 0;)
            inOneKernel(group, inputs).forEach((result, i) =>
              assertSame(result, expected[group[i]], group[i]),
            );
        }
      }
    });
  }

  it('step to the very next value in nextafter', () => {
    for (const [type, bits] of Object.entries({ float16: 10, bfloat16: 7, float32: 23 })) {
      const { eps, smallestNormal, max } = ops.finfo(type);
      const [from, to] = [
        [1, 1, -1, 0, Infinity],
        [2, 0, 0, -1, 0],
      ].map((values) => ops.tensor(values, { type }));
      assertValues(ops.nextafter(from, to), [
        1 + 2 ** -bits,
        1 - eps / 2,
        eps / 2 - 1,
        -eps * smallestNormal,
        max,
      ]);
    }
  });

  it('clip on one side, or on none', () => {
    const x = ops.tensor([-2, NaN, 2]);
    assertValues(ops.clip(x, 0), [0, NaN, 2]);
    assertValues(ops.clip(x, null, 0), [-2, NaN, 0]);
    assertValues(ops.clip(x), [-2, NaN, 2]);
  });

  it('invert a clamped byte within its range', () =>
    assertValues(ops.bitwiseInvert(new cuda.Uint8ClampedBuffer([0, 5])), [255, 250]));
});

describe('type promotion', () => {
  itWithNumPy('is NumPy’s, for every pair of types', () => {
    const pairs = TYPES.flatMap((a) =>
      TYPES.map((b) => [a, b].map((type) => ops.tensor([1], { type }))),
    );
    const answers = askNumPy(
      pairs.map((inputs) => ({ expression: 'a + b, np.can_cast(a.dtype, b.dtype)', inputs })),
    );
    pairs.forEach(([a, b], i) => {
      const [{ dtype }, canCast] = answers[i];
      assert.deepEqual(
        [
          typeOfCall(ops.add, a, b),
          typeOfCall((...both) => ops.concat(both), a, b),
          ops.resultType(a, b.dtype),
          ops.canCast(a, b.dtype),
        ],
        [dtype, dtype, dtype, canCast.array[0] === 1],
        `${a.dtype} and ${b.dtype}`,
      );
    });
  });

  it('has a rule for the types that NumPy lacks, and for scalars', () => {
    for (const [expected, ...operands] of [
      ['float32', 'bfloat16', 'float16'],
      ['bfloat16', 'bfloat16', 'uint8'],
      ['float32', 'bfloat16', 'int16'],
      ['uint8', 'uint8clamped', 'uint8'],
      ['float16', 'int8', 'uint8', 'float16'],
      ['int8', 'int8', 3],
      ['float64', 'int8', 0.5],
    ]) {
      assert.equal(ops.resultType(...operands), expected);
    }
  });

  it('lets a mask multiply a float, and keeps the values of both types', () => {
    const x = ops.tensor([-1.5, 2.5]);
    assertValues(ops.multiply(ops.greater(x, 0), x), [-0, 2.5]);
    assertValues(ops.add(new cuda.Int8Buffer([-128]), new cuda.Uint8Buffer([255])), [127]);
    assertValues(ops.add(new cuda.Int32Buffer([2 ** 24 + 1]), ops.tensor([0.5])), [2 ** 24 + 1.5]);
  });

  it('compares an int64 and a uint64 exactly, and has no bitwise type for them', () => {
    const signed = new cuda.Int64Buffer([-1n, 2n ** 62n, 2n ** 62n + 1n]);
    const unsigned = new cuda.Uint64Buffer([2n ** 64n - 1n, 2n ** 62n + 1n, 2n ** 62n + 1n]);
    assertValues(ops.less(signed, unsigned), [1, 1, 0]);
    assertValues(ops.lessEqual(unsigned, signed), [0, 0, 1]);
    assert.throws(() => ops.bitwiseOr(signed, unsigned), /No integer type holds both/);
  });

  itWithNumPy('describes each type as NumPy does', () => {
    const fieldsOf = (type) =>
      type.includes('float')
        ? ['bits', 'eps', 'max', 'min', 'smallest_normal']
        : ['bits', 'max', 'min'];
    const infoOf = (type) => (type.includes('float') ? 'finfo' : 'iinfo');
    const answers = askNumPy(
      TYPES.map((type) => ({
        expression: fieldsOf(type)
          .map((field) => `np.${infoOf(type)}('${type}').${field}`)
          .join(),
      })),
    );
    TYPES.forEach((type, i) => {
      const { dtype, ...info } = ops[infoOf(type)](type);
      assert.deepEqual(
        [dtype, ...Object.values(info).map(String)],
        [type, ...answers[i].map(({ array }) => String(array[0]))],
      );
      assert.equal(ops.isdtype(type, 'integral'), INTEGERS.includes(type));
      assert.equal(ops.isdtype(type, ['unsigned integer', 'float16']), /^u|float16/.test(type));
    });
  });
});
