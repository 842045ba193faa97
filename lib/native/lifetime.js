'use strict';

const { isMap, isSet } = require('node:util').types;
const { checkFunction, checkSynchronous, disposedError, isObject } = require('../util/check');
const { Uncloneable } = require('../util/uncloneable');
const { addon, noteScopeClosed, noteScopeOpened } = require('./addon');

/** @type {Lifetime[] | undefined} */
let currentScope;

/**
 * One thing that can be disposed. It holds no reference to the object that users see, so a scope
 * that lists it does not keep that object from being collected.
 */
class Lifetime {
  /**
   * The addon's id for it, or 0 if it owns nothing there. It starts out undefined so that V8 keeps
   * a large id boxed, rather than boxing it anew for each call.
   * @type {number}
   */
  id;
  ended = false;
  /** Set by `scope.keep`. */
  isKept = false;
  /** @type {(() => void) | undefined} */
  onEnd = undefined;
  /**
   * Something to keep until the end, and no longer.
   * @type {unknown}
   */
  held = undefined;
  /**
   * One whose end also ends this, and which a scope therefore keeps along with it.
   * @type {Lifetime | undefined}
   */
  parent = undefined;

  constructor() {
    this.id = 0;
    currentScope?.push(this);
  }

  /** @returns {boolean} whether it has ended: here, with its parent or through a device reset */
  get isOver() {
    return this.ended || (this.id === 0 ? !!this.parent?.isOver : !addon().isLive(this.id));
  }

  /** @param {string} name how the error names it */
  liveId(name) {
    if (this.ended) throw disposedError(`The ${name} has been disposed`);
    return this.id;
  }

  end() {
    if (this.ended) return;
    this.ended = true;
    if (this.id !== 0) addon().release(this.id);
    this.onEnd?.();
    this.onEnd = this.held = undefined;
  }
}

/** @type {(value: object) => Lifetime | undefined} */
let lifetimeOf;

class UncloneableByDefault extends Uncloneable {
  /** @param {boolean} isCloneable */
  constructor(isCloneable) {
    if (isCloneable) return Object.create(new.target.prototype);
    super();
  }
}

/** The base of everything that has `dispose()`. */
class Resource extends UncloneableByDefault {
  #lifetime;

  /**
   * @param {Lifetime} lifetime
   * @param {boolean} [isCloneable] whether postMessage may copy its own properties
   */
  constructor(lifetime, isCloneable = false) {
    super(isCloneable);
    this.#lifetime = lifetime;
  }

  get disposed() {
    return this.#lifetime.isOver;
  }

  dispose() {
    this.#lifetime.end();
  }

  [Symbol.dispose]() {
    this.dispose();
  }

  static {
    lifetimeOf = (value) => (#lifetime in value ? value.#lifetime : undefined);
  }
}

/**
 * The lifetimes of the resources in a value, looking inside objects and collections.
 * @param {unknown} result
 */
function lifetimesWithin(result) {
  /** @type {Set<Lifetime>} */
  const found = new Set();
  const pending = new Set([result]);
  for (const value of pending) {
    if (!isObject(value) || ArrayBuffer.isView(value)) continue;
    const own = lifetimeOf(value);
    for (let lifetime = own; lifetime; lifetime = lifetime.parent) found.add(lifetime);
    if (own) continue;
    const isCollection = isMap(value) || isSet(value);
    for (const member of isCollection ? [...value].flat() : Object.values(value)) {
      if (isObject(member)) pending.add(member);
    }
  }
  return found;
}

/**
 * @template T
 * @param {Lifetime[] | undefined} list
 * @param {() => T} fn
 */
function runInScope(list, fn) {
  const outer = currentScope;
  currentScope = list;
  try {
    return fn();
  } finally {
    currentScope = outer;
  }
}

/**
 * @template T
 * @param {() => T} fn
 * @returns {T}
 */
function scope(fn) {
  checkFunction(fn);
  /** @type {Lifetime[]} */
  const made = [];
  let kept = new Set();
  noteScopeOpened();
  try {
    const result = checkSynchronous('scope', runInScope(made, fn));
    kept = lifetimesWithin(result);
    return result;
  } finally {
    noteScopeClosed();
    for (const lifetime of made.reverse()) {
      if (lifetime.isKept) continue;
      if (kept.has(lifetime)) currentScope?.push(lifetime);
      else lifetime.end();
    }
  }
}

/**
 * Takes the resources in a value out of every scope, for an owner in which a scope cannot see them.
 * @template T
 * @param {T} value
 */
scope.keep = (value) => {
  for (const lifetime of lifetimesWithin(value)) lifetime.isKept = true;
  return value;
};

/**
 * Runs `fn` outside any scope, to make what another object will own.
 * @template T
 * @param {() => T} fn
 */
const unscoped = (fn) => runInScope(undefined, fn);

/** Passed first to a constructor, by the library alone, to hand it state that is ready made. */
const ADOPT = Symbol('adopt');

exports.ADOPT = ADOPT;
exports.Lifetime = Lifetime;
exports.Resource = Resource;
exports.scope = scope;
exports.unscoped = unscoped;
