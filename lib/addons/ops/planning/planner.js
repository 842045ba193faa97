'use strict';

// Runs a function of tensors by a plan, which it makes the first time that it sees a signature.

const { isGeneratorObject } = require('node:util').types;
const { addon, checkDevice, pacing } = require('../../../internal');
const { trimRoutines } = require('../libraries/library');
const { fuseNodes } = require('./fusion');
const { Plan } = require('./plan');
const { Program } = require('./program');
const { Region } = require('./region');
const { Trace } = require('./trace');
const { mapTree } = require('./tree');

const { atOnce, inTurns } = pacing;

/** @import { Paced } from '../../../internal' */
/** @import { PlanCache } from './plan-cache' */
/** @import { Signature } from './signature' */
/**
 * A call that has been traced and fused, but not yet given kernels.
 * @typedef {{ signature: Signature, trace: Trace, results: unknown }} Draft
 */

/**
 * @param {Draft} draft
 * @param {boolean} [mayWait] whether the libraries should plan their calls on another thread
 * @returns {Paced<Program>}
 */
function* lowering({ trace }, mayWait = false) {
  trimRoutines();
  const program = new Program(trace.device);
  for (const node of trace.nodes) {
    for (let wait = program.add(node, mayWait); wait;) wait = program.add(node, yield wait);
    yield;
  }
  program.placeVariables(trace);
  return program;
}

/** @param {Draft} draft */
const lower = (draft) => atOnce(lowering(draft));

/**
 * Whether none of its routines has been dropped since it was lowered.
 * @param {Program} program
 */
const isIntact = ({ steps }) =>
  steps.every(({ target }) => typeof target !== 'number' || addon().isLive(target));

class Planner {
  #cache;
  #describe;
  #record;
  #replays;

  /**
   * @param {PlanCache} cache
   * @param {(args: unknown[]) => Signature} sign
   * @param {(trace: Trace, args: unknown[]) => unknown} record gets and gives a Region for each tensor.
   *   It may be paced
   * @param {boolean} replays whether to launch the steps as a graph, where that is possible
   */
  constructor(cache, sign, record, replays) {
    this.#cache = cache;
    this.#describe = sign;
    this.#record = record;
    this.#replays = replays;
  }

  /** @param {unknown[]} args */
  #sign(args) {
    const signature = this.#describe(args);
    // With no tensor to decide, the work may go to the current device.
    if (signature.views.length === 0) signature.key.addWhole(checkDevice(undefined));
    return signature;
  }

  /**
   * Which arrays overlap is part of a signature too, but only a plan knows which ones matter.
   * @param {Signature} signature
   */
  #find({ key, views, opaque }) {
    const plan = opaque === undefined ? this.#cache.get(key) : undefined;
    if (!plan) return undefined;
    const overlaps = plan.overlapsAmong(views);
    return overlaps === plan.overlaps ? plan : this.#cache.get(key.followedBy(overlaps));
  }

  /**
   * @param {unknown[]} given
   * @returns {Paced<Draft>}
   */
  *drafting(given) {
    // A getter could give the trace something other than what the key says.
    const args = mapTree(given, (leaf) => leaf);
    const signature = this.#sign(args);
    const trace = new Trace(signature.operands, signature.states, signature.streams[0]);
    const regions = mapTree(args, (leaf) => trace.inputs[signature.indexOf(leaf)] ?? leaf);
    const made = this.#record(trace, regions);
    const results = mapTree(
      isGeneratorObject(made) ? yield* /** @type {Paced<unknown>} */ (made) : made,
      (leaf) => {
        if (leaf instanceof Region) trace.keep(leaf);
        return leaf;
      },
    );
    trace.nodes = yield* fuseNodes(trace.nodes);
    return { signature, trace, results };
  }

  /** @type {(draft: Draft, program: Program) => Plan} */
  #finish(draft, program) {
    const plan = new Plan(draft, program, this.#replays);
    const { key, opaque } = draft.signature;
    if (opaque !== undefined) return plan;
    const first = this.#cache.get(key);
    const isVariant = first && first.overlaps !== plan.overlaps;
    this.#cache.set(isVariant ? key.followedBy(plan.overlaps) : key, plan);
    return plan;
  }

  /**
   * @param {unknown[]} args
   * @param {boolean} [mayPlan] if not, a call that has no plan yet does nothing, and gives undefined
   */
  call(args, mayPlan = true) {
    const signature = this.#sign(args);
    const known = this.#find(signature);
    try {
      if (known) return known.run(signature);
    } catch (error) {
      // A reset has ended it. Asking about that before each run would cost a call into C.
      if (!known?.isOver) throw error;
    }
    if (!mayPlan) return undefined;
    const draft = atOnce(this.drafting(args));
    const plan = this.#finish(draft, lower(draft));
    try {
      return plan.run(draft.signature);
    } finally {
      if (draft.signature.opaque !== undefined) plan.dispose();
    }
  }

  /**
   * Whether a call would have nothing to compile.
   * @param {unknown[]} args
   */
  isReady(args) {
    if (this.#find(this.#sign(args))?.isOver === false) return true;
    const { kernels, device } = lower(atOnce(this.drafting(args)));
    return kernels.every((kernel) => kernel.isLoadedOn(device));
  }

  /**
   * @param {unknown[]} args
   * @param {AbortSignal} [signal]
   */
  async prepare(args, signal) {
    if (this.#find(this.#sign(args))?.isOver === false) return;
    await inTurns(this.#preparing(args, signal), signal);
  }

  /** @type {(args: unknown[], signal?: AbortSignal) => Paced<void>} */
  *#preparing(args, signal) {
    const draft = yield* this.drafting(args);
    const program = yield* lowering(draft, true);
    const compilations = [];
    for (const kernel of program.kernels) {
      const compiled = kernel.prepare(program.device, signal);
      // It may fail before it is awaited.
      compiled.catch(() => {});
      compilations.push(compiled);
      yield;
    }
    yield Promise.all(compilations);
    if (!this.#cache.isClosed) this.#finish(draft, isIntact(program) ? program : lower(draft));
  }

  /** @param {unknown[]} args */
  explain(args) {
    const { descriptions, temporaries } = lower(atOnce(this.drafting(args)));
    return {
      steps: descriptions,
      temporaryBytes: temporaries.reduce((sum, bytes) => sum + bytes, 0),
    };
  }
}

exports.Planner = Planner;
