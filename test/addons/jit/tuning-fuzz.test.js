'use strict';

const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const fc = require('fast-check');
const cuda = require('cudajs');
const { nest } = require('cudajs/jit');
const { readWinner } = require('../../../lib/addons/jit/nest/tuning-store');
const { FUZZ_RUNS } = require('../../support/damage');
const { exampleOf } = require('./bodies');
const { assertNestAgrees, prepareExample } = require('./support');

const CACHE = process.env.CUDAJS_CACHE_DIR;
const FIXTURE = fs.readFileSync(`${__dirname}/../../fixtures/tuning-v1.json`, 'utf8');
const ONE_CANDIDATE = { grid: {}, schedule: (same) => same };

const storedFiles = () => fs.readdirSync(CACHE).filter((name) => name.startsWith('tuning-'));
const withFields = (fields) => JSON.stringify({ ...JSON.parse(FIXTURE), ...fields });

/** The fixture with one of its values, however deep, replaced. */
function withValue([position, value]) {
  let count = 0;
  return JSON.stringify(JSON.parse(FIXTURE), (_, old) => (count++ === position ? value : old));
}

const oddValue = fc.oneof(
  fc.constantFrom(
    'i',
    'k',
    'jj',
    'A',
    'threadIdx.y',
    'split',
    'unroll',
    '__proto__',
    'constructor',
  ),
  fc.constantFrom(-1, 0, 1, 2, 3, 16, 0.5, 2 ** 53 - 1, 1e300, null, undefined),
  fc.jsonValue({ maxDepth: 2 }),
);
const { steps: STEPS } = JSON.parse(FIXTURE);
const someSteps = fc.oneof(fc.subarray(STEPS, { minLength: 5 }), fc.shuffledSubarray(STEPS));
const damagedFile = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.nat(48), oddValue).map((edit) => withValue(edit) ?? '') },
  { weight: 2, arbitrary: someSteps.map((steps) => withFields({ steps })) },
  fc
    .tuple(fc.nat(FIXTURE.length), fc.nat(20), fc.string({ unit: 'binary', maxLength: 3 }))
    .map(([at, dropped, text]) => FIXTURE.slice(0, at) + text + FIXTURE.slice(at + dropped)),
);

describe('a tuning file', () => {
  beforeEach(() => storedFiles().forEach((name) => fs.rmSync(`${CACHE}/${name}`)));

  it('gives a schedule that works, or costs a new search, whatever is in it', async () => {
    const example = exampleOf('product', 9, 10, 5);
    const { plain, args } = prepareExample(example);
    await plain.tune(...args, { ...ONE_CANDIDATE, onProgress() {} });
    const file = `${CACHE}/${storedFiles()[0]}`;
    const accepted = new Map();
    let searches = 0;
    for (const text of fc.sample(fc.noBias(damagedFile), Math.ceil(FUZZ_RUNS / 4))) {
      fs.writeFileSync(file, text);
      const before = searches;
      const best = await plain.tune(...args, { ...ONE_CANDIDATE, onProgress: () => searches++ });
      if (searches === before) accepted.set(best.toCuda(...args), best);
      else
        assert.deepEqual([best.schedule, JSON.parse(fs.readFileSync(file)).steps], [[], []], text);
    }
    assert.ok(searches > 100 && accepted.size > 5, `${searches} searches, ${accepted.size} kept`);
    for (const best of [...accepted.values()].slice(-5)) {
      await assertNestAgrees(best, prepareExample(example));
    }
  });

  it('is read up to each limit, and no further', () => {
    const isRead = (text) => readWinner({ read: () => text }) !== undefined;
    const ofLength = (length) => FIXTURE.padEnd(length);
    const ofSteps = (count) => withFields({ steps: Array(count).fill(['reorder']) });
    const ofDepth = (depth) =>
      FIXTURE.replace('{', `{"more":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)},`);
    for (const [write, limit] of [
      [ofLength, 65536],
      [ofSteps, 256],
      [ofDepth, 16],
    ]) {
      const outcomes = [limit, limit + 1, 100 * limit].map((size) => isRead(write(size)));
      assert.deepEqual(outcomes, [true, false, false], write.name);
    }
    assert.equal(isRead(ofDepth(30_000)), false);
  });

  it('keeps its name for constants of every kind', async () => {
    const text = '({ i }, a) => { a[i] = taps[i] + more.list[i]; }';
    const constants = { taps: Int8Array.of(1, 2), more: { list: [0.5, 3], name: 'int8' } };
    const made = nest({ i: 2 }, text, { constants });
    const stored = { taps: { 0: 1, 1: 2 }, more: { list: [0.5, 3], name: 'int8' } };
    constants.taps[0] = constants.more.list[0] = 9;
    await made.tune(new cuda.Float32Buffer(2), { ...ONE_CANDIDATE, onProgress() {} });
    const identity = [
      cuda.devices[0].name,
      [['i', 2]],
      [text, [], stored, true],
      'float32[2]',
      [],
      [[]],
    ];
    const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
    assert.deepEqual(storedFiles(), [`tuning-1-${hash}.json`]);
  });
});
