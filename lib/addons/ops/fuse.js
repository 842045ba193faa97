'use strict';

// Turns a function of tensors into one plan for each signature of its arguments.

const { isGeneratorObject } = require('node:util').types;
const { capturing, check, pacing, unscoped } = require('../../internal');
const { PlanCache } = require('./planning/plan-cache');
const { Planner } = require('./planning/planner');
const { Region } = require('./planning/region');
const { Signature } = require('./planning/signature');
const { READ_REFUSAL, regionOf, tracedTensor, tracing } = require('./planning/traced');
const { isBranch, mapTree } = require('./planning/tree');
const { isOperand } = require('./tensor');

const { checkFunction, checkSynchronous, disposedError, isObject, typeError } = check;

/** @import { Paced } from '../../internal' */
/** @import { Trace } from './planning/trace' */

const MAX_SIGNATURES = 64;
const VALUES = 'tensors and plain values, in arrays, Maps and plain objects';
/** The key of a method, for add-ons, that makes a call only if there is nothing to trace or compile. */
const CALL_IF_PLANNED = Symbol('callIfPlanned');

/** @param {unknown[]} args */
function sign(args) {
  const signature = new Signature();
  for (const arg of args) signature.add(arg);
  if (signature.opaque) throw typeError("A fused function's arguments", VALUES, signature.opaque);
  if (signature.streams.length > 1)
    throw new TypeError('A fused function runs on one stream, but was given several');
  return signature;
}

/** @type {(fn: Function, args: unknown[]) => Paced<unknown>} a call of a function, or of a generator */
function* calling(fn, args) {
  const result = fn(...args);
  if (!isGeneratorObject(result)) return result;
  for (;;) {
    const step = checkSynchronous('fuse', result.next());
    if (step.done) return step.value;
    yield;
  }
}

/**
 * Calls `fn` on stand-ins for its tensors.
 * @param {Function} fn
 * @param {Trace} trace
 * @param {unknown[]} args with a Region for each tensor
 * @returns {Paced<unknown>}
 */
function* traceCall(fn, trace, args) {
  /** @type {Map<Region, unknown>} */
  const standIns = new Map(trace.inputs.map((region) => [region, tracedTensor(trace, region)]));
  const given = mapTree(args, (leaf) => (leaf instanceof Region ? standIns.get(leaf) : leaf));
  const work = calling(fn, given);
  const advance = () => capturing.forbidding(READ_REFUSAL, () => unscoped(() => work.next()));
  let step;
  while (!(step = tracing.during(trace, advance)).done) yield;
  const result = checkSynchronous('fuse', step.value);
  return tracing.during(trace, () =>
    mapTree(result, (leaf) => {
      if (isOperand(leaf)) return regionOf(trace, leaf);
      if (isObject(leaf) && !isBranch(leaf))
        throw typeError("A fused function's result", VALUES, leaf);
      return leaf;
    }),
  );
}

/** @param {unknown} given */
function fuse(given) {
  checkFunction(given);
  const fn = /** @type {Function} */ (given);
  const cache = new PlanCache(MAX_SIGNATURES);
  const planner = new Planner(cache, sign, (trace, args) => traceCall(fn, trace, args), true);
  function live() {
    if (cache.isClosed) throw disposedError('The fused function has been disposed');
    return planner;
  }

  /** @param {unknown[]} args */
  const fused = (...args) =>
    live() && tracing.current ? pacing.atOnce(calling(fn, args)) : planner.call(args);
  const dispose = () => cache.close();
  Object.defineProperty(fused, 'disposed', { get: () => cache.isClosed });
  return Object.assign(fused, {
    /** @param {unknown[]} args */
    prepare: async (...args) => live().prepare(args),
    /** @param {unknown[]} args */
    explain: (...args) => live().explain(args),
    /** @type {(args: unknown, options?: unknown) => Promise<Uint8Array>} */
    build: async (args, options) => require('./building/build').build(live(), args, options),
    dispose,
    [Symbol.dispose]: dispose,
    /** @param {unknown[]} args */
    [CALL_IF_PLANNED]: (args) => live().call(args, false),
  });
}

exports.CALL_IF_PLANNED = CALL_IF_PLANNED;
exports.fuse = fuse;
