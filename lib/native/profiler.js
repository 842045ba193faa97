'use strict';

const { isPromise } = require('node:util').types;
const { checkFunction, checkString } = require('../util/check');
const { addonWithoutDriver: addon } = require('./addon');

/** @type {boolean | undefined} */
let isAttached;

function attach() {
  const library = process.env.NVTX_INJECTION64_PATH;
  return library ? addon().profilerAttach(library) : false;
}

/**
 * @template T
 * @param {unknown} name
 * @param {() => T} fn
 * @returns {T}
 */
function range(name, fn) {
  const text = checkString('name', name);
  checkFunction(fn);
  if (!(isAttached ??= attach())) return fn();

  let result;
  addon().rangePush(text);
  try {
    result = fn();
  } finally {
    addon().rangePop();
  }
  if (!isPromise(result)) return result;
  // Other work runs meanwhile, so the rest cannot nest.
  const id = addon().rangeStart(text);
  return /** @type {T} */ (result.finally(() => addon().rangeEnd(id)));
}

exports.range = range;
