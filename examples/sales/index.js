'use strict';

// Filters, joins and groups 100 million orders, and checks the answers: node examples/sales [ROWS]

const assert = require('node:assert/strict');
const { isEmulated } = require('cudajs');
const ops = require('cudajs/ops');
const { SUMMER, bestCustomers, revenueByCategory } = require('./queries');
const { CATEGORIES, ORDERS_FOR_EACH_CUSTOMER, makeTables, positionOf } = require('./tables');

/** @typedef {ReturnType<typeof makeTables>} Tables */

const BEST = 5;

/** @param {Tables['orders' | 'products']} table */
const upload = (table) =>
  Object.fromEntries(Object.entries(table).map(([name, column]) => [name, ops.tensor(column)]));

/** @type {<T>(label: string, work: () => T) => T} */
function timed(label, work) {
  const start = performance.now();
  const result = work();
  console.log(`${label}: ${(performance.now() - start).toFixed(1)} ms`);
  return result;
}

/** @param {Tables} tables */
function answerOnCpu({ orders, products }) {
  const [revenue, spent] = [
    new Float64Array(CATEGORIES),
    new Float64Array(Math.ceil(orders.day.length / ORDERS_FOR_EACH_CUSTOMER)),
  ];
  orders.day.forEach((day, row) => {
    const amount = Math.fround(orders.quantity[row] * orders.price[row]);
    spent[positionOf(orders.customer[row])] += amount;
    if (day >= SUMMER.first && day <= SUMMER.last)
      revenue[products.category[positionOf(orders.product[row])]] += amount;
  });
  return { revenue, spent };
}

/** Sums differ in their last digits, since the GPU adds in another order. */
function assertNear(/** @type {number[]} */ actual, /** @type {ArrayLike<number>} */ expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((sum, i) => assert.ok(Math.abs(sum - expected[i]) <= 1e-9 * expected[i]));
}

const rows = Number(process.argv[2] ?? (isEmulated() ? 10_000 : 100_000_000));
if (!Number.isInteger(rows) || rows < 1)
  throw new RangeError('ROWS must be a whole number above 0');
const tables = makeTables(rows);
const [orders, products] = timed('Upload', () => [tables.orders, tables.products].map(upload));

const ask = () => {
  const best = bestCustomers(orders, BEST);
  return [revenueByCategory(orders, products), best.customer, best.spent].map((x) => x.toList());
};
timed('Both queries, with loading their kernels', ask);
const [revenue, customers, spent] = timed('Both queries again', ask);
console.log("The summer's revenue by category:", revenue.map(Math.round));
console.table(
  customers.map((/** @type {number} */ customer, /** @type {number} */ i) => ({
    customer,
    spent: Math.round(spent[i]),
  })),
);

const expected = answerOnCpu(tables);
assertNear(revenue, expected.revenue);
assertNear(
  spent,
  customers.map((/** @type {number} */ customer) => expected.spent[positionOf(customer)]),
);
assertNear(spent, expected.spent.sort().reverse().subarray(0, spent.length));
console.log(`The CPU agrees on all ${rows} orders`);
