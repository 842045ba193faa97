'use strict';

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { kernel } = require('cudajs/jit');
const { inChild, useFolder } = require('../../support');
const { REAL_NVRTC, itWithNvrtc } = require('../../support/nvrtc');
const { SEEDS } = require('./generators');
const {
  isAccepted,
  kernelText,
  makeArguments,
  untypedStatements,
} = require('./untyped-statements');

const INSERTED = [
  ...'( ) [ ] { } , ; . ... ?. => = ? : ` " / /* // \\ # @ \0 \n \u2028 \uD800 é 1e999 0x 1n'.split(
    ' ',
  ),
  ...'var let const function function* async await yield return break continue else new'.split(' '),
  ...'this null undefined arguments typeof void in gpu Math constructor __proto__ length'.split(
    ' ',
  ),
];

/** Replaces, drops or adds some tokens. */
function damaged(code, edits) {
  const tokens = code.match(/\s*(\w+|\S)/g);
  for (const [at, dropped, token] of edits)
    tokens.splice(at % tokens.length, dropped, ` ${token} `);
  return tokens.join('');
}

describe('random text for a JavaScript kernel', () => {
  const file = useFolder();
  let args;
  beforeEach(() => (args = makeArguments()));

  /** One kernel of all the statements that are accepted on their own. */
  function acceptedKernel(statements, boundsCheck) {
    const accepted = statements.filter((code) => isAccepted(kernelText([code]), args));
    assert.ok(accepted.length >= 20 && accepted.length < statements.length, `${accepted.length}`);
    return kernel(kernelText(accepted), { boundsCheck });
  }

  SEEDS.forEach((seed, n) => {
    it(`is refused at its place or else compiles, from seed ${seed}`, () =>
      acceptedKernel(untypedStatements(300, seed), n % 2 === 0).prepare({}, ...args));

    it(`does the same once it is damaged, from seed ${seed}`, () => {
      const edit = fc.tuple(
        fc.nat(),
        fc.nat(2),
        fc.oneof(fc.constant(''), fc.constantFrom(...INSERTED)),
      );
      const edits = fc.sample(fc.noBias(fc.array(edit, { minLength: 1, maxLength: 2 })), {
        numRuns: 2000,
        seed,
      });
      const statements = untypedStatements(edits.length, seed).map((code, i) =>
        damaged(code, edits[i]),
      );
      return acceptedKernel(statements, n % 2 === 0).prepare({}, ...args);
    });
  });

  itWithNvrtc('gives C that NVRTC builds with no warning', () => {
    const sources = SEEDS.map((seed, n) =>
      acceptedKernel(untypedStatements(300, seed), n % 2 === 1).toCuda(...args),
    );
    return inChild(
      ({ cuda, assert, args }) => {
        for (const source of JSON.parse(require('node:fs').readFileSync(args))) {
          const bytes = cuda.buildModule(source, { arch: 'sm_90', flags: ['-device-int128'] });
          assert.equal(require('./lib/compiler/module-format').decodeModule(bytes).log, '');
        }
      },
      { args: file('sources.json', JSON.stringify(sources)), env: REAL_NVRTC },
    );
  });
});
