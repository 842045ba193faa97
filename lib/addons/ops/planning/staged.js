'use strict';

// Functions whose result's size depends on the data. Each is written once, as a generator that yields
// the operators to run and the tensors to read, and from that gets a blocking form and a promised one.

const { capturing, check, checkStream, viewOf } = require('../../../internal');
const { Tensor, isOperand } = require('../tensor');
const { plannerOf } = require('./operator');
const { tracing } = require('./traced');
const { mapTree } = require('./tree');

const { checkOptions, checkSignal } = check;

/** @import { Operator } from './operator' */
/**
 * A call, to whose options the stream is added, or a tensor whose values are wanted.
 * @typedef {{ run: Operator, args: unknown[], options?: object } | { read: Tensor }} Stage
 */
/** @typedef {Generator<Stage, any, any>} Stages */
/** @typedef {(args: any[], options: Readonly<Record<string, unknown>>) => Stages} Definition */

/** @param {unknown} tree */
function tensorsIn(tree) {
  /** @type {Set<any>} */
  const found = new Set();
  mapTree(tree, (leaf) => isOperand(leaf) && found.add(leaf));
  return found;
}

/** @type {(made: unknown[], result: unknown) => void} */
function disposeAllBut(made, result) {
  const kept = tensorsIn(result);
  for (const tensor of tensorsIn(made)) if (!kept.has(tensor)) tensor.dispose();
}

/**
 * @param {string} name
 * @param {number} arity
 * @param {string[]} known its options, beside `stream`
 * @param {Definition} define
 */
function staged(name, arity, known, define) {
  function refuseIfRecording() {
    if (!tracing.current && !capturing.current) return;
    const place = tracing.current ? 'fuse()' : 'a capture';
    throw new TypeError(
      `The size of ${name}()'s result depends on the data, so it cannot be inside ${place}`,
    );
  }

  /** @param {unknown[]} args */
  function blocking(...args) {
    const options = checkOptions(args[arity], [...known, 'stream']);
    const stages = define(args, options);
    const made = [];
    let step;
    try {
      for (step = stages.next(); !step.done; step = stages.next(made.at(-1))) {
        const stage = step.value;
        if ('read' in stage) refuseIfRecording();
        made.push(
          'read' in stage
            ? stage.read.toArray()
            : stage.run(...stage.args, { ...stage.options, stream: options.stream }),
        );
      }
      return step.value;
    } finally {
      disposeAllBut(made, step?.done && step.value);
    }
  }

  /** @param {unknown[]} given */
  async function promised(...given) {
    refuseIfRecording();
    const options = checkOptions(given[arity], [...known, 'stream', 'signal']);
    const [{ stream }, signal] = [options, checkSignal(options.signal)];
    checkStream(stream);
    // Later stages have to see what the first did, whatever the caller does meanwhile.
    const [args, own] = mapTree([given.slice(0, arity), options], (leaf) => leaf);
    const views = [...tensorsIn([args, own])].map((each) =>
      viewOf(each instanceof Tensor ? each.array : each),
    );
    for (const view of views) view.access(false);
    const claims = views.map((view) => view.claim(false, `${name}Async()`));
    const stages = define(args, own);
    const made = [];
    let step;
    try {
      for (step = stages.next(); !step.done; step = stages.next(made.at(-1))) {
        const stage = step.value;
        if ('read' in stage) {
          made.push(await stage.read.toArrayAsync({ stream, signal }));
          continue;
        }
        const all = [...stage.args, { ...stage.options, stream }];
        await plannerOf(stage.run).prepare(all, signal);
        signal?.throwIfAborted();
        made.push(stage.run(...all));
      }
      return step.value;
    } finally {
      for (const end of claims) end();
      disposeAllBut(made, step?.done && step.value);
    }
  }

  return { blocking, promised };
}

exports.staged = staged;
