'use strict';

// What cuBLASLt and cuDNN have in common: a handle and cached plans for each device, and work that
// the core has to be told of.

const { DTYPES, addon, capturing, libraryOf, viewOf } = require('../../internal');
const { typeOf } = require('./tensor');

/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */
/** @typedef {Record<string, any>} Api a library's functions and constants */
/**
 * @typedef {object} Plan
 * @property {number} workspaceBytes
 * @property {() => void} destroy
 * @property {(addresses: number[], workspace: number, stream: number) => void} run
 */

const MAX_PLANS = 512;
/** No kernel of either library asks for more. */
const FULL_ALIGNMENT = 256;

/** @param {Tensor} tensor */
const addressOf = (tensor) => tensor.array.address + tensor.offset * typeOf(tensor).bytes;

/** @type {(...offsets: number[]) => number} the greatest power of two that divides them all */
function alignmentOf(...offsets) {
  let alignment = FULL_ALIGNMENT;
  while (offsets.some((offset) => offset % alignment !== 0)) alignment /= 2;
  return alignment;
}

class Library {
  /** @type {{ handle: number, defaultStream: number, plans: Map<string, Plan | undefined>, captured: Set<Plan> }[]} */
  #devices = [];
  /** @type {Api | undefined} */
  #api;

  /**
   * @param {'cublasLt' | 'cudnn'} name
   */
  constructor(name) {
    this.name = name;
  }

  /** @returns {Api} */
  get api() {
    return (this.#api ??= libraryOf(this.name).members);
  }

  /** @param {number} device */
  #stateOf(device) {
    const known = this.#devices[device];
    if (known && addon().isLive(known.defaultStream)) return known;
    // After a reset, the old handle and plans are not safe even to destroy.
    if (known) addon().release(known.defaultStream);
    const handle = this.api[`${this.name}Create`]();
    const defaultStream = addon().streamDefault(device);
    return (this.#devices[device] = {
      handle,
      defaultStream,
      plans: new Map(),
      captured: new Set(),
    });
  }

  /**
   * Queues the plan for a problem.
   * @template Problem
   * @param {Call} call
   * @param {Problem} problem all that the plan depends on, as JSON
   * @param {(api: Api, handle: number, problem: Problem) => Plan | undefined} makePlan
   * @param {Tensor[]} tensors of which the first is written
   * @returns {boolean} false if the library has no plan for it
   */
  run(call, problem, makePlan, tensors) {
    const views = tensors.map(({ array }) => viewOf(array));
    for (const view of views) view.checkReachable(call.device);
    const memories = views.map((view, i) => view.access(i === 0));
    addon().devicePush(call.device);
    try {
      const { handle, defaultStream, plans, captured } = this.#stateOf(call.device);
      const key = JSON.stringify(problem);
      const plan = plans.has(key) ? plans.get(key) : makePlan(this.api, handle, problem);
      // A Map keeps its order, so the first is the least recently used.
      plans.delete(key);
      plans.set(key, plan);
      if (plans.size > MAX_PLANS) {
        const [[oldestKey, oldest]] = plans;
        plans.delete(oldestKey);
        if (oldest && !captured.has(oldest)) oldest.destroy();
      }
      if (!plan) return false;
      // A plan may own the code that a graph launches.
      if (capturing.current) captured.add(plan);

      const workspace =
        plan.workspaceBytes > 0
          ? call.allocate([plan.workspaceBytes + FULL_ALIGNMENT], DTYPES.uint8)
          : undefined;
      const start = workspace
        ? Math.ceil(addressOf(workspace) / FULL_ALIGNMENT) * FULL_ALIGNMENT
        : 0;
      if (workspace) memories.push(viewOf(workspace.array).access(true));
      const stream = call.streamId || defaultStream;
      try {
        plan.run(tensors.map(addressOf), start, addon().streamHandle(stream));
      } finally {
        for (const memory of memories) addon().memoryUse(memory, stream);
      }
      views[0].recordComputedFrom(views.slice(1), call.streamId);
      return true;
    } finally {
      addon().devicePop();
    }
  }
}

exports.Library = Library;
exports.addressOf = addressOf;
exports.alignmentOf = alignmentOf;
