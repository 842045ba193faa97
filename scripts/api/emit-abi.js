'use strict';

// Turns an abi.js, which states the numbers that JavaScript and C share, into a C header.

/** @type {(name: string) => string} */
const snakeCase = (name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();

/**
 * A number becomes a macro of the same name. An object becomes an enum: `LaunchOffset.GRID` is
 * `LAUNCH_OFFSET_GRID`, of the type `launch_offset_t`.
 * @param {string} name
 * @param {number | Record<string, number>} value
 */
function emitExport(name, value) {
  if (typeof value === 'number') return `#define ${name} ${value}`;
  const prefix = snakeCase(name).toUpperCase();
  const members = Object.entries(value).map(([key, number]) => `  ${prefix}_${key} = ${number},\n`);
  return `typedef enum {\n${members.join('')}} ${snakeCase(name)}_t;`;
}

/**
 * @param {Record<string, number | Record<string, number>>} abi the file's exports
 * @param {string} source the file's path, for the header's first line
 */
function emitAbi(abi, source) {
  const definitions = Object.entries(abi).map(([name, value]) => emitExport(name, value));
  return [`// Generated from ${source}.`, '#pragma once', ...definitions, ''].join('\n');
}

module.exports = { emitAbi };
