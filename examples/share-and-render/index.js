'use strict';

// Moves coloured points with a kernel, and streams the frames through a channel to viewer.js. That
// draws each, and then writes back through an IPC handle.

const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const cuda = require('cudajs');
const { VALUES_PER_POINT, makeGalaxy, readPoints } = require('./points');

const USAGE = `Usage: npm start -- [POINTS] [--out PICTURE]

  POINTS         a file of raw little-endian float32 x, y, z (default: a galaxy of a million stars)
  --out PICTURE  where to write the PNG (default: points.png)`;

const FRAMES = 12;
const RADIANS_PER_FRAME = 0.02;

/**
 * @param {import('node:child_process').ChildProcess} viewer
 * @param {object} request
 */
async function ask(viewer, request) {
  const done = new AbortController();
  const events = ['message', 'close'].map((name) => once(viewer, name, done));
  viewer.send(request);
  const [reply] = await Promise.race(events).finally(() => done.abort());
  if (reply?.result) return reply.result;
  throw new Error(reply?.error ?? 'The viewer ended without answering.');
}

/** @returns {Promise<cuda.CUDAKernel | undefined>} */
async function compileOrbit() {
  const name = path.join(__dirname, 'orbit.cu');
  try {
    return (await cuda.compileAsync(fs.readFileSync(name, 'utf8'), { name })).kernel('orbit');
  } catch (error) {
    const { code, message } = /** @type {cuda.CUDAError} */ (error);
    if (code !== 'ERR_CUDAJS_NO_NVRTC') throw error;
    console.warn(message);
    return undefined;
  }
}

/**
 * @param {cuda.Channel} channel
 * @param {Promise<unknown>} viewing rejects if the viewer fails
 * @param {number} count
 * @param {(array: cuda.CUDAArray, index: number) => void} fill queues the work that makes a frame
 */
async function play(channel, viewing, count, fill) {
  try {
    await Promise.race([channel.waitForReaders(1), viewing]);
    for (let i = 0; i < count; i++) {
      const frame = await channel.acquire();
      fill(frame.array, i);
      // This returns at once. The viewer hears of the frame when its work is done.
      frame.publish();
    }
  } finally {
    await channel.close();
  }
}

/**
 * Links give one file several paths, so the paths cannot be compared.
 * @param {string[]} paths two of them
 */
function isSameFile(...paths) {
  const [a, b] = paths.map((file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));
  return a && b && a.dev === b.dev && a.ino === b.ino;
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { out: { type: 'string', default: 'points.png' }, help: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error(USAGE);
  // npm runs scripts in the project's root, and remembers here where the user was.
  const folder = process.env.INIT_CWD ?? '.';
  const picture = path.resolve(folder, values.out);
  const [file] = positionals;
  if (file && isSameFile(path.resolve(folder, file), picture)) {
    throw new Error(`The picture would overwrite ${file}. Give --out another name.`);
  }
  const scene = file ? readPoints(path.resolve(folder, file)) : makeGalaxy(1_000_000);

  const staged = new cuda.Float32Buffer(new cuda.PinnedMemory(scene.points.byteLength));
  staged.set(scene.points);
  const points = new cuda.Float32Buffer(staged.length, { isolated: true });
  const stream = new cuda.CUDAStream().copy(points, staged);
  const count = points.length / VALUES_PER_POINT;
  const orbit = await compileOrbit();

  /** @type {(moved: cuda.CUDAArray, radians: number) => unknown} */
  const move = (moved, radians) =>
    orbit
      ? orbit.launch({ threads: count, stream }, moved, points, count, radians, scene.shear)
      : stream.copy(moved, points);
  const channel = await cuda.createChannel({ type: cuda.Float32Buffer, length: points.length });
  const handle = points.getIpcHandle();
  const viewer = fork(path.join(__dirname, 'viewer.js'));
  const viewing = ask(viewer, { name: channel.name, handle, look: scene.look, picture });
  await play(channel, viewing, orbit ? FRAMES : 1, (moved, i) =>
    move(moved, (i + 1) * RADIANS_PER_FRAME),
  );
  const { renderer, drawn, wrote } = await viewing;

  if (!(await points.toArrayAsync()).every((value) => value === wrote)) {
    throw new Error("The viewer's write did not reach this process.");
  }
  handle.close();

  const [bytes, stars] = [points.byteLength, count].map((n) => n.toLocaleString('en-US'));
  const frames = orbit
    ? `${drawn}, each moved by a kernel and sent through a channel`
    : `${drawn}. The simulation was left out: it needs NVRTC`;
  console.log(`Device:       ${cuda.CUDADevice.current.name}`);
  console.log(`GL renderer:  ${renderer}`);
  console.log(`Shared:       ${bytes} bytes, ${stars} points`);
  console.log(`Frames:       ${frames}`);
  console.log(`Written back: process ${process.pid} sees what process ${viewer.pid} wrote`);
  console.log(`Picture:      ${picture}`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
