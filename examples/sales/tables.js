'use strict';

// Makes up a shop's tables. A table is an object with a typed array for each column.

const [PRODUCTS, CATEGORIES, DAYS] = [100_000, 20, 365];
const ORDERS_FOR_EACH_CUSTOMER = 20;

/** Real keys are neither dense nor in order. The factor is odd, so no two positions get the same key. */
const keyOf = (/** @type {number} */ position) => Math.imul(position + 1, 0x2c1b3c6d);
/** Undoes `keyOf`, so that checking the answers needs no slow Map. */
const positionOf = (/** @type {number} */ key) => Math.imul(key, 0x64ea2d65) - 1;

/**
 * @template {Int32Array | Int16Array | Uint8Array | Float32Array} Column
 * @param {Column} column
 * @param {(row: number) => number} valueOf
 */
function filled(column, valueOf) {
  for (let row = 0; row < column.length; row++) column[row] = valueOf(row);
  return column;
}

/** @param {number} rows the number of orders */
function makeTables(rows) {
  const below = (/** @type {number} */ limit) => Math.floor(Math.random() * limit);
  const products = Math.min(PRODUCTS, rows);
  return {
    orders: {
      product: filled(new Int32Array(rows), () => keyOf(below(products))),
      customer: filled(new Int32Array(rows), () => keyOf(below(rows / ORDERS_FOR_EACH_CUSTOMER))),
      day: filled(new Int16Array(rows), () => below(DAYS)),
      quantity: filled(new Uint8Array(rows), () => below(10)),
      price: filled(new Float32Array(rows), () => (1 + below(10_000)) / 100),
    },
    products: {
      id: filled(new Int32Array(products), keyOf),
      category: filled(new Uint8Array(products), () => below(CATEGORIES)),
    },
  };
}

module.exports = { CATEGORIES, DAYS, ORDERS_FOR_EACH_CUSTOMER, PRODUCTS, makeTables, positionOf };
