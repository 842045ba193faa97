'use strict';

// The queries of examples/sales, and loading a model's weights. tables.py times the same in PyTorch and CuPy.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { scope } = require('cudajs');
const { readSafetensors, writeSafetensors } = require('cudajs/io');
const ops = require('cudajs/ops');
const { bestCustomers, revenueByCategory } = require('../../examples/sales/queries');
const { CATEGORIES, DAYS, PRODUCTS } = require('../../examples/sales/tables');
const { askPeers, assertAgrees, compare } = require('../jobs/compare');
const { pattern } = require('../jobs/inputs');
const { GIB, atLeast, race } = require('../measure');

/** @import { DType } from 'cudajs' */
/** @import { Row } from '../measure' */

/** These are as in tables.py. */
const [ORDERS, CUSTOMERS] = [100_000_000, 5_000_000];
const [TENSORS, TENSOR_SHAPE] = [64, [2048, 4096]];
const LOADING = { warmUps: 2, rounds: 7 };

const TARGET = atLeast(1, 'PyTorch', 'CuPy');

/** @type {(rows: number, seed: number, limit: number, type?: DType) => ops.Tensor} */
const below = (rows, seed, limit, type = 'int64') =>
  scope(() =>
    ops.cast(ops.multiply(ops.add(pattern([rows], seed, 'float64'), 1), limit / 2), type),
  );

/** @type {(positions: ops.Tensor) => ops.Tensor} */
const keysOf = (positions) => ops.cast(ops.multiply(ops.add(positions, 1), 0x2c1b3c6d), 'int32');

/** @returns {AsyncGenerator<Row>} */
async function* tables() {
  const peers = askPeers('tables.py', 'tables');
  const orders = scope(() => ({
    product: keysOf(below(ORDERS, 30, PRODUCTS)),
    customer: keysOf(below(ORDERS, 131, CUSTOMERS)),
    day: below(ORDERS, 232, DAYS, 'int16'),
    quantity: below(ORDERS, 333, 10, 'uint8'),
    price: ops.abs(pattern([ORDERS], 434, 'float32', 100)),
  }));
  const products = {
    id: keysOf(ops.arange(PRODUCTS)),
    category: below(PRODUCTS, 35, CATEGORIES, 'uint8'),
  };
  const queries = {
    '100 million rows: filter, join, 20 groups': () => revenueByCategory(orders, products),
    '100 million rows: 5 million groups, top 5': () => scope(() => bestCustomers(orders, 5).spent),
  };
  for (const [name, query] of Object.entries(queries))
    yield* compare(peers, name, query, { target: TARGET, repeats: 1 });
}

/** @returns {AsyncGenerator<Row>} */
async function* files() {
  const name = 'Load 1 GiB of safetensors';
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-bench-'));
  const file = path.join(folder, 'weights.safetensors');
  try {
    const weights = Array.from({ length: TENSORS }, (_, i) => pattern(TENSOR_SHAPE, i, 'float16'));
    await writeSafetensors(file, Object.fromEntries(weights.entries()));
    for (const weight of weights) weight.dispose();
    const peer = askPeers('tables.py', 'files', file)[name];
    if (!peer) return;
    const cudajs = {
      run: async () => (await readSafetensors(file)).dispose(),
      async check() {
        const loaded = await readSafetensors(file);
        scope(() => assertAgrees(name, ops.stack([...loaded.values()]), peer.expected));
        loaded.dispose();
      },
    };
    const samples = { ...(await race({ cudajs }, LOADING)), ...peer.samples };
    yield { name, bytes: GIB, samples, targets: [TARGET] };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

module.exports = { files, tables };
