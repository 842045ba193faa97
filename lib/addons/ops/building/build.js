'use strict';

// Turns a fused function, for one signature, into bytes that run with no compiler.

const { Uint8Buffer } = require('../../..');
const { check, pacing, unscoped } = require('../../../internal');
const { Region } = require('../planning/region');
const { mapTree } = require('../planning/tree');
const { describeArguments } = require('./arguments');
const { encodeFunction } = require('./format');
const { Recorder } = require('./recorder');

const { checkEntries, checkInteger, checkOptions, checkSignal, checkString, typeError } = check;

/** @import { Draft, Planner } from '../planning/planner' */
/** @import { Variable } from '../planning/region' */
/** @import { StoredVariable } from './format' */

const MAX_LEVEL = 2;

/** @type {(region: Region) => { dtype: string, shape: readonly number[] }} */
const describeTensor = ({ type, shape }) => ({ dtype: type.name, shape });

/** @type {(draft: Draft) => Region[]} the tensors of the result */
function checkResults({ trace, results }) {
  /** @type {Region[]} */
  const regions = [];
  if (trace.nodes.some(({ outputs }) => outputs.some(({ variable }) => variable.view)))
    throw new TypeError(
      'A function that writes to its arguments, or to other tensors, cannot be built',
    );
  /** @param {unknown} value */
  function visit(value) {
    if (value instanceof Region && value.variable.isResult) regions.push(value);
    else if (Array.isArray(value) || check.isPlainObject(value))
      Object.values(value).forEach(visit);
    else
      throw typeError(
        "A built function's result",
        'new tensors, in arrays and plain objects',
        value,
      );
  }
  visit(results);
  return regions;
}

/**
 * @param {Planner} planner
 * @param {unknown} given
 * @param {unknown} options
 */
async function build(planner, given, options) {
  if (!Array.isArray(given)) throw typeError('args', "an array of the function's arguments", given);
  const own = checkOptions(options, ['compatibility', 'metadata', 'signal']);
  const compatibility = checkInteger('compatibility', own.compatibility ?? 0, 0, MAX_LEVEL);
  const signal = checkSignal(own.signal);
  const metadata = Object.fromEntries(
    checkEntries('metadata', own.metadata ?? {}).map(([key, text]) => [
      key,
      checkString(`metadata.${key}`, text),
    ]),
  );
  const args = mapTree(given, (leaf) => leaf);
  const draft = await pacing.inTurns(planner.drafting(args), signal);
  const { trace } = draft;
  const { signature, regions } = describeArguments(
    args,
    (leaf) => trace.inputs[draft.signature.indexOf(leaf)],
  );
  if (regions.length > trace.inputs.length)
    throw new TypeError('To build a function, each of its tensors must be a different one');
  const outputs = checkResults(draft).map(describeTensor);

  const recorder = new Recorder(trace, compatibility);
  const result = recorder.encode(draft.results);
  const { kernels, nodes, device } = recorder;
  const weights = trace.bound
    .slice(regions.length)
    .filter(({ variable }) => recorder.variables.has(variable));
  /** @type {(variable: Variable, index: number) => StoredVariable} */
  function describeVariable(variable, index) {
    const [{ type, length, isResult }, at] = [
      variable,
      weights.findIndex((each) => each.variable === variable),
    ];
    if (at >= 0) return { role: 'weight', dtype: type.name, length, part: kernels.length + at };
    const role = index < regions.length ? 'argument' : isResult ? 'result' : 'temporary';
    return { role, dtype: type.name, length };
  }

  const modules = await Promise.all(
    kernels.map((each) => each.build(device, compatibility, signal)),
  );
  const description = {
    metadata,
    signature,
    inputs: regions.map(describeTensor),
    outputs,
    variables: [...recorder.variables.keys()].map(describeVariable),
    kernels: kernels.map(({ name, recipe }) => ({
      name,
      checks: recipe.checks?.map((/** @type {Function} */ explain) => explain('{0}', '{1}')),
    })),
    nodes,
    result,
  };
  /** @param {Buffer[]} parts */
  async function fill(parts) {
    modules.forEach((module, i) => parts[i].set(module));
    for (const [i, { array }] of weights.entries()) {
      const { buffer, byteOffset, byteLength } = /** @type {any} */ (array);
      const bytes = unscoped(() => new Uint8Buffer(buffer, byteOffset, byteLength));
      await bytes.copyIntoAsync(parts[modules.length + i], { signal });
    }
  }
  const lengths = [...modules, ...weights.map(({ view }) => view)].map((each) => each.byteLength);
  return encodeFunction(description, lengths, fill, signal);
}

exports.build = build;
