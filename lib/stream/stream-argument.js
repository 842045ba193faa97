'use strict';

// Reads the optional stream that a method takes.

const { capturing } = require('../device/capturing');
const { Resource } = require('../native/lifetime');
const { isObject, typeError } = require('../util/check');

/** @typedef {{ lifetime: import('../native/lifetime').Lifetime, device: number }} StreamState */

/** @type {(stream: unknown) => StreamState} */
let stateOfStream;

/** The base of CUDAStream. It is apart so that what CUDAStream uses can take a stream too. */
class StreamHolder extends Resource {
  #state;

  /** @param {StreamState} state */
  constructor(state) {
    super(state.lifetime);
    this.#state = state;
  }

  static {
    stateOfStream = (stream) => {
      if (isObject(stream) && #state in stream) return stream.#state;
      throw typeError('stream', 'a CUDAStream', stream);
    };
  }
}

/**
 * @param {unknown} stream
 * @param {number | undefined} device
 */
function checkState(stream, device) {
  const state = stateOfStream(stream);
  if (device !== undefined && device !== state.device) {
    throw new TypeError(`stream must be on device ${device}, but is on device ${state.device}`);
  }
  state.lifetime.liveId('stream');
  return state;
}

/**
 * Reads an optional stream, for work that a graph cannot hold.
 * @param {unknown} stream
 * @param {number} [device] the device that it has to be on
 * @returns {number | undefined} the addon's id
 */
function checkStream(stream, device) {
  if (stream === undefined) return undefined;
  if (stream === capturing.current?.stream) {
    throw new TypeError(
      'This stream is capturing, and a graph holds only launches, copies and fills',
    );
  }
  return checkState(stream, device).lifetime.id;
}

/**
 * Reads an optional stream, for work that a capture takes.
 * @param {unknown} stream
 * @param {number} [device] the device that it has to be on
 * @returns {number} the addon's id, or 0 for the default stream
 */
function checkQueue(stream, device) {
  const capture = capturing.current;
  const chosen = stream === undefined ? capture?.stream : stream;
  if (chosen === undefined) return 0;
  const { id } = checkState(chosen, device).lifetime;
  return capture && chosen === capture.stream ? capture.recorderId : id;
}

exports.StreamHolder = StreamHolder;
exports.checkQueue = checkQueue;
exports.checkStream = checkStream;
exports.stateOfStream = stateOfStream;
