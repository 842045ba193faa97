'use strict';

// Two questions about a shop's orders, answered on the GPU.

const { scope } = require('cudajs');
const ops = require('cudajs/ops');
const { CATEGORIES } = require('./tables');

/** @typedef {Record<string, ops.Tensor>} Table */

const SUMMER = { first: 151, last: 242 };

/** One kernel reads the two columns, and writes the mask. */
const isSummerSale = ops.fuse((/** @type {Table} */ { day, quantity }) => {
  const inSummer = ops.logicalAnd(
    ops.greaterEqual(day, SUMMER.first),
    ops.lessEqual(day, SUMMER.last),
  );
  return ops.logicalAnd(inSummer, ops.greater(quantity, 0));
});

/** For each key, the row of `ids` that has it. */
function join(/** @type {ops.Tensor} */ keys, /** @type {ops.Tensor} */ ids) {
  const order = ops.argsort(ids);
  return ops.take(order, ops.searchsorted(ops.take(ids, order), keys));
}

/**
 * SELECT category, SUM(quantity * price) FROM orders JOIN products ON product = id
 * WHERE day BETWEEN 151 AND 242 AND quantity > 0 GROUP BY category
 * @type {(orders: Table, products: Table) => ops.Tensor}
 */
const revenueByCategory = ({ product, day, quantity, price }, products) =>
  scope(() => {
    const sales = ops.compress({ product, quantity, price }, isSummerSale({ day, quantity }));
    const category = ops.take(products.category, join(sales.product, products.id));
    const weights = ops.multiply(sales.quantity, sales.price);
    return ops.bincount(category, { weights, length: CATEGORIES });
  });

/**
 * SELECT customer, SUM(quantity * price) AS spent FROM orders GROUP BY customer
 * ORDER BY spent DESC LIMIT count
 * @type {(orders: Table, count: number) => Table}
 */
const bestCustomers = ({ customer, quantity, price }, count) =>
  scope(() => {
    const { values: customers, inverseIndices: groups } = ops.uniqueInverse(customer);
    const weights = ops.multiply(quantity, price);
    const spent = ops.bincount(groups, { weights, length: customers.length });
    const best = ops.topk(spent, Math.min(count, customers.length));
    return { customer: ops.take(customers, best.indices), spent: best.values };
  });

module.exports = { SUMMER, bestCustomers, revenueByCategory };
