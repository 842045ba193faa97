'use strict';

/**
 * A namespace that loads nothing until it is touched. It is a proxy, since importing a module by
 * name would run a getter.
 * @param {import('./libraries').Name} name
 * @returns {Record<string, any>}
 */
function lazyNamespace(name) {
  /** @type {Record<string, any> | undefined} */
  let loaded;
  const members = () => (loaded ??= require('./libraries').libraryOf(name).members);
  return new Proxy(Object.create(null), {
    get: (_, key) => Reflect.get(members(), key),
    has: (_, key) => key in members(),
    ownKeys: () => Object.keys(members()),
    getOwnPropertyDescriptor: (_, key) => Object.getOwnPropertyDescriptor(members(), key),
    defineProperty: () => false,
    set: () => false,
  });
}

exports.driver = lazyNamespace('driver');
exports.nvrtc = lazyNamespace('nvrtc');
exports.runtime = lazyNamespace('runtime');
