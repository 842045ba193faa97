'use strict';

const assert = require('node:assert/strict');
const { Float16Array, f16round } = require('@petamoriken/float16');
const fc = require('fast-check');
const {
  BFloat16Buffer,
  Float16Buffer,
  Float64Buffer,
  Int64Buffer,
  Uint16Buffer,
} = require('cudajs');
const { assertValues } = require('../support');

const ALL_BITS = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
const FORMATS = [
  [Float16Buffer, [...new Float16Array(ALL_BITS.buffer)]],
  [BFloat16Buffer, [...new Float32Array(Uint32Array.from(ALL_BITS, (bits) => bits << 16).buffer)]],
];

describe('16-bit floats', () => {
  for (const [Class, values] of FORMATS) {
    it(`${Class.name} reads every bit pattern, as a Float32Array`, () => {
      const read = new Class(ALL_BITS.buffer).toArray();
      assert.ok(read instanceof Float32Array);
      assert.deepEqual([...read], values);
    });

    it(`${Class.name} rounds to nearest, with ties to even, between every two neighbours`, () => {
      const last = values.indexOf(Infinity);
      const inputs = [];
      const expected = [];
      for (let bits = 0; bits < last; bits++) {
        const gap =
          bits + 1 < last ? values[bits + 1] - values[bits] : values[bits] - values[bits - 1];
        const middle = values[bits] + gap / 2;
        inputs.push(
          values[bits],
          middle * (1 - 2 ** -50),
          middle,
          middle * (1 + 2 ** -50),
          -middle,
        );
        expected.push(bits, bits, bits + (bits & 1), bits + 1, 0x8000 + bits + (bits & 1));
      }
      assertValues(new Uint16Buffer(new Class(inputs).buffer), expected);
    });
  }

  it('agrees with a reference on random doubles', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.double(), fc.double({ min: -7e4, max: 7e4 }))), (values) => {
        assertValues(new Float16Buffer(values), values.map(f16round));
      }),
    );
  });

  it('converts in every method', async () => {
    const halves = new Float16Buffer(4).fill(0.1);
    halves[1] = 65520;
    await halves.setAsync(new Float64Buffer([-2.5]), 2);
    halves.set(new BFloat16Buffer([3]), 3);
    const expected = [f16round(0.1), Infinity, -2.5, 3];
    assert.deepEqual([...halves], expected);
    assert.deepEqual(await halves.toArrayAsync(), new Float32Array(expected));
    assert.equal(halves.at(-2), -2.5);
    assert.throws(() => halves.fill(1n), TypeError);
    assert.throws(() => new Int64Buffer(halves), TypeError);
  });
});
