'use strict';

const { Capture, capturing } = require('../device/capturing');
const { disposingOnError } = require('../memory/storage');
const { addon } = require('../native/addon');
const { ADOPT, Lifetime, Resource } = require('../native/lifetime');
const { checkFunction, checkSynchronous } = require('../util/check');
const { ReplayRecord } = require('./replay-record');
const { checkStream } = require('./stream-argument');

/** @import { Claim, Storage } from '../memory/storage' */
/** @typedef {{ ranges: (Claim & { storage: Storage })[], record: ReplayRecord }} Contents */
/** @typedef {{ lifetime: Lifetime, device: number }} GraphState */

class CUDAGraph extends Resource {
  #state;

  /**
   * @param {unknown} token
   * @param {GraphState} state its lifetime holds its Contents
   */
  constructor(token, state) {
    if (token !== ADOPT) throw new TypeError('A CUDAGraph comes from stream.capture()');
    super(state.lifetime);
    this.#state = state;
  }

  get device() {
    return this.#state.device;
  }

  /** @param {unknown} [stream] */
  launch(stream) {
    capturing.refuse('graph.launch()');
    const { lifetime, device } = this.#state;
    const id = lifetime.liveId('graph');
    const streamId = checkStream(stream, device);
    const { ranges, record } = /** @type {Contents} */ (lifetime.held);
    for (const { storage, start, end, writes } of ranges) storage.touch(start, end, writes);
    addon().graphLaunch(id, streamId);
    record.add(device, streamId);
  }
}

/**
 * @param {{ device: number, priority: number }} stream
 * @param {() => unknown} fn
 */
function captureGraph(stream, fn) {
  checkFunction(fn);
  capturing.refuse('capture()');
  const state = { lifetime: new Lifetime(), device: stream.device };
  const { id, stream: recorderId } = addon().graphBegin(state, state.device, stream.priority);
  state.lifetime.id = id;

  const capture = (capturing.current = new Capture(stream, recorderId));
  state.lifetime.onEnd = () => capture.report?.lifetime.end();
  disposingOnError(state, () => {
    try {
      checkSynchronous('capture', fn());
    } finally {
      capturing.current = undefined;
      addon().release(recorderId);
    }
    addon().graphEnd(id);
  });
  const ranges = [...capture.ranges].flatMap(([storage, claims]) =>
    Array.from(claims.values(), (claim) => ({ ...claim, storage })),
  );
  state.lifetime.held = { ranges, record: new ReplayRecord(capture) };
  return new CUDAGraph(ADOPT, state);
}

exports.CUDAGraph = CUDAGraph;
exports.captureGraph = captureGraph;
