'use strict';

/**
 * Lets a thin subclass pass for its base: whatever is an instance of that is one of it too.
 * @param {Function} Class
 */
function passForBase(Class) {
  const Base = Object.getPrototypeOf(Class);
  Object.defineProperty(Class, Symbol.hasInstance, {
    /** @param {unknown} value */
    value(value) {
      return Function.prototype[Symbol.hasInstance].call(this === Class ? Base : this, value);
    },
  });
}

exports.passForBase = passForBase;
