'use strict';

const { Capture, capturing } = require('../device/capturing');
const { disposingOnError } = require('../memory/storage');
const { addon } = require('../native/addon');
const { ADOPT, Lifetime, Resource } = require('../native/lifetime');
const { checkFunction, checkSynchronous } = require('../util/check');
const { checkStream } = require('./stream-argument');

/** @import { Claim, Storage } from '../memory/storage' */
/** @typedef {Claim & { storage: Storage }} Range */
/** @typedef {{ lifetime: Lifetime, device: number }} GraphState */

class CUDAGraph extends Resource {
  #state;

  /**
   * @param {unknown} token
   * @param {GraphState} state its lifetime holds the ranges that it touches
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
    for (const { storage, start, end, writes } of /** @type {Range[]} */ (lifetime.held)) {
      storage.touch(start, end, writes);
    }
    addon().graphLaunch(id, streamId);
  }
}

/**
 * @param {{ device: number, priority: number }} stream
 * @param {() => unknown} fn
 */
function capture(stream, fn) {
  checkFunction(fn);
  capturing.refuse('capture()');
  const state = { lifetime: new Lifetime(), device: stream.device };
  const { id, stream: recorderId } = addon().graphBegin(state, state.device, stream.priority);
  state.lifetime.id = id;

  const { ranges } = (capturing.current = new Capture(stream, recorderId));
  disposingOnError(state, () => {
    try {
      checkSynchronous('capture', fn());
    } finally {
      capturing.current = undefined;
      addon().release(recorderId);
    }
    addon().graphEnd(id);
  });
  state.lifetime.held = [...ranges].flatMap(([storage, claims]) =>
    Array.from(claims.values(), (claim) => ({ ...claim, storage })),
  );
  return new CUDAGraph(ADOPT, state);
}

exports.CUDAGraph = CUDAGraph;
exports.capture = capture;
