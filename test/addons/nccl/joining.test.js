'use strict';

// All that comes before NCCL itself, and so runs on the emulator too.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const cuda = require('cudajs');
const { Communicator } = require('cudajs/nccl');
const { METHODS, rowOf } = require('../../../lib/addons/nccl/operations');
const { fetchId, offerId, readEnvironment } = require('../../../lib/addons/nccl/rendezvous');
const { parseUniqueId } = require('../../../lib/addons/nccl/unique-id');
const id = require('../../fixtures/nccl-id-v1.json');
const { DISPOSED, inChild, itWithTwoDevices, useFolder } = require('../../support');
const { freePort } = require('./support');

describe('an NCCL id', () => {
  it('of format 1 is read, as an object or as JSON', () => {
    for (const form of [id, `\uFEFF${JSON.stringify({ ...id, later: true })}\r\n`])
      assert.deepEqual([...parseUniqueId(form)], id.bytes);
  });

  it('is checked, with the rest of a join', async () => {
    const detached = new ArrayBuffer(8);
    structuredClone(detached, { transfer: [detached] });
    for (const [change, message] of [
      [{ id: undefined }, /id must be from createUniqueId/],
      [{ id: '{"version":' }, /id must be from createUniqueId/],
      [{ id: require('../../fixtures/ipc-memory-v1.json') }, /id must be from createUniqueId/],
      [{ id: { ...id, version: 2 } }, /format 2.*Upgrade/],
      [{ id: { ...id, bytes: id.bytes.slice(1) } }, /id.bytes.length must be 128/],
      [{ id: { ...id, bytes: id.bytes.with(5, 256) } }, /id.bytes\[5\]/],
      [{ id: detached }, /id must have its bytes, but got an ArrayBuffer that is detached/],
      [{ rank: 2 }, /rank must be an integer from 0 to 1/],
      [{ worldSize: 0 }, /worldSize/],
      [{ timeout: 0 }, /timeout/],
      [{ signal: AbortSignal.abort() }, /aborted/],
      [{ size: 2 }, /no 'size'/],
    ]) {
      await assert.rejects(Communicator.join({ id, rank: 0, worldSize: 2, ...change }), message);
    }
    assert.throws(() => new Communicator(), /comes from Communicator.join/);
  });
});

describe('a launcher’s variables', () => {
  const file = useFolder();
  const NAMES = [
    'RANK',
    'WORLD_SIZE',
    'MASTER_ADDR',
    'MASTER_PORT',
    'LOCAL_RANK',
    'TORCHELASTIC_USE_AGENT_STORE',
  ];
  const set = (variables) => {
    for (const name of NAMES) delete process.env[name];
    Object.assign(process.env, variables);
  };
  const usual = { RANK: 1, WORLD_SIZE: 2, MASTER_ADDR: '127.0.0.1', MASTER_PORT: 29500 };
  afterEach(() => set({}));

  it('are read and checked', () => {
    set({ ...usual, LOCAL_RANK: 3, TORCHELASTIC_USE_AGENT_STORE: 'True' });
    assert.deepEqual(readEnvironment(), {
      rank: 1,
      worldSize: 2,
      device: 3,
      host: '127.0.0.1',
      port: 29501,
    });
    for (const [change, message] of [
      [{ MASTER_ADDR: '' }, /MASTER_ADDR must be set/],
      [{ RANK: '1.5' }, /RANK must be a whole number/],
      [{ RANK: 2 }, /RANK must be an integer from 0 to 1/],
      [{ MASTER_PORT: 70000 }, /MASTER_PORT/],
    ]) {
      set({ ...usual, ...change });
      assert.throws(readEnvironment, message);
    }
  });

  it('lead to rank 0’s id, even if it starts late', async () => {
    const job = { worldSize: 2, host: '127.0.0.1', port: await freePort() };
    const signal = AbortSignal.timeout(20_000);
    const fetched = fetchId(job, signal);
    await new Promise((resolve) => setTimeout(resolve, 30));
    const stop = await offerId(job, id);
    try {
      assert.deepEqual((await fetched).bytes, id.bytes);
      await assert.rejects(fetchId({ ...job, worldSize: 3 }, signal), /3 here, but 2 in rank 0/);
      await assert.rejects(offerId(job, id), /cannot listen .*EADDRINUSE/);
    } finally {
      stop();
    }
  });

  it('give an error when nobody answers, or a stranger does', async () => {
    const port = await freePort();
    set({ ...usual, MASTER_PORT: port });
    await assert.rejects(Communicator.fromEnvironment({ timeout: 50 }), {
      code: 'ERR_CUDAJS_TIMEOUT',
      message: /Rank 0 did not answer/,
    });
    await assert.rejects(Communicator.fromEnvironment({ signal: AbortSignal.timeout(50) }), {
      name: 'TimeoutError',
    });
    const stranger = net.createServer((socket) => socket.end('hello')).listen(port, '127.0.0.1');
    await once(stranger, 'listening');
    await assert
      .rejects(Communicator.fromEnvironment(), /not cudajs's rank 0/)
      .finally(() => stranger.close());
  });

  it('are no use without NCCL, and the error says how to install it', async () =>
    inChild(
      ({ assert }) =>
        assert.rejects(require('cudajs/nccl').Communicator.fromEnvironment(), {
          code: 'ERR_CUDAJS_NO_NCCL',
          message: /pip install nvidia-nccl/,
        }),
      { env: { ...usual, RANK: 0, MASTER_PORT: await freePort(), CUDAJS_NCCL: file() } },
    ));
});

describe('a collective’s arguments', () => {
  const plan = (name, args, options = {}) =>
    METHODS[name][2]({ rank: 1, worldSize: 2, device: 0 }, args, options);
  const floats = (length) => new cuda.Float32Buffer(length);

  it('are refused where NCCL would fault or mix up data', () => {
    const [x, gone] = [floats(8), floats(8)];
    gone.dispose();
    for (const [call, expected] of [
      [['allReduce', [new Float32Array(8)]], /array must be a CUDAArray/],
      [['allReduce', [gone]], DISPOSED],
      [['allReduce', [new cuda.Int16Buffer(8)]], /dtype must be one of/],
      [['allReduce', [x], { op: 'avg' }], /op must be one of/],
      [['allReduce', [x], { out: floats(7) }], /out.length must be 8/],
      [['allReduce', [x], { out: new cuda.Int32Buffer(8) }], /out must hold float32/],
      [['allReduce', [x.subarray(0, 4)], { out: x.subarray(1, 5) }], /may overlap only/],
      [['allGather', [x]], /out must be a CUDAArray/],
      [['allGather', [x, floats(8)]], /out.length must be 16/],
      [['allGather', [x.subarray(0, 4), x]], /may overlap only/],
      [['reduceScatter', [floats(7), floats(3)]], /a multiple of 2/],
      [['reduceScatter', [x, x.subarray(0, 4)]], /may overlap only/],
      [['broadcast', [x], { root: 2 }], /root must be an integer from 0 to 1/],
      [['send', [x]], /peer must be a number/],
    ]) {
      assert.throws(() => plan(...call), expected);
    }
  });

  it('are counted in elements if they are reduced, and else in bytes', () => {
    const x = floats(8);
    const counts = [
      plan('reduceScatter', [x, x.subarray(4)]),
      plan('allGather', [x.subarray(4), x]),
    ];
    assert.deepEqual(
      counts.map((operation) => rowOf(operation)[4]),
      [4, 16],
    );
  });

  itWithTwoDevices('have to be on its device', () => {
    assert.throws(() => plan('send', [new cuda.Float32Buffer(1, { device: 1 }), 0]), /on device 1/);
  });
});
