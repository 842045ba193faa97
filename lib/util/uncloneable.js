'use strict';

const ignore = () => {};

/**
 * A base class whose instances structuredClone and postMessage refuse, rather than copy as `{}`.
 * They refuse any built-in object that they do not know, and this one is the cheapest to make.
 * @type {new () => {}}
 */
const Uncloneable = class extends /** @type {any} */ (FinalizationRegistry) {
  constructor() {
    super(ignore);
  }
};
Object.setPrototypeOf(Uncloneable.prototype, Object.prototype);

exports.Uncloneable = Uncloneable;
