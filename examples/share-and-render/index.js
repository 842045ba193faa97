'use strict';

// Puts coloured points on the GPU and shares them with viewer.js, which draws them and writes back.

const { fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { parseArgs } = require('node:util');
const cuda = require('cudajs');
const { VALUES_PER_POINT, makeGalaxy, readPoints } = require('./points');

const USAGE = `Usage: npm start -- [POINTS] [--out PICTURE]

  POINTS         a file of raw little-endian float32 x, y, z (default: a galaxy of a million stars)
  --out PICTURE  where to write the PNG (default: points.png)`;

/**
 * @param {import('node:child_process').ChildProcess} viewer
 * @returns {Promise<{ renderer: string, wrote: number }>}
 */
async function replyFrom(viewer) {
  const [reply] = await Promise.race([once(viewer, 'message'), once(viewer, 'close')]);
  if (reply?.renderer) return reply;
  throw new Error(reply?.error ?? 'The viewer ended without drawing.');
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
  // The upload is only queued. The event tells the other process when it has landed.
  const uploaded = new cuda.CUDAEvent({ interprocess: true });
  new cuda.CUDAStream().copy(points, staged).record(uploaded);

  const handles = { points: points.getIpcHandle(), uploaded: uploaded.getIpcHandle() };
  const viewer = fork(path.join(__dirname, 'viewer.js'));
  viewer.send({ ...handles, look: scene.look, picture });
  const { renderer, wrote } = await replyFrom(viewer);

  if (!(await points.toArrayAsync()).every((value) => value === wrote)) {
    throw new Error("The viewer's write did not reach this process.");
  }
  Object.values(handles).forEach((handle) => handle.close());

  const count = (points.length / VALUES_PER_POINT).toLocaleString('en-US');
  console.log(`Device:       ${cuda.CUDADevice.current.name}`);
  console.log(`GL renderer:  ${renderer}`);
  console.log(`Shared:       ${points.byteLength.toLocaleString('en-US')} bytes, ${count} points`);
  console.log(`Written back: process ${process.pid} sees what process ${viewer.pid} wrote`);
  console.log(`Picture:      ${picture}`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
