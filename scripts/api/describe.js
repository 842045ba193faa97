'use strict';

// Reads the toolkit's headers and src/api/annotations.json, and writes src/api/LIBRARY.json.

const fs = require('node:fs');
const path = require('node:path');
const { Collector, isDeprecated } = require('./collect');
const { assignRoles } = require('./roles');
const { compileWithToolkit, includeHeaders, nameTags } = require('./toolkit');

/** @import { Annotations, Description, Field, Library } from './description' */

const API_FOLDER = path.join(__dirname, '../../src/api');

/**
 * The macros that take no arguments.
 * @param {string} source
 */
function readMacros(source) {
  const lines = compileWithToolkit('clang', source, { flags: ['-E', '-dM'] });
  const macros = [...lines.matchAll(/^#define (\w+) (.+)/gm)];
  return new Map(macros.map(([, name, body]) => [name, body.trim()]));
}

/**
 * @param {Map<string, string>} macros
 * @param {Set<string>} enumerators
 * @param {string} name
 * @returns {boolean}
 */
function isConstant(macros, enumerators, name) {
  if (/^(0x[\da-f]+|\d+)[ul]*$/i.test(name) || enumerators.has(name)) return true;
  const uncast = macros.get(name)?.replace(/\([a-z]\w* ?\*?\)(?=[\w-])/gi, '') ?? '';
  const words = uncast.match(/\w+/g);
  return (
    /^[\w\s()*|<+-]+$/.test(uncast) &&
    words !== null &&
    words.every((word) => word !== name && isConstant(macros, enumerators, word))
  );
}

/**
 * Fills in every number of a description, by asking a compiled program.
 * @param {Description} description
 * @param {Library} library
 */
function measure(description, library) {
  const { constants, types } = description;
  /** @type {[target: any, key: string, expression: string][]} */
  const questions = [[description, 'toolkit', library.versionMacro]];
  for (const name of Object.keys(constants)) questions.push([constants, name, name]);

  /** @type {(type: string, fields: Field[], prefix: string) => void} */
  const askOffsets = (type, fields, prefix) => {
    for (const field of fields) {
      const member = prefix + field.name;
      if (field.fields) askOffsets(type, field.fields, field.name ? `${member}.` : prefix);
      else questions.push([field, 'offset', `offsetof(${type}, ${member})`]);
    }
  };
  for (const [name, type] of Object.entries(types)) {
    if (type.kind === 'enum') {
      for (const key of Object.keys(type.values)) questions.push([type.values, key, key]);
    } else if ('fields' in type) {
      questions.push([type, 'size', `sizeof(${name})`], [type, 'alignment', `_Alignof(${name})`]);
      askOffsets(name, type.fields, '');
    }
  }

  const prints = questions.map(([, , value]) => `printf("%lld\\n", (long long)(${value}));`);
  const source = `${includeHeaders(library)}${nameTags(types)}int main(void) {\n${prints.join('\n')}\n}\n`;
  const answers = compileWithToolkit('clang', source, { run: true }).split('\n');
  questions.forEach(([target, key], i) => (target[key] = Number(answers[i])));
}

/**
 * @param {Library} library
 * @param {Annotations['roles']} roles
 * @returns {Description}
 */
function describe(library, roles) {
  const source = includeHeaders(library);
  const tree = compileWithToolkit('clang', source, { flags: ['-Xclang', '-ast-dump=json'] });
  const collector = new Collector(JSON.parse(tree));
  const macros = readMacros(source);
  const own = RegExp(library.names);
  /** @type {Description} */
  const description = {
    toolkit: 0,
    core: library.core ?? [],
    deprecated: [],
    constants: {},
    types: collector.types,
    functions: {},
  };

  // A macro gives a function its plain name, and picks the version that the name means.
  /** @param {string} name */
  const symbolOf = (name) => /(\w+)\)?$/.exec(macros.get(name) ?? name)?.[1] ?? name;
  for (const [declared, node] of collector.functions) {
    const plain = declared.replace(/_v\d+$/, '');
    const name = symbolOf(plain) === declared ? plain : declared;
    if (!own.test(name)) continue;
    const symbol = library.symbols?.[name] ?? declared;
    if (isDeprecated(node)) description.deprecated.push(name);
    else
      description.functions[name] = {
        ...(symbol !== name && { symbol }),
        ...collector.prototypeOf(node),
      };
  }
  for (const name of macros.keys()) {
    const meant = description.functions[symbolOf(name)];
    if (meant)
      description.functions[name] ??= { symbol: symbolOf(name), ...structuredClone(meant) };
  }

  for (const node of collector.definitions) {
    const name = collector.names.get(node) ?? node.name ?? '';
    if (node.kind === 'EnumDecl' && own.test(name)) collector.useDefinition(node);
  }
  const enumerators = new Set(
    Object.values(collector.types).flatMap((type) =>
      'values' in type ? Object.keys(type.values) : [],
    ),
  );
  for (const name of macros.keys()) {
    const isWanted = own.test(name) && !enumerators.has(name);
    if (isWanted && isConstant(macros, enumerators, name)) description.constants[name] = 0;
  }
  measure(description, library);
  assignRoles(description, roles);
  return description;
}

/**
 * Puts each declaration on one line, which keeps the file small and its diffs readable.
 * @param {Description} description
 */
function format({ toolkit, core, deprecated, ...sections }) {
  const lists = Object.entries({ toolkit, core, deprecated }).map(
    ([name, value]) => `  "${name}": ${JSON.stringify(value)}`,
  );
  const blocks = Object.entries(sections).map(([section, entries]) => {
    const lines = Object.entries(entries).map(
      ([name, value]) => `\n    "${name}": ${JSON.stringify(value)}`,
    );
    return `  "${section}": {${lines.join(',')}\n  }`;
  });
  return `{\n${[...lists, ...blocks].join(',\n')}\n}\n`;
}

if (require.main === module) {
  /** @type {Annotations} */
  const { libraries, roles } = JSON.parse(
    fs.readFileSync(`${API_FOLDER}/annotations.json`, 'utf8'),
  );
  for (const [name, library] of Object.entries(libraries)) {
    fs.writeFileSync(`${API_FOLDER}/${name}.json`, format(describe(library, roles)));
  }
}

module.exports = { describe, format };
