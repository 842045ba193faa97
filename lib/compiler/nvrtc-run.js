'use strict';

// One run of NVRTC or of the driver's linker, blocking or on another thread.

const os = require('node:os');
const { addonWithoutDriver: addon } = require('../native/addon');
const { settle } = require('../native/wait');
const { CUDAError } = require('../util/error');
const { Turns } = require('../util/turns');
const { adviceFor, errorsIn } = require('./advice');

/** @import { CompilerOutput } from '../native/native' */
/** @import { Compiler } from './nvrtc-search' */
/**
 * @typedef {object} Run
 * @property {Compiler} compiler
 * @property {string} source
 * @property {string} name
 * @property {[name: string, text: string][]} headers
 * @property {string[]} flags
 * @property {string[]} expressions
 */
/**
 * @typedef {object} LinkRun
 * @property {number} device
 * @property {number} target a CUjit_target
 * @property {{ name: string, kind: number, bytes: Buffer }[]} inputs a kind is a CUjitInputType
 */
/** @typedef {{ run: Run, output: CompilerOutput }} Attempt */
/**
 * The steps of a build yield each run, so that one text serves the blocking and the
 * promised form. Between runs they yield nothing, wherever work on files can pause.
 * @template T
 * @typedef {Generator<Run | LinkRun | void, T, CompilerOutput>} Steps
 */

/** @param {Buffer} bytes */
const textOf = (bytes) => bytes.toString().replace(/\0$/, '');

/** @param {LinkRun} run */
function prepareLink({ device, target, inputs }) {
  const layout = Uint32Array.from(inputs.flatMap(({ kind, bytes }) => [kind, bytes.length]));
  const joined = Buffer.concat(inputs.map(({ bytes }) => bytes));
  return addon().linkerPrepare(
    device,
    target,
    joined,
    layout,
    inputs.map(({ name }) => name),
  );
}

/** @param {Run | LinkRun} run */
function prepare(run) {
  if ('inputs' in run) return prepareLink(run);
  const { compiler, source, name, headers, flags, expressions } = run;
  const [names, texts] = [0, 1].map((column) => headers.map((header) => header[column]));
  return addon().compilerPrepare(
    compiler.path,
    compiler.builtins,
    source,
    name,
    names,
    texts,
    flags,
    expressions,
  );
}

/** @param {number} id */
function finish(id) {
  try {
    return addon().compilerFinish(id);
  } finally {
    addon().release(id);
  }
}

/** @param {Run | LinkRun} run */
const runNow = (run) => finish(prepare(run));

/**
 * Blocks until all are done, with one at work on each CPU.
 * @param {Run[]} runs
 */
function runSideBySide(runs) {
  /** @type {number[]} */
  const ids = [];
  try {
    return runs.map((_, i) => {
      while (ids.length < Math.min(i + os.availableParallelism(), runs.length)) {
        ids.push(prepare(runs[ids.length]));
        addon().release(addon().compilerStart(ids[ids.length - 1]));
      }
      return addon().compilerFinish(ids[i]);
    });
  } finally {
    ids.forEach(finish);
  }
}

/** @type {Set<number>} */
const running = new Set();
const turns = new Turns();

/** NVRTC must not be at work while the process tears it down. */
function finishRunning() {
  running.forEach(finish);
}

/** @param {Run | LinkRun} run */
async function runOnThread(run) {
  let id = 0;
  try {
    if (running.size === 0) process.on('exit', finishRunning);
    running.add((id = prepare(run)));
    await settle(addon().compilerStart(id));
    return addon().compilerFinish(id);
  } finally {
    addon().release(id);
    running.delete(id);
    if (running.size === 0) process.off('exit', finishRunning);
  }
}

/**
 * NVRTC cannot be interrupted. An abort rejects at once, and the run ends by itself.
 * @type {(run: Run | LinkRun, signal: AbortSignal | undefined) => Promise<CompilerOutput>}
 */
const runInBackground = (run, signal) => turns.run(() => runOnThread(run), signal);

/** @param {CompilerOutput} output */
function compileError({ status, code, log: bytes }) {
  const log = textOf(bytes).trim();
  const [first] = errorsIn(log);
  const place = first ? `${first.file}:${first.line}` : 'The source';
  const advice = adviceFor(log);
  const message = `${place} did not compile (${code}).${advice ? ` ${advice}` : ''}\n${log}`;
  const error = new CUDAError(message, { code, status, call: 'nvrtcCompileProgram', fatal: false });
  return Object.assign(error, { log }, first && { file: first.file, line: first.line });
}

exports.compileError = compileError;
exports.runInBackground = runInBackground;
exports.runNow = runNow;
exports.runSideBySide = runSideBySide;
exports.textOf = textOf;
