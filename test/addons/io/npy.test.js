'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const cuda = require('cudajs');
const { readNpy, writeNpy } = require('cudajs/io');
const { Tensor } = require('cudajs/ops');
const { MIB, assertSameBytes, assertValues, noise, useFolder } = require('../../support');
const { CLASSES } = require('../ops/support');
const support = require('./support');

const { SUMMARY_IN_PYTHON, bytesOf, inPython, npyFile, npyHeader, refusal, summaryOf } = support;
const itWithNumPy = support.itWithPython('numpy');

describe('readNpy', () => {
  const file = useFolder();

  itWithNumPy(
    'reads what NumPy writes, in every type, byte order, layout and version',
    async () => {
      const expected = inPython(
        file(),
        `${SUMMARY_IN_PYTHON}
import itertools
codes = 'b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16'.split()
shapes = [(), (5,), (2, 0, 3), (3, 1), (2, 1, 3, 4)]
random, versions, answers = np.random.default_rng(1), itertools.cycle([1, 2, 3]), {}
for code, ending, order, shape in itertools.product(codes, '<>', 'CF', shapes):
    a = np.array(random.integers(0, 2 if code == 'b1' else 120, shape), ending + code, order=order)
    if code[0] in 'fc':
        a *= -1.37 if code[0] == 'f' else 1.37 - 2j
    name = f'{code} {ending} {order} {shape}'
    with open(name, 'wb') as out:
        np.lib.format.write_array(out, a, (next(versions), 0))
    answers[name] = summary(a)
print(json.dumps(answers))`,
      );
      assert.equal(Object.keys(expected).length, 280);
      for (const [name, summary] of Object.entries(expected))
        assert.deepEqual(summaryOf(await readNpy(file(name))), summary, name);
    },
  );

  itWithNumPy('reads a big-endian array in Fortran order that spans chunks', async () => {
    const code = `
a = np.random.default_rng(1).random((701, 3, 263))
np.save('x.npy', np.asfortranarray(a.astype('>f8')))
a.tofile('expected')`;
    inPython(file(), code);
    assertSameBytes(bytesOf(await readNpy(file('x.npy'))), fs.readFileSync(file('expected')));
  });

  itWithNumPy('refuses by name what NumPy writes and no tensor can hold', async () => {
    const cases = {
      'np.save(out, np.array([{}, 1]))': /dtype "\|O", and so holds Python objects/,
      "np.save(out, np.zeros(2, [('x', 'f4'), ('高', 'i2', 3)]))": /a structured dtype/,
      "np.save(out, np.array(['ab']))": /"<U2", and so holds strings/,
      "np.save(out, np.zeros(2, 'M8[ns]'))": /datetime64.*view\('int64'\)/,
      "np.save(out, np.zeros(2, 'V2'))": /raw bytes.*bfloat16/,
      'np.save(out, np.zeros(2, np.longdouble))': /long doubles/,
      'np.save(out, np.zeros([1] * 9))': /an array of 9 axes, and the limit is 8/,
      'np.save(out, np.zeros([1] * 8, complex))': /complex numbers, which make a tensor of 9 axes/,
      'np.save(out, [1]); np.save(out, [2])': /136 bytes after its array.*holds several/,
      'np.savez(out, x=[1])': /not a \.npy file: it is a \.npz archive/,
      'np.savez_compressed(out, x=[1])': /a \.npz archive/,
      'np.zeros(2).dump(out)': /a Python pickle/,
    };
    const lines = Object.keys(cases).map((code, i) => `with open('${i}', 'wb') as out: ${code}`);
    inPython(file(), `import warnings; warnings.simplefilter('ignore')\n${lines.join('\n')}`);
    for (const [i, message] of Object.values(cases).entries())
      await assert.rejects(readNpy(file(`${i}`)), refusal(message));
  });

  it('reads headers as other writers spell them', async () => {
    for (const header of [
      "{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 2L), }  \n",
      '{"shape":(1,2),"descr":"u1","fortran_order":True}',
      "{ 'descr' : '=u1' ,\r\n 'fortran_order' : False , 'shape' : ( 1 , 2 , ) }\r\n",
    ]) {
      const tensor = await readNpy(file('x', npyFile(header, [7, 9])));
      assert.deepEqual(summaryOf(tensor), { dtype: 'uint8', shape: [1, 2], hex: '0709' });
    }
  });

  it('says what is wrong with a damaged header', async () => {
    const good = npyHeader('|u1', '(2,)');
    for (const [bytes, message] of [
      [npyFile(good).fill(4, 6, 7), /version 4\.0, and only 1\.0 to 3\.0/],
      [npyFile(good.slice(1)), /is not a dictionary/],
      [npyFile(good.replace('}', "'shape': (1,)}")), /is not a dictionary/],
      [npyFile("{'descr': '|u1'}"), /must have just descr, fortran_order and shape/],
      [npyFile(npyHeader('<f3', '()')), /dtype "'<f3'" is not one of NumPy's/],
      [npyFile(npyHeader('|u1', '()', 'None')), /fortran_order "None" is neither/],
      [npyFile(npyHeader('|u1', '(-1,)')), /shape "\(-1,\)" is not a tuple of sizes/],
      [npyFile(npyHeader('|u1', `(0, ${2 ** 60})`)), /is not a tuple of sizes/],
      [npyFile(npyHeader('<f8', `(${2 ** 40}, 9)`)), /cut short at \d+ bytes, and its array/],
    ])
      await assert.rejects(readNpy(file('x', bytes)), refusal(message));
  });

  it('takes a header of 64 KiB, and no more', async () => {
    const padded = (length) => file('x', npyFile(npyHeader('|u1', '()').padEnd(length), [7]));
    assertValues(await readNpy(padded(2 ** 16)), [7]);
    await assert.rejects(readNpy(padded(2 ** 16 + 1)), refusal(/65537 bytes, and the limit is/));
  });
});

describe('writeNpy', () => {
  const file = useFolder();

  itWithNumPy('writes what NumPy reads, in every type and through every view', async () => {
    const views = {
      a: (a) => a,
      'a[1, 2, 3]': (a) => a.slice(1, 2, 3),
      'a[1, 1]': (a) => a.slice(1, 1),
      'a[:, 2:2]': (a) => a.slice(null, [2, 2]),
      'a.transpose(2, 0, 1)': (a) => a.transpose([2, 0, 1]),
      'a[::-1, 1:, ::-2]': (a) => a.slice([null, null, -1], [1], [null, null, -2]),
      'np.broadcast_to(a[1, :, 1:2], (2, 3, 5))': (a) =>
        a.slice(1, null, [1, 2]).broadcastTo([2, 3, 5]),
    };
    const types = Object.keys(CLASSES).filter((name) => name !== 'bfloat16');
    const bytes = noise(8 * 24);
    file('bytes', bytes);
    for (const type of types) {
      const a = new Tensor(new CLASSES[type](bytes.buffer, 0, 24), [2, 3, 4]);
      for (const [code, view] of Object.entries(views))
        await writeNpy(file(`${type} ${code}`), view(a));
    }
    const verdicts = inPython(
      file(),
      `${SUMMARY_IN_PYTHON}
def agrees(kind, code):
    a = np.fromfile('bytes', kind.removesuffix('clamped'), 24).reshape(2, 3, 4)
    return summary(np.load(f'{kind} {code}')) == summary(np.asarray(eval(code)))
kinds, codes = ${JSON.stringify([types, Object.keys(views)])}
print(json.dumps({f'{kind} {code}': agrees(kind, code) for kind in kinds for code in codes}))`,
    );
    assert.deepEqual(
      Object.keys(verdicts).filter((name) => !verdicts[name]),
      [],
    );
    assert.equal(Object.keys(verdicts).length, 12 * 7);
  });

  it('writes a strided tensor that spans chunks', async () => {
    const values = new BigUint64Array(noise(4 * MIB + 800).buffer);
    const tensor = new Tensor(new cuda.Uint64Buffer(values));
    await writeNpy(file('x'), tensor.slice([null, null, -1]));
    assertSameBytes(fs.readFileSync(file('x')).subarray(128), values.reverse());
  });

  it('takes a plain array, and refuses bfloat16', async () => {
    await writeNpy(file('x'), new cuda.Int16Buffer([1, -2, 3]).subarray(1));
    await assert.rejects(writeNpy(file('x'), new cuda.BFloat16Buffer(1)), /bfloat16.*Cast it/);
    assertValues(await readNpy(file('x')), [-2, 3]);
  });
});
