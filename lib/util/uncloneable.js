'use strict';

/**
 * A base class whose instances structuredClone and postMessage refuse, rather than copy as `{}`.
 * They refuse any built-in object that they do not know, and a FinalizationRegistry is the cheapest
 * of those to make. Only its constructor is inherited, and none of its methods.
 */
class Uncloneable extends Object {}
Object.setPrototypeOf(
  Uncloneable,
  FinalizationRegistry.bind(null, () => {}),
);

exports.Uncloneable = Uncloneable;
