'use strict';

// The promise forms of View's copies.

const { Order, Step } = require('../native/abi');
const { addon } = require('../native/addon');
const { settle } = require('../native/wait');
const { inNextTurn, now, sleep } = require('../util/clock');
const { View } = require('./view');

/** @import { HostArray } from '../util/dtype' */
/** @typedef {{ streamId?: number, signal?: AbortSignal, isFresh?: boolean }} Settings `isFresh` if no user has seen the host array */

const TURN_MILLISECONDS = 1;
/** Below this, a thread of its own would save less than it costs. */
const UNATTENDED_FROM_BYTES = 2 ** 24;
const ELEMENTS_PER_CONVERSION = 2 ** 15;

/** @type {(() => void)[]} */
const slices = [];

function runSlices() {
  const deadline = now() + TURN_MILLISECONDS;
  let count = 0;
  do slices[count++]();
  while (count < slices.length && now() < deadline);
  slices.splice(0, count);
  if (slices.length > 0) inNextTurn(runSlices);
}

/**
 * Runs a short piece of work in a later turn of the event loop. All copies share one queue, so that
 * a hundred at once delay the loop no more than one does.
 * @template T
 * @param {AbortSignal | undefined} signal
 * @param {() => T} slice
 * @returns {Promise<T>}
 */
function inTurn(signal, slice) {
  return new Promise((resolve, reject) => {
    if (slices.length === 0) inNextTurn(runSlices);
    slices.push(() => {
      try {
        signal?.throwIfAborted();
        resolve(slice());
      } catch (error) {
        reject(error);
      }
    });
  });
}

/**
 * @param {number} length
 * @param {AbortSignal | undefined} signal
 * @param {(begin: number, end: number) => void} convert
 */
async function convertInTurns(length, signal, convert) {
  for (let begin = 0; begin < length; begin += ELEMENTS_PER_CONVERSION) {
    await inTurn(signal, () => convert(begin, Math.min(begin + ELEMENTS_PER_CONVERSION, length)));
  }
}

/** One promised copy. All that it needs is taken before its first await, and let go in `end`. */
class Copy {
  /** @type {(() => void)[]} */
  #cleanups = [];

  /** @param {Settings} settings */
  constructor({ streamId, signal, isFresh = false }) {
    this.isFresh = isFresh;
    this.streamId = streamId;
    this.signal = signal;
  }

  /** @param {number} id */
  hold(id) {
    this.#cleanups.push(() => addon().release(id));
    return id;
  }

  /**
   * @param {View} view
   * @param {boolean} writes
   */
  claim(view, writes) {
    this.#cleanups.push(view.claim(writes, 'an async copy'));
  }

  /**
   * Holds the view's memory and notes the work that comes first.
   * @param {View} view
   * @param {boolean} isUpload
   * @returns {(stored: HostArray) => Promise<void>} moves the bytes
   */
  prepare(view, isUpload) {
    const memory = view.access(isUpload);
    const id = this.hold(addon().transferBegin(isUpload, view.byteLength, memory, view.byteOffset));
    const earlierWork = this.hold(addon().waitForMemory(memory, this.streamId));
    const origins = isUpload ? [] : view.origins();
    return async (stored) => {
      const { signal } = this;
      // A failure is thrown in a later turn, so that it reaches every reader that began in this one.
      if (origins.length > 0 || !addon().waitPoll(earlierWork)) await settle(earlierWork, signal);
      view.throwIfFailed(origins);
      // A GL view can be unmapped at any turn.
      if (
        this.isFresh &&
        view.byteLength >= UNATTENDED_FROM_BYTES &&
        view.storage.kind !== 'mapped'
      )
        await settle(addon().transferUnattended(id, stored), signal);
      for (;;) {
        const step = await inTurn(signal, () => addon().transferStep(id, stored));
        if (step === Step.DONE) return;
        if (step === Step.STALLED) await settle(addon().waitForTransfer(id), signal);
        if (step === Step.NO_STAGING) await sleep(TURN_MILLISECONDS);
      }
    };
  }

  /**
   * @param {View} view
   * @returns {(source: ArrayLike<any>) => Promise<void>}
   */
  prepareWrite(view) {
    const upload = this.prepare(view, true);
    return async (source) => {
      const direct = view.type.asStored(source);
      const stored = direct ?? view.allocateStored();
      if (!direct) {
        await convertInTurns(view.length, this.signal, (begin, end) =>
          view.type.encode(stored, source, 0, begin, end),
        );
      }
      await upload(stored);
      view.forgetOrigins(undefined);
    };
  }

  /**
   * @param {View} view
   * @returns {(target: HostArray | any[], start: number) => Promise<void>}
   */
  prepareRead(view) {
    const download = this.prepare(view, false);
    return async (target, start) => {
      const direct = view.type.asStored(target);
      const stored = direct?.subarray(start, start + view.length) ?? view.allocateStored();
      await download(stored);
      if (direct) return;
      await convertInTurns(view.length, this.signal, (begin, end) =>
        view.type.decode(stored, target, start, begin, end),
      );
    };
  }

  end() {
    this.#cleanups.forEach((cleanup) => cleanup());
  }
}

/**
 * @param {Copy} copy
 * @param {View} target
 * @param {View} source
 */
async function copyBetweenViews(copy, target, source) {
  const claimBoth = () => {
    copy.claim(target, true);
    copy.claim(source, false);
  };
  if (source.type === target.type) {
    target.copyBytes(source, Order.FOLLOWING, copy.streamId);
    claimBoth();
    await settle(addon().waitForMemory(target.liveId(), copy.streamId), copy.signal);
    return;
  }
  const values = source.allocateValues();
  const read = copy.prepareRead(source);
  const write = copy.prepareWrite(target);
  claimBoth();
  await read(values, 0);
  await write(values);
}

/**
 * @param {View} view
 * @param {View | ArrayLike<any>} source at least as long as the view
 * @param {Settings} settings
 */
async function writeAsync(view, source, settings) {
  view.type.checkContent(source instanceof View ? source.type : source);
  const copy = new Copy(settings);
  try {
    if (source instanceof View) {
      await copyBetweenViews(copy, view, source.part(0, view.length));
    } else {
      const write = copy.prepareWrite(view);
      copy.claim(view, true);
      await write(source);
    }
  } finally {
    copy.end();
  }
}

/**
 * @param {View} view
 * @param {HostArray | any[]} target
 * @param {number} start
 * @param {Settings} settings
 */
async function readAsync(view, target, start, settings) {
  view.type.checkContent(target);
  const copy = new Copy(settings);
  try {
    const read = copy.prepareRead(view);
    copy.claim(view, false);
    await read(target, start);
  } finally {
    copy.end();
  }
}

exports.readAsync = readAsync;
exports.writeAsync = writeAsync;
