'use strict';

const { check } = require('../../internal');

const { disposedError } = check;

/** @import { Variant } from './variant' */

/** Its instances are functions, which launch with the default configuration. */
class AsFunction {
  /** @param {string} name */
  constructor(name) {
    // Redefining `name` afterwards would make every property of the function slow to reach.
    /** @type {any} */
    const call = { [name]: (/** @type {unknown[]} */ ...args) => call.launch(undefined, ...args) }[
      name
    ];
    return Object.setPrototypeOf(call, new.target.prototype);
  }
}
Object.setPrototypeOf(AsFunction.prototype, Function.prototype);

/** What kernels and nests have in common. */
class Callable extends AsFunction {
  /** @type {Variant[] | undefined} */
  #variants = [];

  get disposed() {
    return !this.#variants;
  }

  dispose() {
    for (const variant of this.#variants ?? []) variant.kernel.dispose();
    this.#variants = undefined;
  }

  [Symbol.dispose]() {
    this.dispose();
  }

  /**
   * The variants that end with it. Throws if it has ended.
   * @param {Callable} callable
   */
  static variantsOf(callable) {
    if (callable.#variants) return callable.#variants;
    throw disposedError('The kernel or nest has been disposed');
  }
}

exports.Callable = Callable;
