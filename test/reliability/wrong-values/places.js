'use strict';

// Turns a recipe's parameters into good arguments, and into the places where a wrong value can go.
//
// A parameter is the name of a kind, an object of options, or a list of elements. A name that ends in
// "?" also takes undefined and null, and as an option it is left out of the good arguments.

const assert = require('node:assert/strict');

/** In an object of options, it gives the groups that may stand in the object's place. */
const ALSO = Symbol('also');

const isOptional = (spec) =>
  typeof spec === 'string'
    ? spec.endsWith('?')
    : !Array.isArray(spec) && Object.values(spec).every(isOptional);

function kindOf(spec, kinds) {
  const [good, groups] = kinds[spec.replace('?', '')] ?? assert.fail(`There is no kind '${spec}'`);
  return { good, groups: groups.split(' ').concat(isOptional(spec) ? ['undefined', 'null'] : []) };
}

/** `wrong` has the values to put in place of good ones, by path. */
async function build(spec, kinds, wrong, path = '') {
  // Values travel in boxes, since awaiting one would read its `then`.
  if (wrong.has(path)) return { value: wrong.get(path)() };
  if (typeof spec === 'string') {
    const { good } = kindOf(spec, kinds);
    return { value: typeof good === 'function' ? await good() : good };
  }
  const value = Array.isArray(spec) ? [] : {};
  for (const [key, part] of Object.entries(spec)) {
    const inner = path ? `${path}.${key}` : key;
    const holdsWrong = [...wrong.keys()].some((other) => `${other}.`.startsWith(`${inner}.`));
    if (Array.isArray(spec) || !isOptional(part) || holdsWrong)
      value[key] = (await build(part, kinds, wrong, inner)).value;
  }
  return { value };
}

const argumentsFor = async (parameters, kinds, wrong = new Map()) =>
  (await build(parameters, kinds, wrong)).value;

function groupsFor(spec, kinds) {
  if (typeof spec === 'string') return kindOf(spec, kinds).groups;
  if (Array.isArray(spec)) return ['empty', 'list'];
  return isOptional(spec) ? ['undefined', 'object', ...(spec[ALSO]?.split(' ') ?? [])] : [];
}

/** Gives `{ path, groups }` for each argument, option and element. */
const placesIn = (parameters, kinds, prefix = '') =>
  Object.entries(parameters).flatMap(([key, spec]) => [
    { path: prefix + key, groups: groupsFor(spec, kinds) },
    ...(typeof spec === 'string' ? [] : placesIn(spec, kinds, `${prefix}${key}.`)),
  ]);

module.exports = { ALSO, argumentsFor, placesIn };
