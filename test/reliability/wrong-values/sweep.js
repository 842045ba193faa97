'use strict';

// Calls each member of an entry with good arguments, and then with each value in each place.
//
// The process has no compiler and no vendor library. A call that gets as far as asking for one has
// accepted its arguments, so nothing is compiled, and a GPU gives the same verdicts as the emulator.

const assert = require('node:assert/strict');
const { inspect, types } = require('node:util');
const fc = require('fast-check');
const cuda = require('cudajs');
const { KINDS } = require('./kinds');
const { Members } = require('./members');
const { isDeliberate } = require('./own-errors');
const { argumentsFor, placesIn } = require('./places');
const { THROWN, VALUES, isKept } = require('./values');

/** What a TypedArray itself throws for a value, an offset or a length. */
const CONVERSION =
  /^Cannot (convert|mix) |to a BigInt|detached ArrayBuffer|^(byte length|start offset) |^Invalid typed array length/i;
/** The arguments were taken, and the machine lacks a compiler, a library or a second GPU. */
const UNAVAILABLE = /^ERR_CUDAJS_NO_|^CUDA_ERROR_PEER_ACCESS_/;
const RANDOM_CALLS = 40;
const TRIED = Object.entries(VALUES).flatMap(([group, all]) => all.map((get) => ({ group, get })));

const isRefusal = (error) =>
  /^(Type|Range|Syntax|CUDA)Error$/.test(error?.name) || /^ERR_CUDAJS_/.test(error?.code);
const isArgumentsOwn = (error) =>
  error === THROWN || /proxy that has been revoked/.test(error?.message);

/** Gives `{ error }` if the call refused, and disposes what it made if it did not. */
async function attempt(member, self, args, onResult) {
  let result;
  try {
    result = member.call(self, args);
    if (types.isPromise(result)) result = await result;
    else if (types.isGeneratorObject(result) && result[Symbol.iterator]) result.next();
  } catch (error) {
    return UNAVAILABLE.test(error?.code) ? {} : { error };
  }
  onResult?.(result);
  if (!member.isGetter && result !== self && !isKept(result)) result?.dispose?.();
  return {};
}

/** What is wrong with the outcome of a value of `group`, in a place that takes `groups`. */
function faultOf(outcome, group, groups) {
  if (!('error' in outcome)) return groups.includes(group) ? undefined : 'accepts';
  const { error } = outcome;
  if (isArgumentsOwn(error) || (isRefusal(error) && isDeliberate(error))) return undefined;
  if (groups.includes('converts') && CONVERSION.test(error.message)) return undefined;
  return `throws "${error?.message ?? inspect(error)}" for`;
}

class Sweep {
  /** Sentences of the form "MEMBER at PLACE FAULT GROUP". */
  faults = new Set();

  constructor({ kinds, instances = [] }, members, seed) {
    Object.assign(this, { kinds: { ...KINDS, ...kinds }, instances, members, seed });
  }

  /** Gives the functions that return a possible `this` for a member. */
  async *#receiversFor({ owner, isStatic }) {
    for (const get of owner ? this.instances : []) {
      const instance = await get();
      // Unlike instanceof, this does not ask the class, which may stand in for its base.
      if (Object.prototype.isPrototypeOf.call(owner.prototype, instance))
        yield isStatic ? () => instance.constructor : get;
    }
    if (!owner || isStatic) yield () => owner;
  }

  async refuseAll(member) {
    for (const { group, get } of TRIED) {
      const fault = faultOf(await attempt(member, undefined, [get(), get()]), group, []);
      if (fault) this.faults.add(`${member.name} at 0 ${fault} ${group}`);
    }
  }

  async run(member, parameters) {
    let problem = "has none of its class in 'instances'";
    for await (const receiver of this.#receiversFor(member)) {
      const call = async (wrong, onResult) => {
        const args = await argumentsFor(parameters, this.kinds, wrong);
        const self = wrong.has('this') ? wrong.get('this')() : await receiver();
        return attempt(member, self, args, onResult);
      };
      const { error } = await call(new Map(), (result) => this.members.addClassOf(result));
      if (!error) return this.#tryWrongValues(member, parameters, call);
      problem = `refuses its recipe: ${error.message}`;
    }
    this.faults.add(`${member.name} ${problem}`);
  }

  async #tryWrongValues(member, parameters, call) {
    const trials = placesIn(parameters, this.kinds).flatMap((place) =>
      TRIED.filter(({ group }) => !place.groups.includes(`!${group}`)).map((tried) => ({
        ...place,
        ...tried,
      })),
    );
    for (const { path, groups, group, get } of trials) {
      const fault = faultOf(await call(new Map([[path, get]])), group, groups);
      if (fault) this.faults.add(`${member.name} at ${path} ${fault} ${group}`);
    }

    // With a wrong `this`, or several wrong values at once, the engine's own errors are allowed too.
    const receivers = member.owner ? TRIED.map((tried) => ({ path: 'this', ...tried })) : [];
    const several = fc.array(fc.constantFrom(...trials, ...receivers, undefined), {
      minLength: 2,
      maxLength: 4,
    });
    const mixes = fc.sample(fc.noBias(several), {
      seed: this.seed++,
      numRuns: trials.length > 0 ? RANDOM_CALLS : 0,
    });
    for (const mix of [
      ...receivers.map((one) => [one]),
      ...mixes.map((all) => all.filter(Boolean)),
    ]) {
      const { error } = await call(new Map(mix.map(({ path, get }) => [path, get])));
      if (error && !isRefusal(error) && !isArgumentsOwn(error))
        this.faults.add(`${member.name} at ${mix.map(({ path }) => path)} throws ${error.stack}`);
    }
  }
}

/** The keys of `recipes` are lists of names, in which a star stands for any letters. */
function patternsOf(recipes) {
  return Object.entries(recipes).flatMap(([names, recipe]) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => {
        const source = name.replace(/[.[\]]/g, '\\$&').replaceAll('*', '\\w*');
        return { name, recipe, pattern: RegExp(`^${source}$`) };
      }),
  );
}

/** Returns the faults of what is `exported`, less that which the `earlier` modules export too. */
async function findFaults(exported, earlier, book, seed) {
  const members = new Members();
  for (const other of earlier) members.addExports(other);
  members.found.length = 0;
  members.addExports(exported);
  for (const get of book.instances ?? []) members.addClassOf(await get());

  const sweep = new Sweep(book, members, seed);
  const patterns = patternsOf(book.recipes);
  const unused = new Set(patterns);
  for (const member of members.found) {
    const match = patterns.find(({ pattern }) => pattern.test(member.name));
    unused.delete(match);
    if (!match && !member.isGetter) sweep.faults.add(`${member.name} has no recipe`);
    else if (match?.recipe === null) await sweep.refuseAll(member);
    else if (typeof match?.recipe !== 'string') await sweep.run(member, match?.recipe ?? []);
  }
  for (const { name } of unused) sweep.faults.add(`${name} has a recipe, and does not exist`);

  assert.deepEqual([...new cuda.Int32Buffer([1, 2], { device: 0 })], [1, 2]);
  cuda.devices[0].synchronize();
  return [...sweep.faults];
}

module.exports = { findFaults };
