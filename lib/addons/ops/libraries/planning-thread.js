'use strict';

// Loading cuBLASLt or cuDNN, and having it choose or compile a kernel, can take a second. What a library
// makes belongs to the process, so a Worker does that, and hands over the addresses.

const { once } = require('node:events');
const path = require('node:path');
const { pacing } = require('../../../internal');

/** @import { Handover, Operand } from './library' */

const turns = new pacing.Turns(1);
/**
 * It is kept, since the plans that it made may refer to its handles.
 * @type {import('node:worker_threads').Worker | undefined}
 */
let worker;

/** @param {Operand} operand */
const standInFor = (operand) =>
  typeof operand === 'object'
    ? { bytes: (operand.range[1] - operand.offset) * operand.type.bytes }
    : (operand ?? null);

/**
 * @param {string} kind
 * @param {number} device
 * @param {unknown} problem
 * @param {Operand[]} operands
 * @returns {Promise<Handover | undefined>} nothing for any failure, which the caller then meets on
 *   its own thread
 */
const planInWorker = (kind, device, problem, operands) =>
  turns.run(async () => {
    try {
      const { Worker } = require('node:worker_threads');
      worker ??= new Worker(path.join(__dirname, 'planning-worker.js'), { execArgv: [] });
      worker.ref();
      worker.postMessage({ kind, device, problem, operands: operands.map(standInFor) });
      const [description] = await once(worker, 'message');
      worker.unref();
      return description;
    } catch {
      return (worker = undefined);
    }
  });

exports.planInWorker = planInWorker;
