'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const cuda = require('cudajs');
const { readSafetensors, writeSafetensors } = require('cudajs/io');
const { Tensor, add, fuse } = require('cudajs/ops');
const { MIB, assertSameBytes, assertValues, itWithTwoDevices } = require('../../support');
const { noise, useFolder } = require('../../support');
const { nested } = require('../../support/damage');
const { CLASSES } = require('../ops/support');
const support = require('./support');

const { SUMMARY_IN_PYTHON, bytesOf, inPython, refusal, safetensorsFile, summaryOf } = support;
const itWithLibrary = support.itWithPython('safetensors.numpy, ml_dtypes');

const NAMES = ['__proto__', 'constructor', '', '7', 'a "b"\n\\', '重み 😀'];
const METADATA = JSON.parse('{"format": "pt", "__proto__": "é"}');

const summariesOf = (tensors) =>
  Object.fromEntries(Array.from(tensors, ([name, tensor]) => [name, summaryOf(tensor)]));
const listing = (dtype, shape, begin, end) => ({ dtype, shape, data_offsets: [begin, end] });

describe('readSafetensors', () => {
  const file = useFolder();

  itWithLibrary('reads what the library writes, with any type, name and metadata', async () => {
    const expected = inPython(
      file(),
      `${SUMMARY_IN_PYTHON}
import ml_dtypes
from safetensors.numpy import save_file
kinds = '? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 bfloat16'.split()
random = np.random.default_rng(1)
tensors = {f'{kind} {shape}': np.array(random.random(shape) * 99).astype(kind)
           for kind in kinds for shape in [(), (0, 2), (3, 5)]}
tensors |= {name: np.arange(i + 1) for i, name in enumerate(${JSON.stringify(NAMES)})}
save_file(tensors, 'x', ${JSON.stringify(METADATA)})
print(json.dumps({name: summary(a) for name, a in tensors.items()}))`,
    );
    const tensors = await readSafetensors(file('x'));
    assert.equal(tensors.size, 48);
    assert.deepEqual(summariesOf(tensors), expected);
    assert.deepEqual(tensors.metadata, METADATA);
  });

  it('reads tensors that are unaligned, out of order and larger than a chunk', async () => {
    const data = noise(3 + 9 * MIB + 2);
    const header = {
      last: listing('BF16', [], 3 + 9 * MIB, data.length),
      large: listing('F64', [9, MIB / 8], 3, 3 + 9 * MIB),
      first: listing('U8', [3], 0, 3),
    };
    const tensors = await readSafetensors(file('x', safetensorsFile(header, data)));
    assert.deepEqual([[...tensors.keys()], tensors.metadata], [Object.keys(header), {}]);
    for (const [name, tensor] of tensors)
      assertSameBytes(bytesOf(tensor), data.subarray(...header[name].data_offsets));
  });

  it('reads only the tensors that are named, and so passes over other types', async () => {
    const header = {
      a: listing('U8', [1], 0, 1),
      b: listing('F8_E4M3', [2], 1, 3),
      c: listing('I8', [1], 3, 4),
    };
    const path = file('x', safetensorsFile(header, [1, 2, 3, 4]));
    const tensors = await readSafetensors(path, { names: ['c', 'a', 'c'] });
    assert.deepEqual(
      Array.from(tensors, ([name, x]) => [name, ...x.toArray()]),
      [
        ['c', 4],
        ['a', 1],
      ],
    );
    await assert.rejects(readSafetensors(path), refusal(/holds "b" as "F8_E4M3".*\{ names \}/));
    await assert.rejects(
      readSafetensors(path, { names: ['toString'] }),
      refusal(/no tensor "toString"\. It has \["a","b","c"\]/),
    );
  });

  it('gives a map that a fused function takes', async () => {
    await writeSafetensors(file('x'), { x: new cuda.Float32Buffer([1, 2]) });
    const twice = fuse((weights) => add(weights.get('x'), weights.get('x')));
    assertValues(twice(await readSafetensors(file('x'))), [2, 4]);
  });

  it('says what is wrong with a damaged header', async () => {
    const a = listing('U8', [2], 0, 2);
    for (const [header, message] of [
      ['{"a":', /header is not JSON/],
      [Buffer.from('{"\xff":1}', 'latin1'), /header is not UTF-8/],
      [`{"a":${nested(16)}}`, /nested more than 16 deep/],
      [{ a, __metadata__: { step: 1 } }, /__metadata__ must hold only strings, but is {"step":1}/],
      [{ a: null }, /"a" has null as its description/],
      [{ a: { ...a, dtype: undefined } }, /"a" has nothing as its dtype/],
      [{ a: { ...a, shape: [-1, -2] } }, /"a" has \[-1,-2\] as its shape/],
      [{ a: listing('U8', [2], 2, 0) }, /"a" has \[2,0\] as its data_offsets/],
      [{ a: listing('F32', [2 ** 40], 0, 2) }, /"a" has 2 bytes, but F32 \[\d+\] takes 4398/],
      [{ a: listing('U8', [2 ** 40], 0, 2 ** 40) }, /cut short at \d+ bytes, and its last tensor/],
      [{ a: { ...a, shape: [2, ...Array(8).fill(1)] } }, /"a" of 9 axes, and the limit is 8/],
      [{ a, b: listing('U8', [1], 1, 2) }, /"b" overlaps/],
      [{ a: listing('U8', [1], 1, 2) }, /1 bytes before "a" are unused/],
      [{}, /2 bytes after its last tensor/],
    ])
      await assert.rejects(
        readSafetensors(file('x', safetensorsFile(header, [1, 2]))),
        refusal(message),
      );
  });

  it('takes a header of 16 MiB, and no more', async () => {
    const padded = (length) => file('x', safetensorsFile('{}'.padEnd(length)));
    assert.equal((await readSafetensors(padded(16 * MIB))).size, 0);
    await assert.rejects(readSafetensors(padded(16 * MIB + 1)), refusal(/the limit is 16777216/));
  });
});

describe('writeSafetensors', () => {
  const file = useFolder();

  itWithLibrary('writes what the library reads, with every tensor aligned', async () => {
    const { buffer } = noise(8 * 15);
    const tensors = new Map(
      NAMES.map((name, i) => [name, new Tensor(new cuda.Int8Buffer([i]), [])]),
    );
    for (const [type, Class] of Object.entries(CLASSES)) {
      tensors.set(type, new Tensor(new Class(buffer, 0, 15), [3, 5]));
      tensors.set(`no ${type}`, new Tensor(new Class(0), [2, 0]));
    }
    const expected = summariesOf(tensors);
    expected.uint8clamped.dtype = expected['no uint8clamped'].dtype = 'uint8';
    tensors.set('strided', new Tensor(new cuda.Uint16Buffer([1, 2, 3, 4]), [2, 2]).transpose());
    expected.strided = { dtype: 'uint16', shape: [2, 2], hex: '0100030002000400' };
    await writeSafetensors(file('x'), tensors, { metadata: METADATA });

    const code = `${SUMMARY_IN_PYTHON}
import ml_dtypes, safetensors
with safetensors.safe_open('x', 'np') as x:
    print(json.dumps([{name: summary(x.get_tensor(name)) for name in x.keys()}, x.metadata()]))`;
    assert.deepEqual(inPython(file(), code), [expected, METADATA]);

    const bytes = fs.readFileSync(file('x'));
    const start = 8 + bytes.readUInt32LE(0);
    const header = JSON.parse(bytes.toString('utf8', 8, start));
    for (const [name, { array }] of tensors)
      assert.equal((start + header[name].data_offsets[0]) % array.BYTES_PER_ELEMENT, 0, name);
  });

  it('writes thousands of small tensors, and none', async () => {
    const all = new cuda.Int32Buffer(Int32Array.from({ length: 3000 }, (_, i) => i));
    const entries = Array.from(all, (i) => [`layer.${i}`, all.slice(i, i + 1 + (i % 3))]);
    await writeSafetensors(file('x'), Object.fromEntries(entries));
    const tensors = await readSafetensors(file('x'));
    assert.equal(tensors.size, entries.length);
    for (const [name, array] of entries) assertValues(tensors.get(name), [...array.toArray()]);
    await writeSafetensors(file('x'), {});
    assert.equal((await readSafetensors(file('x'))).size, 0);
  });

  itWithTwoDevices('writes from several devices, and reads to the one that is named', async () => {
    const [a, b] = [0, 1].map((device) => new cuda.Int32Buffer([device + 5], { device }));
    await writeSafetensors(file('x'), { a, b });
    const tensors = await readSafetensors(file('x'), { device: 1 });
    assert.deepEqual(
      Array.from(tensors.values(), (x) => `${x.toArray()} on ${x.device}`),
      ['5 on 1', '6 on 1'],
    );
  });

  it('refuses what no reader would take', async () => {
    const x = new cuda.Int8Buffer(1);
    for (const [tensors, metadata, message] of [
      [{ __metadata__: x }, {}, /name must not be __metadata__/],
      [new Map([[1, x]]), {}, /name must be a string, but got 1/],
      [{ '\ud800': x }, {}, /name must be well-formed Unicode/],
      [{ a: x, b: [1] }, {}, /tensors\["b"\] must be a Tensor or a CUDAArray, but got an Array/],
      [x, {}, /tensors must be a Map or a plain object/],
      [{ x }, { step: 1 }, /metadata\["step"\] must be a string, but got 1/],
      [{ x }, { notes: ' '.repeat(16 * MIB) }, /header must be at most 16777216 bytes/],
    ])
      await assert.rejects(writeSafetensors(file('x'), tensors, { metadata }), message);
    assert.deepEqual(fs.readdirSync(file()), []);
  });
});
