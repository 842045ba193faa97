'use strict';

// Runs each operator of the table on each kind of hostile value, in each way that it can be called.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const r = require('../reference');
const { CLASSES, assertResults, read, resultsOf, sample, tensor, upload } = require('../support');
const { further, table } = require('./table');

/** Each turns an ordinary value into a hostile one. The squares of the huge ones just fit float32. */
const KINDS = {
  constant: () => 9999.9,
  huge: (value) => value * 1e18,
  tiny: (value) => value * 1e-30,
  'not a number': (value, i) => (i === 6 ? NaN : value),
};

function inputsFor(specifications, kind) {
  return specifications.map(({ dtype = 'float32', shape, isHostile, ...range }, i) => {
    const ordinary = sample(dtype, shape, { ...range, seed: i + 1 });
    return isHostile ? read(tensor(dtype, ordinary.values.map(KINDS[kind]), shape)) : ordinary;
  });
}

/** The same elements, backwards along the first axis and with a gap after each. */
function scattered({ dtype, shape, values }) {
  if (shape.length === 0) return tensor(dtype, values, shape);
  const spread = r.build([...shape, 2], (at) =>
    r.get({ shape, values }, at.slice(0, -1).with(0, shape[0] - 1 - at[0])),
  );
  return tensor(dtype, spread.values, spread.shape).slice(
    [null, null, -1],
    ...shape.slice(1).map(() => null),
    1,
  );
}

/** A tensor at the start of a buffer. */
const over = (buffer, { dtype, shape }) =>
  new ops.Tensor(new CLASSES[dtype](buffer, 0, r.sizeOf(shape)), shape);

/** Each gives a list of calls' results. `usual` is what the plain call gave. */
const VARIANTS = {
  strided(call, inputs, usual) {
    const outs = Object.entries(usual.shape ? { out: usual } : usual).map(([name, each]) => {
      const { dtype, shape, values } = read(each);
      return [name, scattered({ dtype, shape, values: values.fill(7) })];
    });
    return [
      call(...inputs.map(scattered), { out: usual.shape ? outs[0][1] : Object.fromEntries(outs) }),
    ];
  },

  'with out over an input': (call, inputs, usual) =>
    inputs.flatMap((input, i) =>
      (usual.shape ? [undefined] : Object.keys(usual)).map((name) => {
        const buffer = new cuda.Uint8Buffer(1024).buffer;
        const shared = over(buffer, input);
        shared.array.set(upload(input).array);
        const out = name ? { [name]: over(buffer, usual[name]) } : over(buffer, usual);
        return call(...inputs.map(upload).with(i, shared), { out });
      }),
    ),

  captured(call, inputs) {
    const [stream, tensors] = [new cuda.CUDAStream(), inputs.map(upload)];
    let results;
    stream.capture(() => void (results = call(...tensors, {}))).launch(stream);
    return [results];
  },

  fused: (call, inputs) => [ops.fuse(call)(...inputs.map(upload), {})],
};

async function assertPromised(results) {
  for (const result of resultsOf(results))
    assert.deepEqual(await result.toArrayAsync(), result.toArray());
}

function describeHostile(group, test = it) {
  describe(`hostile values, among the ${group},`, () => {
    const calls = [...table[group], ...(further[group] ?? [])];
    for (const { name, inputs: specifications, reference, call } of calls) {
      test(`are right in ${name}, however it is called`, async () => {
        for (const kind of Object.keys(KINDS)) {
          const inputs = inputsFor(specifications, kind);
          const usual = call(...inputs.map(upload), {});
          const expected = resultsOf(reference(...inputs)).map(({ shape, values }, i) => ({
            shape,
            values: resultsOf(usual)[i].dtype === 'float32' ? values.map(Math.fround) : values,
          }));
          assertResults(usual, expected, `${name} of ${kind} values`);
          for (const [variant, run] of Object.entries(VARIANTS)) {
            for (const results of run(call, inputs, usual)) {
              assertResults(results, expected, `${name} of ${kind} values, ${variant}`);
              await assertPromised(results);
            }
          }
        }
      });
    }
  });
}

module.exports = { describeHostile };
