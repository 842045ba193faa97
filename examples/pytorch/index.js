'use strict';

// PyTorch computes points, and Node draws them from the same memory: node examples/pytorch [OUT.png]

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { createInterface } = require('node:readline');
const { CUDAEvent, Float32Buffer, trimMemory } = require('cudajs');
const { Renderer } = require('cudajs/gl');
const { PNG } = require('pngjs');

const SIZE = 1024;
/** Shows x across and z up. */
const SIDE_VIEW = [0.04, 0, 0, 0, 0, 0, 0.01, 0, 0, 0.038, 0, 0, 0, -0.95, 0, 1];

/**
 * @param {import('cudajs').IpcHandleJSON[]} handles
 * @param {string} out
 */
async function draw([pointsHandle, eventHandle], out) {
  const points = Float32Buffer.fromIpcHandle(pointsHandle);
  const written = CUDAEvent.fromIpcHandle(eventHandle);
  await written.finished({ signal: AbortSignal.timeout(60_000) });

  const renderer = new Renderer({ width: SIZE, height: SIZE, device: points.device });
  renderer.drawPoints(points, { transform: SIDE_VIEW, color: [1, 0.6, 0.2] });
  const png = new PNG({ width: SIZE, height: SIZE });
  png.data.set(renderer.readPixels());
  assert.ok(png.data.includes(153), 'Some points are in view');
  fs.writeFileSync(out, PNG.sync.write(png));
  console.log(`Drew ${pointsHandle.shape?.[0]} points into ${out}`);

  for (const made of [points, written, renderer]) made.dispose();
  trimMemory();
}

async function main() {
  const python = spawn('python3', ['-B', `${__dirname}/attractor.py`], {
    env: {
      ...process.env,
      PYTHONPATH: `${__dirname}/../../python:${process.env.PYTHONPATH ?? ''}`,
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  python.on('exit', (status) => (process.exitCode = status ?? 1));
  for await (const line of createInterface(python.stdout)) {
    await draw(JSON.parse(line), process.argv[2] ?? 'attractor.png');
    python.stdin.end();
  }
}

main();
