'use strict';

// The exchange of the id, against damaged answers and stray callers on loopback.

const assert = require('node:assert/strict');
const { getEventListeners, once } = require('node:events');
const net = require('node:net');
const fc = require('fast-check');
const { fetchId, fetchIdWithin, offerId } = require('../../../lib/addons/nccl/rendezvous');
const { parseUniqueId } = require('../../../lib/addons/nccl/unique-id');
const id = require('../../fixtures/nccl-id-v1.json');
const { inChild, until } = require('../../support');
const { FUZZ_RUNS, damagedJson, nested } = require('../../support/damage');
const { freePort } = require('./support');

const ANSWER = { ...id, worldSize: 2 };
const withField = (json) => `${JSON.stringify(ANSWER).slice(0, -1)},"addedLater":${json}}`;
const listenersOn = (signal) => getEventListeners(signal, 'abort').length;

describe('the rendezvous', () => {
  let job, server, serve, signal;
  beforeEach(async () => {
    job = { worldSize: 2, host: '127.0.0.1', port: await freePort() };
    ({ signal } = new AbortController());
    server = net.createServer((socket) => serve(socket.on('error', () => {})));
  });
  afterEach(() => server.close());

  const listen = () => once(server.listen(job.port, job.host), 'listening');
  function fetchAnswer(answer) {
    serve = (socket) => socket.end(answer);
    return fetchId(job, signal);
  }

  it('leaves no listener on a signal, however often it asks', async () => {
    const controller = new AbortController();
    const counts = [];
    serve = (socket) => (counts.push(listenersOn(controller.signal)), socket.resetAndDestroy());
    const fetched = fetchId(job, controller.signal);
    await assert.rejects(fetchIdWithin(job, 250, signal), { code: 'ERR_CUDAJS_TIMEOUT' });
    assert.equal(listenersOn(signal), 0);
    await listen();
    await until(() => counts.length >= 3);
    assert.ok(Math.max(...counts) <= 1);
    controller.abort();
    await assert.rejects(fetched, { name: 'AbortError' });
  });

  it('neither warns of a leak nor keeps its process alive', async () => {
    let asked = 0;
    serve = (socket) => socket.end(++asked > 12 ? 'hello' : '');
    await listen();
    const output = await inChild(
      ({ assert }) =>
        assert.rejects(require('cudajs/nccl').Communicator.fromEnvironment(), /not JSON/),
      { env: { RANK: 1, WORLD_SIZE: 2, MASTER_ADDR: job.host, MASTER_PORT: job.port } },
    );
    assert.equal(output, '');
  });

  it('gives up on a rank 0 that has stopped in the middle of its answer', async () => {
    const controller = new AbortController();
    serve = (socket) => socket.resume().write('{"version"');
    await listen();
    await assert.rejects(fetchIdWithin(job, 50, signal), { code: 'ERR_CUDAJS_TIMEOUT' });
    serve = (socket) => socket.resume().write('{', () => controller.abort(new Error('enough')));
    await assert.rejects(fetchIdWithin(job, 60_000, controller.signal), /enough/);
  });

  it('takes an answer up to its limits, and refuses one past them', async () => {
    await listen();
    for (const answer of [withField(nested(31)), JSON.stringify(ANSWER).padEnd(4096)])
      assert.deepEqual((await fetchAnswer(answer)).bytes, id.bytes);
    await assert.rejects(fetchAnswer(withField(nested(32))), /nested more than 32 deep/);
    await assert.rejects(fetchAnswer(JSON.stringify({ ...ANSWER, version: 2 })), /Upgrade cudajs/);
    // This one never hangs up.
    serve = (socket) => socket.resume().write(JSON.stringify(ANSWER).padEnd(4097));
    await assert.rejects(fetchId(job, signal), /over 4096 bytes/);
  });

  it('makes of a damaged answer an id, or an error that says where it came from', async () => {
    await listen();
    const run = async (answer) => {
      fc.pre(answer.length > 0);
      const outcome = await fetchAnswer(answer).catch((error) => error);
      if (outcome instanceof Error) {
        assert.equal(outcome.code, 'ERR_CUDAJS_NCCL', outcome.stack);
        assert.match(outcome.message, /127\.0\.0\.1:\d+|^WORLD_SIZE is 2 here, but \d+ in/);
        assert.doesNotMatch(outcome.message, /call stack|Cannot (read|convert)/);
      } else {
        assert.deepEqual([...parseUniqueId(outcome)], JSON.parse(answer).bytes.map(Math.abs));
      }
    };
    await fc.assert(fc.asyncProperty(damagedJson(ANSWER), run), { numRuns: FUZZ_RUNS / 2 });
    assert.equal(listenersOn(signal), 0);
  });

  it('goes on offering the id, whatever else connects', async () => {
    const stop = await offerId(job, id);
    const run = async (bytes, leave) => {
      const stray = net.connect(job).on('error', () => {});
      await once(stray, 'connect');
      stray.write(bytes);
      if (leave !== 'stay') stray[leave]();
      assert.deepEqual(await fetchId(job, signal), ANSWER);
      stray.destroy();
    };
    const leaving = fc.constantFrom('stay', 'end', 'destroy', 'resetAndDestroy');
    await fc
      .assert(fc.asyncProperty(damagedJson(ANSWER), leaving, run), { numRuns: FUZZ_RUNS / 10 })
      .finally(stop);
  });
});
