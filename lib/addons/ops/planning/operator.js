'use strict';

// Makes a public function of an operator's definition. It handles what they all share: the options
// `out`, `accumulate` and `stream`, the cache of plans, and being called inside `fuse`.

const { check, checkDevice, checkQueue } = require('../../../internal');
const { isOperand } = require('../tensor');
const { Call } = require('./call');
const { Varying } = require('./expression');
const { PlanCache } = require('./plan-cache');
const { Planner } = require('./planner');
const { Region } = require('./region');
const { Signature } = require('./signature');
const { regionOf, tracedTensor, tracing } = require('./traced');
const { isRecord, mapTree } = require('./tree');

const { checkBoolean, checkOptions, typeError } = check;

/** @import { Trace } from './trace' */
/**
 * @typedef {object} Definition
 * @property {number} arity how many arguments come before the options
 * @property {string[]} [options] beside `out` and `stream`
 * @property {(number | string)[]} [varying] the positions and the options at which a number comes as a
 *   Varying, so that a new value needs no new plan
 * @property {(call: Call, ...args: any[]) => Region | Record<string, Region>} build gets a Region for
 *   each tensor, and gives new ones
 */
/** @typedef {(...args: unknown[]) => any} Operator */

const MAX_PLANS = 2048;

const cache = new PlanCache(MAX_PLANS);
/** @type {Map<Operator, Planner>} */
const planners = new Map();

/**
 * The first tensor decides.
 * @param {unknown[]} positional
 * @param {Readonly<Record<string, any>>} options
 */
function deviceFor(positional, { device, out, stream }) {
  for (const arg of positional) {
    const first = Array.isArray(arg) ? arg[0] : arg;
    if (first instanceof Region) return first.variable.device;
  }
  return checkDevice(device ?? (out instanceof Region ? out.variable.device : stream?.device));
}

/**
 * @param {Call} call
 * @param {Region | Record<string, Region>} made
 */
function deliver(call, made) {
  const { out } = call.options;
  const accumulate = checkBoolean('accumulate', call.options.accumulate ?? false);
  if (accumulate && out === undefined) throw new TypeError('accumulate needs an out to add to');
  /** @type {(given: unknown, value: Region) => Region} */
  function into(given, value) {
    if (given === undefined) return value;
    if (given instanceof Region) return call.write('out', given, value, accumulate);
    throw typeError('out', 'a Tensor or a CUDAArray', given);
  }
  if (made instanceof Region) return into(out, made);
  const given = checkOptions(out, Object.keys(made), 'out');
  return Object.fromEntries(
    Object.entries(made).map(([name, value]) => [name, into(given[name], value)]),
  );
}

/**
 * @param {Definition} definition
 * @returns {Operator}
 */
function operator({ arity, options = [], varying = [], build }) {
  const known = ['out', 'stream', ...options];
  const id = planners.size;
  const isVarying = Array.from({ length: arity }, (_, i) => varying.includes(i));
  const varyingOptions = varying.filter((each) => typeof each === 'string');

  /** @param {unknown[]} args */
  function sign(args) {
    const signature = new Signature();
    signature.key.addWhole(id);
    for (let i = 0; i < arity; i++) {
      if (isVarying[i]) signature.addVarying(args[i]);
      else signature.add(args[i]);
    }
    let given = args[arity];
    if (varyingOptions.length > 0 && isRecord(given)) {
      const all = given;
      for (const name of varyingOptions) signature.addVarying(all[name]);
      given = Object.create(all, Object.fromEntries(varyingOptions.map((name) => [name, {}])));
    }
    if (given !== undefined) signature.add(given);
    return signature;
  }

  /** @type {(trace: Trace, args: unknown[]) => Region | Record<string, Region>} */
  function record(trace, args) {
    const [positional, given] = [args.slice(0, arity), checkOptions(args[arity], known)];
    const device = deviceFor(positional, given);
    if (given.stream !== undefined) checkQueue(given.stream, device);
    trace.place(device, given.stream);
    const call = new Call(trace, given);
    const results = deliver(call, build(call, ...positional));
    call.finish();
    return results;
  }

  /** @type {typeof record} in the order in which `sign` met the numbers */
  function recordVarying(trace, args) {
    let count = 0;
    for (const key of varying) {
      const holder = /** @type {any} */ (typeof key === 'string' ? args[arity] : args);
      const value = Array.isArray(holder) || isRecord(holder) ? Object(holder)[key] : undefined;
      if (typeof value === 'number' || typeof value === 'bigint')
        holder[key] = new Varying(value, count++);
    }
    return record(trace, args);
  }

  /** @type {(trace: Trace, args: unknown[]) => unknown} */
  function callTraced(trace, args) {
    /** @type {Map<unknown, unknown>} */
    const operands = new Map();
    const given = mapTree(args.slice(0, arity + 1), (leaf) => {
      if (!isOperand(leaf)) return leaf;
      const region = regionOf(trace, leaf);
      operands.set(region, leaf);
      return region;
    });
    return mapTree(
      record(trace, given),
      (region) => operands.get(region) ?? tracedTensor(trace, /** @type {Region} */ (region)),
    );
  }

  const planner = new Planner(cache, sign, recordVarying, false);
  /** @type {Operator} */
  const run = (...args) => {
    if (args.length > arity + 1) args.length = arity + 1;
    return tracing.current ? callTraced(tracing.current, args) : planner.call(args);
  };
  planners.set(run, planner);
  return run;
}

/** @param {Operator} made */
const plannerOf = (made) => /** @type {Planner} */ (planners.get(made));

exports.operator = operator;
exports.plannerOf = plannerOf;
