'use strict';

// Moves coloured points with a kernel, and shares them with viewer.js, which draws each frame and
// then writes back.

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
  const scene = file ? readPoints(path.resolve(folder, file)) : makeGalaxy(1_000_000);

  const staged = new cuda.Float32Buffer(new cuda.PinnedMemory(scene.points.byteLength));
  staged.set(scene.points);
  const points = new cuda.Float32Buffer(staged.length, { isolated: true });
  const stream = new cuda.CUDAStream().copy(points, staged);
  const count = points.length / VALUES_PER_POINT;
  const orbit = await compileOrbit();

  // Work here is only queued. The event tells the other process when a frame is ready.
  const ready = new cuda.CUDAEvent({ interprocess: true });
  const handles = { points: points.getIpcHandle(), ready: ready.getIpcHandle() };
  const viewer = fork(path.join(__dirname, 'viewer.js'));
  const { renderer } = await ask(viewer, { open: { ...handles, look: scene.look } });
  for (let frame = 0; frame < (orbit ? FRAMES : 1); frame++) {
    orbit?.launch({ threads: count, stream }, points, count, RADIANS_PER_FRAME, scene.shear);
    stream.record(ready);
    await ask(viewer, { draw: frame });
  }
  const { wrote } = await ask(viewer, { finish: picture });

  if (!(await points.toArrayAsync()).every((value) => value === wrote)) {
    throw new Error("The viewer's write did not reach this process.");
  }
  Object.values(handles).forEach((handle) => handle.close());

  const [bytes, stars] = [points.byteLength, count].map((n) => n.toLocaleString('en-US'));
  const frames = orbit
    ? `${FRAMES}, each moved by a kernel`
    : '1. The simulation was left out: it needs NVRTC';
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
