'use strict';

// Loaded before the library. The engine and Node do not look up the global constructors when they
// throw, so an error that came through one of them was written by somebody on purpose.

const made = new WeakSet();
const note = (error) => (made.add(error), error);

for (const name of ['Error', 'TypeError', 'RangeError', 'SyntaxError']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply: (...args) => note(Reflect.apply(...args)),
    construct: (...args) => note(Reflect.construct(...args)),
  });
}

module.exports = { isDeliberate: (error) => made.has(error) };
