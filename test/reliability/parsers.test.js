'use strict';

// Each parser gets damaged versions of good input. CUDAJS_FUZZ_RUNS makes the run longer.

const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const fc = require('fast-check');
const cuda = require('cudajs');
const { readEntry } = require('../../lib/compiler/compile-cache');
const { parseMemoryHandle } = require('../../lib/memory/ipc-format');
const { describePtx, findKernel } = require('../../lib/kernel/kernel-info');
const { decodeModule, encodeModule } = require('../../lib/compiler/module-format');
const { checkImage } = require('../../lib/kernel/module-image');
const { parseDeclaration, parseType, splitParameters } = require('../../lib/kernel/signature');
const { ROOT, useFolder } = require('../support');

const RUNS = { numRuns: Number(process.env.CUDAJS_FUZZ_RUNS ?? 1000) };
const MODULE = fs.readFileSync(`${ROOT}/test/fixtures/module-v1.bin`);
const HANDLE = fs.readFileSync(`${ROOT}/test/fixtures/ipc-memory-v1.json`);
const { cubin, ptx, ...DESCRIPTION } = decodeModule(MODULE);

/** Overwrites, inserts and cuts, mostly near the two ends, where headers and tables lie. */
function damaged(bytes, alphabet = fc.uint8Array({ maxLength: 8 })) {
  const near = Math.min(bytes.length, 700);
  const place = fc.oneof(
    fc.nat(bytes.length),
    fc.nat(near),
    fc.nat(near).map((i) => bytes.length - i),
  );
  const edit = fc.tuple(place, alphabet, fc.option(fc.nat(16), { freq: 2 }));
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce(
        (now, [at, put, cut]) =>
          Buffer.concat([now.subarray(0, at), put, now.subarray(at + (cut ?? put.length))]),
        bytes,
      ),
    );
}
const tokens = (...words) =>
  fc.array(fc.constantFrom(...words), { maxLength: 4 }).map((list) => Buffer.from(list.join('')));

/** Puts any JSON value in one place of a document. */
const withOneValueReplaced = (document) =>
  fc.tuple(fc.infiniteStream(fc.nat()), fc.jsonValue({ maxDepth: 1 })).map(([choices, value]) => {
    const replace = (node) => {
      const keys = typeof node === 'object' ? Object.keys(node) : [];
      if (keys.length === 0 || choices.next().value % 8 === 0) return value;
      const key = keys[choices.next().value % keys.length];
      return Object.assign(Array.isArray(node) ? [...node] : { ...node }, {
        [key]: replace(node[key]),
      });
    };
    return replace(document);
  });

function withRightChecksum(bytes) {
  const sum = createHash('sha256').update(bytes.subarray(44)).digest();
  return Buffer.concat([bytes.subarray(0, 12), sum, bytes.subarray(44)]);
}

/** A parser either gives a result that passes `check`, or refuses in words of its own. */
function fuzz(inputs, parse, check) {
  const outcomes = new Set();
  fc.assert(
    fc.property(inputs, (input) => {
      let result;
      try {
        result = parse(input);
      } catch (error) {
        assert.match(
          `${error.name} ${error.message}`,
          /^(Type|Range)Error (The|handle|image)\b(?! value of)/,
        );
        outcomes.add('refused');
        return;
      }
      outcomes.add('taken');
      check(result, input);
    }),
    RUNS,
  );
  return [...outcomes].sort();
}
const BOTH = ['refused', 'taken'];

describe('fuzzing', () => {
  const file = useFolder();

  it('IPC handles', () => {
    const inputs = fc.oneof(
      damaged(HANDLE, tokens('"', ',', '-', '1', '9e99', '.5', '[', '}', 'null')).map(String),
      withOneValueReplaced(JSON.parse(HANDLE)),
    );
    const outcomes = fuzz(inputs, parseMemoryHandle, ({ bytes, type, byteOffset, byteLength }) => {
      assert.equal(bytes.length, 64);
      assert.ok(
        [byteOffset, byteLength].every(
          (count) => count >= 0 && Number.isSafeInteger(count / type.bytes),
        ),
      );
    });
    assert.deepEqual(outcomes, BOTH);
  });

  const damagedModules = fc.oneof(
    damaged(MODULE),
    damaged(MODULE).map(withRightChecksum),
    withOneValueReplaced(DESCRIPTION).map((description) =>
      encodeModule({ ...Object(description), cubin, ptx }),
    ),
  );
  const checkUsable = ({ kernels, arch }) => {
    assert.ok(Number.isInteger(arch));
    for (const kernel of kernels) {
      assert.equal(findKernel([kernel], kernel.symbol), kernel);
      for (const { type = '' } of kernel.parameters ?? []) parseType(type);
    }
  };

  it('module files', () => assert.deepEqual(fuzz(damagedModules, decodeModule, checkUsable), BOTH));

  it('cache entries', () => {
    const outcomes = fuzz(
      damagedModules,
      (bytes) => readEntry(file('entry', bytes)),
      (built) => built && checkUsable(built),
    );
    assert.deepEqual(outcomes, ['taken']);
  });

  it('cubins, fatbins and PTX', () => {
    const fatbin = Buffer.from(
      '50ed55ba01001000' +
        '2000000000000000' +
        '0200010110000000' +
        '1000000000000000' +
        '00'.repeat(16),
      'hex',
    );
    const inputs = fc.oneof(
      damaged(cubin),
      damaged(fatbin),
      damaged(ptx, tokens('.entry ', '(', ')', ',', '.u64', '[', '9', '/*', '//', '_Z')),
    );
    const outcomes = fuzz(inputs, checkImage, ({ image, ptx: text }) => {
      assert.equal(image.at(-1), 0);
      for (const { symbol } of describePtx(text ?? '')) assert.ok(text.includes(symbol[0]));
    });
    assert.deepEqual(outcomes, BOTH);
  });

  it('kernel signatures', () => {
    const good = Buffer.from(
      'void ns::k<float, (E)1>(const float *__restrict__ x, unsigned long long, S<int, 2>, float4 v[], int (*)(int))',
    );
    const inputs = damaged(
      good,
      tokens('(', ')', '<', '>', ',', '*', ' ', 'const', '[', '::', 'int'),
    ).map(String);
    const parse = (text) =>
      [...parseDeclaration(text).types, ...splitParameters(text)].map(parseType);
    const outcomes = fuzz(inputs, parse, (types) => {
      for (const { components, alignment } of types)
        assert.ok(components >= 1 && Number.isInteger(Math.log2(alignment)));
    });
    assert.deepEqual(outcomes, ['taken']);
  });

  it('refuses what passes a limit', () => {
    assert.throws(
      () => cuda.CUDAArray.fromIpcHandle(' '.repeat(2 ** 16 + 1)),
      /at most 65536 characters/,
    );
    assert.throws(() => splitParameters('<'.repeat(2 ** 16 + 1)), /at most 65536/);
    assert.throws(() => checkImage(Buffer.alloc(2 ** 28 + 1)), /PTX must be at most/);
    assert.throws(
      () => decodeModule(encodeModule({ ...DESCRIPTION, log: ' '.repeat(2 ** 26), cubin, ptx })),
      /lengths/,
    );
  });
});
