'use strict';

// Adds up a million random numbers on the GPU, and checks the answer: node examples/reduce

const fs = require('node:fs');
const path = require('node:path');
const { Uint32Buffer, Uint64Buffer, compile } = require('cudajs');

const BLOCK = 256;

const name = path.join(__dirname, 'sum.cu');
const sum = compile(fs.readFileSync(name, 'utf8'), { name }).kernel('sum');

const values = Uint32Array.from({ length: 1_000_000 }, () => Math.random() * 2 ** 32);
const total = new Uint64Buffer(1);
const config = { grid: 128, block: BLOCK, sharedMemory: BLOCK * total.BYTES_PER_ELEMENT };
sum.launch(config, new Uint32Buffer(values), values.length, total);

const expected = values.reduce((a, b) => a + b);
console.log(`GPU: ${total[0]}\nCPU: ${expected}`);
if (total[0] !== BigInt(expected)) process.exitCode = 1;
