'use strict';

// Finds what users can call: functions, constructors, methods and getters.

/** These take raw addresses, and are as unsafe as C. Their own tests check their arguments. */
const { driver, runtime, nvrtc } = require('cudajs');

const isClass = (value) => /^class\b/.test(Function.prototype.toString.call(value));
const nameOf = (key) => (typeof key === 'symbol' ? `[${key.description}]` : key);

class Members {
  /** Each is `{ name, call(self, args) }`. A method or a getter also has its `owner`, a class. */
  found = [];
  #seen = new Set([driver, runtime, nvrtc]);

  #isNew(value) {
    return !this.#seen.has(value) && Boolean(this.#seen.add(value));
  }

  /** Adds a module's exports, and then those of any namespace among them. */
  addExports(exported, prefix = '') {
    const entries = Object.entries(exported).map(([key, value]) => [prefix + key, value]);
    for (const [name, value] of entries) {
      if (typeof value !== 'function' || !this.#isNew(value)) continue;
      this.#addClass(value, true);
      const call = (self, args) => (isClass(value) ? new value(...args) : value(...args));
      this.found.push({ name, call });
    }
    for (const [name, value] of entries)
      if (value?.constructor === Object && this.#isNew(value)) this.addExports(value, `${name}.`);
  }

  /** Adds the class of something that a call returned, since not every class is exported. */
  addClassOf(value) {
    if (typeof value?.constructor === 'function') this.#addClass(value.constructor, false);
  }

  #addClass(Class, isExported) {
    if (!isClass(Class) || !this.#isNew(Class.prototype)) return;
    this.#addClass(Object.getPrototypeOf(Class), isExported);
    for (const holder of isExported ? [Class, Class.prototype] : [Class.prototype]) {
      for (const key of Reflect.ownKeys(holder)) {
        const { value, get } = Object.getOwnPropertyDescriptor(holder, key);
        const fn = get ?? value;
        // A class that is held as a property is no method.
        if (typeof fn !== 'function' || (fn.prototype && /^[A-Z]/.test(fn.name))) continue;
        this.found.push({
          name: Class.name + (holder === Class ? '.' : '#') + nameOf(key),
          call: (self, args) => fn.apply(self, args),
          owner: Class,
          isStatic: holder === Class,
          isGetter: Boolean(get),
        });
      }
    }
  }
}

module.exports = { Members };
