'use strict';

// A damaged header is refused by name, or else describes tensors that fill the file exactly.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const npy = require('../../../lib/addons/io/npy-format');
const { Refusal } = require('../../../lib/addons/io/refusals');
const safetensors = require('../../../lib/addons/io/safetensors-format');
const { allocateTensor } = require('../../../lib/addons/io/tensors');
const { FUZZ_RUNS, damagedJson } = require('../../support/damage');
const { npyFile, npyHeader, safetensorsFile } = require('./support');

const DATA = Buffer.alloc(24);

const inputOver = (bytes) => ({
  size: bytes.length,
  readInto: async (target, at) => assert.equal(bytes.copy(target, 0, at), target.length),
});

/** Overwrites, inserts and cuts. */
const spliced = (bytes, pieces) =>
  fc
    .array(fc.tuple(fc.nat(bytes.length), pieces, fc.nat(4)), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce(
        (now, [at, put, cut]) =>
          Buffer.concat([now.subarray(0, at), Buffer.from(put), now.subarray(at + cut)]),
        bytes,
      ),
    );
const withAnyBytes = (bytes) => spliced(bytes, fc.uint8Array({ maxLength: 4 }));

async function assertSurvives(files, readEntries) {
  const counts = { read: 0, refused: 0 };
  const property = fc.asyncProperty(fc.noBias(files), async (bytes) => {
    let entries;
    try {
      entries = await readEntries(inputOver(bytes));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      assert.ok(error.message.length < 500);
      return void counts.refused++;
    }
    const ranges = entries.map(({ type, shape, position }) => {
      const tensor = allocateTensor(type, shape, 0);
      tensor.dispose();
      return [position, position + tensor.array.byteLength];
    });
    ranges.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    ranges.forEach(([, end], i) => assert.equal(end, ranges[i + 1]?.[0] ?? bytes.length));
    counts.read++;
  });
  await fc.assert(property, { numRuns: 3 * FUZZ_RUNS });
  assert.ok(counts.read > 0 && counts.refused > 0, JSON.stringify(counts));
}

describe('the parser', () => {
  it('of .npy headers survives damage', () => {
    const header = npyHeader('<f4', '(2, 1, 3)');
    const tokens = fc.constantFrom(
      ...['', ' ', '\n', ...`'"(),:[]{}<>|-L019\\`, 'True', 'c8', '1, ', '9'.repeat(400)],
    );
    const files = fc.oneof(
      withAnyBytes(npyFile(header, DATA)),
      spliced(Buffer.from(header), tokens).map((text) => npyFile(text.toString(), DATA)),
    );
    return assertSurvives(files, async (input) => [await npy.readHeader(input)]);
  });

  it('of safetensors headers survives damage', () => {
    const a = { dtype: 'F32', shape: [2, 2], data_offsets: [0, 16] };
    const b = { dtype: 'C64', shape: [], data_offsets: [16, 24] };
    const header = { __metadata__: { format: 'pt' }, a, b };
    const digits = fc.constantFrom('', '0', '1', ',1', '-', 'e9', '.5', '9'.repeat(20));
    const headers = fc.oneof(
      damagedJson(header),
      damagedJson(a).map((json) => `{"a":${json},"b":${JSON.stringify(b)}}`),
      spliced(Buffer.from(JSON.stringify(header)), digits),
    );
    const files = fc.oneof(
      withAnyBytes(safetensorsFile(header, DATA)),
      headers.map((json) => safetensorsFile(json, DATA)),
    );
    return assertSurvives(files, async (input) => {
      const { listings, position } = await safetensors.readHeader(input);
      return listings.map((listing) => safetensors.entryOf(listing, position));
    });
  });
});
