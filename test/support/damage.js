'use strict';

// Damaged versions of a JSON message, for fuzzing what reads it from a socket.

const fc = require('fast-check');

const FUZZ_RUNS = Number(process.env.CUDAJS_FUZZ_RUNS ?? 1000);

/** JSON with `depth` arrays, or objects, inside one another. */
const nested = (depth, open = '[', close = ']') => `${open.repeat(depth)}0${close.repeat(depth)}`;

const AWKWARD_VALUES = [
  ...['-1', '0.5', '1e999', '9007199254740993', '"__proto__"', '{"toString":0}', '"\\ud800"'],
  ...[20, 1000, 1900, 30_000].map((depth) => nested(depth)),
  JSON.stringify('x'.repeat(2 ** 17)),
];

/** Gives bytes in which a field has another value, or a stretch has been overwritten or cut. */
function damagedJson(message) {
  const json = JSON.stringify(message);
  const withField = fc
    .tuple(
      fc.constantFrom(...Object.keys(message), 'addedLater', '__proto__'),
      fc.oneof(fc.json({ maxDepth: 2 }), fc.constantFrom(...AWKWARD_VALUES)),
    )
    // Of two fields with one name, the later counts.
    .map(([key, value]) => Buffer.from(`${json.slice(0, -1)},"${key}":${value}}`));
  const bytes = Buffer.from(json);
  const spliced = fc
    .tuple(fc.nat(bytes.length), fc.uint8Array({ maxLength: 6 }), fc.nat(bytes.length))
    .map(([at, put, cut]) => Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]));
  return fc.oneof(withField, withField, spliced);
}

module.exports = { FUZZ_RUNS, damagedJson, nested };
