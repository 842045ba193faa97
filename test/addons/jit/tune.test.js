'use strict';

const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const cuda = require('cudajs');
const { nest } = require('cudajs/jit');
const { Trial } = require('../../../lib/addons/jit/nest/trial');
const { useOwnCache } = require('../../support');
const { exampleOf } = require('./bodies');
const { analysisOf, assertNestAgrees, prepareExample } = require('./support');

const FIXTURE = fs.readFileSync(`${__dirname}/../../fixtures/tuning-v1.json`, 'utf8');

const GRID = {
  grid: { loop: ['i', 'k'], size: [4] },
  schedule: (plain, { loop, size }) =>
    plain.split(loop, size, 'inner').bind({ inner: 'threadIdx.x' }),
};

async function tuned(plain, args, options) {
  const reports = [];
  const best = await plain.tune(...args, {
    ...options,
    onProgress: (report) => reports.push(report),
  });
  return { best, reports };
}

describe('tuning', () => {
  const CACHE = useOwnCache();
  const storedFiles = () => fs.readdirSync(CACHE).filter((name) => name.startsWith('tuning-'));
  let plain, example;
  beforeEach(() => {
    ({ plain, ...example } = prepareExample(exampleOf('product', 9, 10, 5)));
    for (const name of storedFiles()) fs.rmSync(`${CACHE}/${name}`);
  });

  it('tries a grid, reports each, leaves the arrays alone and gives the fastest', async () => {
    const before = example.args.map((array) => array.toArray());
    const { best, reports } = await tuned(plain, example.args, GRID);
    assert.deepEqual(
      example.args.map((array) => array.toArray()),
      before,
    );
    assert.deepEqual(
      reports.map(({ tried, total }) => `${tried}/${total}`),
      ['1/3', '2/3', '3/3'],
    );
    assert.match(reports[2].refusal, /would race/);
    const fastest = reports.find(({ milliseconds }) => milliseconds === reports[2].best);
    assert.equal(fastest.milliseconds, Math.min(reports[0].milliseconds, reports[1].milliseconds));
    assert.deepEqual(best.schedule, fastest.schedule);
    await assertNestAgrees(best, example);
  });

  it('remembers the winner, for the same shapes and types alone', async () => {
    const { best } = await tuned(plain, example.args, GRID);
    const again = await tuned(
      prepareExample(exampleOf('product', 9, 10, 5)).plain,
      example.args,
      GRID,
    );
    assert.deepEqual([again.reports, again.best.schedule], [[], best.schedule]);
    const longer = example.args.with(2, new cuda.Float32Buffer(91));
    assert.equal((await tuned(plain, longer, GRID)).reports.length, 3);
  });

  it('still reads format 1, and searches again past a damaged file', async () => {
    await tuned(plain, example.args, GRID);
    const file = `${CACHE}/${storedFiles()[0]}`;
    assert.deepEqual(
      Object.keys(JSON.parse(fs.readFileSync(file))),
      Object.keys(JSON.parse(FIXTURE)),
    );
    fs.writeFileSync(file, `\uFEFF${FIXTURE}`);
    const { best } = await tuned(plain, example.args, GRID);
    assert.deepEqual(best.schedule, JSON.parse(FIXTURE).steps);
    await assertNestAgrees(best, example);

    for (const damaged of [
      FIXTURE.slice(0, 50),
      FIXTURE.replace('tile', 'constructor'),
      FIXTURE.replace('"ii":', '"k":'),
    ]) {
      fs.writeFileSync(file, damaged);
      assert.equal((await tuned(plain, example.args, GRID)).reports.length, 3);
    }
  });

  it('keeps the name under which format 1 stores a winner', async () => {
    const text = '({ i }, a) => { a[i] = N; }';
    await nest({ i: 2 }, text, { constants: { N: 5n } }).tune(new cuda.Int64Buffer(2), {
      grid: {},
      schedule: (same) => same,
    });
    const identity = [
      cuda.devices[0].name,
      [['i', 2]],
      [text, [], { N: '5n' }, true],
      'int64[2]',
      [],
      [[]],
    ];
    const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
    assert.deepEqual(storedFiles(), [`tuning-1-${hash}.json`]);
  });

  it('stops at its budget, and goes further with a larger one', async () => {
    const { reports } = await tuned(plain, example.args, { budget: 0 });
    assert.equal(
      reports.length,
      Math.min(require('node:os').availableParallelism(), reports[0].total),
    );
    assert.deepEqual((await tuned(plain, example.args, { budget: 0 })).reports, []);
    assert.notDeepEqual((await tuned(plain, example.args, { budget: 1 })).reports, []);
  });

  it('would turn down a candidate whose answer differs', async () => {
    const { extents, fn, options } = exampleOf('product', 9, 10, 5);
    const wrong = nest({ ...extents, k: 4 }, fn, options);
    const trial = new Trial(example.args, 0);
    await trial.begin(plain, analysisOf(example));
    assert.equal(await trial.run(wrong), undefined);
    assert.ok((await trial.run(plain)) >= 0);
    trial.dispose();
  });

  it('can be aborted, and refuses wrong options', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(plain.tune(...example.args, options), { name: 'AbortError' });
    for (const [wrong, message] of [
      [{ grid: GRID.grid }, /schedule must be a function/],
      [{ ...GRID, grid: { size: [] } }, /grid.size must be an array/],
      [{ ...GRID, schedule: () => nest({ i: 1 }, '() => {}') }, /the nest that it was given/],
      [{ budget: -1 }, /budget must be/],
    ]) {
      await assert.rejects(plain.tune(...example.args, wrong), message);
    }
    assert.deepEqual(storedFiles(), []);
  });
});
