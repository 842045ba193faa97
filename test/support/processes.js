'use strict';

// Runs a function's source in another process or thread. It gets { cuda, assert, support, args },
// and may use `receive` and `send` to talk to its parent.
//
// Node exits with 0 when nothing is left to wait for, even in the middle of an async function. So a
// function passes only if it gives a sign of having finished. One that means to end early calls
// `exit()`, or its parent calls `kill()` or `terminate()`.

const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { on, once } = require('node:events');
const path = require('node:path');
const { Worker } = require('node:worker_threads');

const ROOT = path.join(__dirname, '../..');
const SIGN_DESCRIPTOR = 4;

/** `setting` is code that defines `args`, `port`, `send` and `giveSign`. */
const programOf = (fn, setting) => `
  const cuda = require(${JSON.stringify(ROOT)});
  const assert = require('node:assert/strict');
  const body = (${fn});
  {
    ${setting}
    const tools = {
      cuda,
      assert,
      args,
      send,
      receive: () => new Promise((resolve) => port.once('message', resolve)),
      exit: () => (giveSign(), process.exit(0)),
      get support() { return require(${JSON.stringify(__dirname)}); },
    };
    Promise.resolve(body(tools)).then(giveSign);
  }`;

/** Returns a function that gives the next message, and rejects if none will come. */
function receiverOf(emitter, lastEvent, done) {
  const messages = on(emitter, 'message', { close: [lastEvent] });
  return async () => {
    const { value } = await messages.next();
    return value ? value[0] : assert.fail(`It ended with no more messages.\n${await done}`);
  };
}

/** Starts a child. `done` gives what it printed, and rejects unless it finishes and exits with 0. */
function startChild(fn, { args, env, uid, timeout = 100_000 } = {}) {
  const setting = `
    const [args, port] = [${JSON.stringify(args)}, process];
    const send = (message) => process.send(message);
    const giveSign = () => require('node:fs').writeSync(${SIGN_DESCRIPTOR}, '.');`;
  const child = spawn(process.execPath, ['--expose-gc', '-e', programOf(fn, setting)], {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'pipe'],
    timeout,
    uid,
  });
  let [output, hasFinished, isKilled] = ['', false, false];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.stdio[SIGN_DESCRIPTOR].on('data', () => (hasFinished = true));

  const done = once(child, 'close').then(([status, signal]) => {
    const end = status ?? signal;
    assert.equal(end, isKilled ? 'SIGKILL' : 0, `The child ended with ${end}:\n${output}`);
    assert.ok(hasFinished || isKilled, `The child ended before its function did:\n${output}`);
    return output;
  });
  return {
    done,
    pid: child.pid,
    // If the child has gone, `done` says why.
    send: (message) => child.send(message, () => {}),
    receive: receiverOf(child, 'close', done),
    /** Rejects if the child had ended by itself. */
    async kill() {
      isKilled = true;
      child.kill('SIGKILL');
      assert.equal(await done.then(() => child.signalCode), 'SIGKILL', 'The child had ended');
    },
  };
}

/** Starts a Worker. `done` rejects unless it finishes and exits with 0. */
function startWorker(fn, args) {
  const setting = `
    const { parentPort: port, workerData: { args, sign } } = require('node:worker_threads');
    const send = (message) => port.postMessage(message);
    const giveSign = () => Atomics.store(sign, 0, 1);`;
  const sign = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(programOf(fn, setting), { eval: true, workerData: { args, sign } });
  let isTerminated = false;

  const done = once(worker, 'exit').then(([status]) => {
    assert.equal(status, isTerminated ? 1 : 0, `The Worker ended with ${status}`);
    assert.ok(Atomics.load(sign, 0) || isTerminated, 'The Worker ended before its function did');
    return '';
  });
  return {
    done,
    send: (message) => worker.postMessage(message),
    receive: receiverOf(worker, 'exit', done),
    /** Rejects if the Worker had ended by itself. */
    async terminate() {
      isTerminated = true;
      const [status] = await Promise.all([worker.terminate(), done]);
      assert.equal(status, 1, 'The Worker had ended');
    },
  };
}

const inChild = (fn, options) => startChild(fn, options).done;
const inWorker = (fn, args) => startWorker(fn, args).done;

const pythonRuns = (code) => spawnSync('python3', ['-c', code]).status === 0;
const hasPythonModule = (name) =>
  pythonRuns(`import importlib.util as u; assert u.find_spec('${name}')`);

module.exports = { ROOT, hasPythonModule, inChild, inWorker, pythonRuns, startChild, startWorker };
