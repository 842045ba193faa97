'use strict';

// Runs a function's source in another process or thread. It gets { cuda, assert, support, args },
// and may use `receive` and `send` to talk to its parent.

const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { on, once } = require('node:events');
const path = require('node:path');
const { Worker } = require('node:worker_threads');

const ROOT = path.join(__dirname, '../..');

const prelude = `
  const cuda = require(${JSON.stringify(ROOT)});
  const assert = require('node:assert/strict');
  const tools = { cuda, assert, get support() { return require(${JSON.stringify(__dirname)}); } };`;

/** Starts a child. `done` gives what it printed, and rejects unless it exits with 0. */
function startChild(fn, { args, env, uid, timeout = 50_000 } = {}) {
  const source = `${prelude}
    tools.args = ${JSON.stringify(args)};
    tools.send = (message) => process.send(message);
    tools.receive = () => new Promise((resolve) => process.once('message', resolve));
    (${fn})(tools);`;
  const child = spawn(process.execPath, ['--expose-gc', '-e', source], {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    timeout,
    uid,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));

  const closed = once(child, 'close');
  const done = closed.then(([status, signal]) => {
    assert.equal(status ?? signal, 0, `The child ended with ${status ?? signal}:\n${output}`);
    return output;
  });
  done.catch(() => {});
  const messages = on(child, 'message');
  return {
    done,
    pid: child.pid,
    // If the child has gone, `done` says why.
    send: (message) => child.send(message, () => {}),
    receive: () => Promise.race([messages.next().then(({ value }) => value[0]), done]),
    kill: () => child.kill('SIGKILL') && closed,
  };
}

const inChild = (fn, options) => startChild(fn, options).done;

function startWorker(fn, args) {
  const source = `${prelude}
    const { parentPort, workerData } = require('node:worker_threads');
    tools.args = workerData;
    tools.send = (message) => parentPort.postMessage(message);
    (${fn})(tools);`;
  return new Worker(source, { eval: true, workerData: args });
}

async function inWorker(fn, args) {
  assert.deepEqual(await once(startWorker(fn, args), 'exit'), [0]);
}

const pythonRuns = (code) => spawnSync('python3', ['-c', code]).status === 0;
const hasPythonModule = (name) =>
  pythonRuns(`import importlib.util as u; assert u.find_spec('${name}')`);

module.exports = { ROOT, hasPythonModule, inChild, inWorker, pythonRuns, startChild, startWorker };
