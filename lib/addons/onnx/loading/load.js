'use strict';

// Takes a graph from its file to the GPU.

const { pacing } = require('../../../internal');
const ops = require('../../ops');
const { namesReadBy } = require('../reading/graph');
const { Runner } = require('../running/runner');
const { rewrite } = require('./rewrite');
const { simplify } = require('./simplify');
const { Statics } = require('./statics');

/** @import { Graph, Port } from '../reading/graph' */
/** @import { Settings } from '../running/context' */
/** @import { Recipe } from '../running/stage' */
/** @import { Holdings } from '../transfers' */

/**
 * Made apart, so that it keeps nothing of the file.
 * @type {(outputs: Port[]) => Recipe['finish']}
 */
const finisherFor = (outputs) => (context, value, i) =>
  context.isHalved && outputs[i].type === 'float16' && value.dtype === 'float32'
    ? ops.cast(context.place(value), 'float16')
    : value;

/**
 * @param {Holdings} owner gets the weights and the runner
 * @param {Graph} given
 * @param {Omit<Settings, 'opset'>} options
 * @param {AbortSignal} [signal]
 */
async function loadGraph(owner, given, options, signal) {
  const settings = { ...options, opset: given.opset };
  const [statics, pause] = [new Statics(settings), () => pacing.pause(signal)];
  for (const [name, weight] of given.weights) {
    await pause();
    await statics.addWeight(name, weight);
  }
  const rewritten = rewrite(await simplify(given, statics, pause), statics, settings);
  const { nodes, results } = await simplify(rewritten, statics, pause);

  const weights = new Map();
  for (const name of new Set([...nodes.flatMap(namesReadBy), ...results])) {
    await pause();
    if (statics.has(name)) weights.set(name, await statics.valueOf(owner, name, signal));
  }
  const [inputs, outputs] = [given.inputs, given.outputs].map((ports) =>
    ports.map((port) =>
      settings.isHalved && port.type === 'float32' ? { ...port, type: 'float16' } : port,
    ),
  );
  const names = inputs.map((_, i) => `$${i}`);
  const halves = names.filter((_, i) => inputs[i].type === 'float16');
  const finish = finisherFor(outputs);
  return {
    inputs,
    outputs,
    runner: owner.add(
      new Runner({ settings, nodes, inputs: names, weights, results, halves, finish }),
    ),
  };
}

exports.loadGraph = loadGraph;
