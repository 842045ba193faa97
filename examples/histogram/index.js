'use strict';

// Counts the byte values in a file of any size. While the GPU counts one piece, the next is read
// straight into pinned memory: node examples/histogram [FILE]

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { CUDAStream, PinnedMemory, Uint64Buffer, Uint8Buffer, compile } = require('cudajs');

const PIECE_BYTES = 4 * 2 ** 20;
const BAR_WIDTH = 40;

/** @param {number} fraction */
function showProgress(fraction) {
  const bar = '#'.repeat(Math.floor(Math.min(fraction, 1) * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
  if (process.stderr.isTTY) process.stderr.write(`\r[${bar}]${fraction === 1 ? '\n' : ''}`);
}

/** @param {string} name */
async function countOnGpu(name) {
  const count = compile(fs.readFileSync(`${__dirname}/count.cu`, 'utf8')).kernel('count');
  const totals = new Uint64Buffer(256);
  const lanes = [0, 1].map(() => ({
    stream: new CUDAStream(),
    pinned: new PinnedMemory(PIECE_BYTES),
    piece: Uint8Buffer.allocUnsafe(PIECE_BYTES),
  }));

  const file = await fs.promises.open(name);
  const { size } = await file.stat();
  for (let turn = 0, done = 0; ; turn++) {
    const { stream, pinned, piece } = lanes[turn % 2];
    await stream.finished();
    const { bytesRead } = await file.read(new Uint8Array(pinned.arrayBuffer), 0, PIECE_BYTES);
    if (bytesRead === 0) break;
    stream.copy(piece, new Uint8Buffer(pinned, 0, bytesRead));
    count.launch(
      { threads: Math.ceil(bytesRead / 1024), block: 256, stream },
      piece,
      bytesRead,
      totals,
    );
    showProgress((done += bytesRead) / size);
  }
  await file.close();
  return Array.from(await totals.toArrayAsync(), Number);
}

/** @param {string} name */
async function countOnCpu(name) {
  const totals = new Float64Array(256);
  for await (const piece of fs.createReadStream(name)) {
    for (let i = 0; i < piece.length; i++) totals[piece[i]]++;
  }
  return [...totals];
}

async function main() {
  const name = process.argv[2] ?? process.execPath;
  const totals = await countOnGpu(name);
  assert.deepEqual(totals, await countOnCpu(name));
  const commonest = totals.indexOf(Math.max(...totals));
  console.log(
    `${name} has ${totals.reduce((a, b) => a + b)} bytes, and the CPU agrees on every count`,
  );
  console.log(`The commonest is ${commonest}, ${totals[commonest]} times`);
}

main();
