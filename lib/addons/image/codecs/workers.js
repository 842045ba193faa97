'use strict';

// Runs the CPU's codecs in Workers, so that they hold up neither the event loop nor libuv's pool.

const { once } = require('node:events');
const path = require('node:path');
const { Worker } = require('node:worker_threads');
const { pacing } = require('../../../internal');
const { badImageError } = require('./headers');

/** @import { Result, Task } from './worker' */

/** A Worker keeps all the memory that its largest image took, so an idle one is ended. */
const IDLE_MILLISECONDS = 10_000;

/** More Workers would take memory, and CPUs from the program, for little gain. */
const turns = new pacing.Turns(8);
/** @type {Map<Worker, NodeJS.Timeout>} the idle ones, and the timers that end them */
const idle = new Map();

function takeWorker() {
  const [worker, timer] = [...idle].at(-1) ?? [];
  // The program's own options, such as a preloaded module or a debugger's port, are not meant for it.
  if (!worker) return new Worker(path.join(__dirname, 'worker.js'), { execArgv: [], env: {} });
  clearTimeout(timer);
  idle.delete(worker);
  worker.ref();
  return worker;
}

/** @param {Worker} worker */
function rest(worker) {
  const end = () => idle.delete(worker) && worker.terminate();
  idle.set(worker, setTimeout(end, IDLE_MILLISECONDS).unref());
  worker.unref();
}

/**
 * @param {Task} task
 * @param {Uint8Array} bytes whose buffer is handed over
 * @param {object} details
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
const runInWorker = (task, bytes, details, signal) =>
  turns.run(async () => {
    const worker = takeWorker();
    worker.postMessage({ task, bytes, details }, [/** @type {ArrayBuffer} */ (bytes.buffer)]);
    const [{ result, problem }] = await once(worker, 'message');
    rest(worker);
    if (result) return result;
    const verb = task.startsWith('decode') ? 'decoded' : 'encoded';
    throw badImageError(`cannot be ${verb}: ${problem}`);
  }, signal);

exports.runInWorker = runInWorker;
