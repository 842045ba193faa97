'use strict';

// Turns a description into a C header, at build time: emit-header.js DESCRIPTION HEADER

const fs = require('node:fs');
const path = require('node:path');

/** @import { Description, Field, Type } from './description' */

/**
 * Places a name inside a type's spelling, where C wants it.
 * @param {string} type
 * @param {string} name
 */
function declare(type, name) {
  if (type.includes('(*)')) return type.replace('(*)', `(*${name})`);
  return type.replace(/\[|$/, (bracket) => ` ${name}${bracket}`);
}

/** @type {(fields: Field[]) => string} */
const emitFields = (fields) =>
  fields
    .map(({ name, type = '', kind, fields: inner }) =>
      inner ? `${kind} { ${emitFields(inner)} } ${name};` : `${declare(type, name)};`,
    )
    .join(' ');

/**
 * @param {string} name
 * @param {Type} type
 */
function emitType(name, type) {
  switch (type.kind) {
    case 'alias':
      return `typedef ${declare(type.type, name)};`;
    case 'handle':
      return `typedef struct ${type.tag} *${name};`;
    case 'enum': {
      const values = Object.entries(type.values).map(([key, value]) => `  ${key} = ${value},\n`);
      return `typedef enum {\n${values.join('')}} ${name};`;
    }
    default:
      return (
        `typedef ${type.kind} { ${emitFields(type.fields)} } ${name};\n` +
        `_Static_assert(sizeof(${name}) == ${type.size}, "${name} has another layout here");`
      );
  }
}

/**
 * @param {Description} description
 * @param {string} library
 */
function emitHeader({ constants, types, functions }, library) {
  const rows = Object.entries(functions).map(([name, { symbol, returns, params }]) => {
    const list = params.map(([param, type]) => declare(type, param)).join(', ') || 'void';
    const names = params.map(([param]) => param).join(', ');
    return `  X(${name}, ${symbol}, ${returns}, (${list}), (${names}))`;
  });
  return [
    `// Generated from src/api/${library}.json.`,
    '#pragma once',
    '#include <stddef.h>',
    '#include <stdint.h>',
    ...Object.entries(constants).map(([name, value]) => `#define ${name} ${value}`),
    ...Object.entries(types).map(([name, type]) => emitType(name, type)),
    '// X(name, exact symbol, result, parameters, their names)',
    [`#define ${library.toUpperCase()}_FUNCTIONS(X)`, ...rows].join(' \\\n'),
    '',
  ].join('\n');
}

const [input, output] = process.argv.slice(2);
const description = JSON.parse(fs.readFileSync(input, 'utf8'));
fs.writeFileSync(output, emitHeader(description, path.basename(input, '.json')));
