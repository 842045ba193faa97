'use strict';

// Reads the toolkit's headers and src/api/annotations.json, and writes src/api/LIBRARY.json.

const fs = require('node:fs');
const path = require('node:path');
const { compileWithToolkit, includeHeaders } = require('./toolkit');

/** @import { Annotations, Description, Field, Type } from './description' */
/**
 * A node of clang's syntax tree.
 * @typedef {object} Node
 * @property {string} id
 * @property {string} kind
 * @property {string} [name]
 * @property {{ qualType: string }} type
 * @property {'struct' | 'union'} tagUsed
 * @property {Node} [decl]
 * @property {Node[]} [inner]
 */

const API_FOLDER = path.join(__dirname, '../../src/api');
const STANDARD_TYPE = /^(size_t|u?int\d+_t)$/;

/** @type {(node: Node, kind: string) => Node[]} */
const childrenOf = (node, kind) => (node.inner ?? []).filter((child) => child.kind === kind);

/** Collects declarations from a syntax tree. Their numbers are left for `measure`. */
class Collector {
  /** @type {Record<string, Type>} */
  types = {};

  /** @param {Node} unit */
  constructor(unit) {
    /** @type {(kind: string) => Map<string | undefined, Node>} */
    const byName = (kind) => new Map(childrenOf(unit, kind).map((node) => [node.name, node]));
    this.typedefs = byName('TypedefDecl');
    this.functions = byName('FunctionDecl');
    this.byId = new Map(unit.inner?.map((node) => [node.id, node]));
  }

  /**
   * Adds every type that `spelling` names.
   * @param {string} spelling
   */
  use(spelling) {
    for (const name of spelling.match(/\w+/g) ?? []) {
      const node = this.typedefs.get(name);
      if (node && !this.types[name] && !STANDARD_TYPE.test(name)) {
        this.types[name] = this.typeOf(node);
      }
    }
    return spelling;
  }

  /**
   * @param {Node} typedef
   * @returns {Type}
   */
  typeOf(typedef) {
    const spelling = typedef.type.qualType;
    const versioned = this.typedefs.get(spelling);
    if (versioned && /_v\d+$/.test(spelling)) return this.typeOf(versioned);

    const handle = /^struct (\w+) \*$/.exec(spelling);
    if (handle) return { kind: 'handle', tag: handle[1] };

    const declaration = this.byId.get(typedef.inner?.[0].inner?.[0]?.decl?.id ?? '');
    if (declaration?.kind === 'EnumDecl') {
      const values = childrenOf(declaration, 'EnumConstantDecl').map(({ name }) => [name, 0]);
      return { kind: 'enum', values: Object.fromEntries(values) };
    }
    if (declaration?.kind === 'RecordDecl') {
      return { kind: declaration.tagUsed, size: 0, fields: this.fieldsOf(declaration) };
    }
    return { kind: 'alias', type: this.use(spelling) };
  }

  /**
   * @param {Node} record
   * @returns {Field[]}
   */
  fieldsOf(record) {
    const members = record.inner ?? [];
    return members.flatMap((node, i) => {
      if (node.kind !== 'FieldDecl') return [];
      const name = node.name ?? '';
      const unnamedType = members[i - 1];
      return unnamedType?.kind === 'RecordDecl'
        ? { name, kind: unnamedType.tagUsed, fields: this.fieldsOf(unnamedType) }
        : { name, type: this.use(node.type.qualType) };
    });
  }

  /**
   * @param {string} symbol
   * @returns {Description['functions'][string]}
   */
  prototypeOf(symbol) {
    const node = this.functions.get(symbol);
    if (!node) throw new Error(`The headers do not declare ${symbol}.`);
    return {
      symbol,
      returns: this.use(node.type.qualType.split('(')[0].trim()),
      params: childrenOf(node, 'ParmVarDecl').map(({ name = '', type }) => [
        name,
        this.use(type.qualType),
      ]),
    };
  }
}

/**
 * Fills in every number of a description, by asking a compiled program.
 * @param {Description} description
 * @param {Annotations} library
 */
function measure(description, library) {
  /** @type {[target: any, key: string, expression: string][]} */
  const questions = [[description, 'toolkit', library.versionMacro]];
  for (const name of library.macros) questions.push([description.constants, name, name]);

  /** @type {(type: string, fields: Field[], prefix: string) => void} */
  const askOffsets = (type, fields, prefix) => {
    for (const field of fields) {
      const member = prefix + field.name;
      if (field.fields) askOffsets(type, field.fields, field.name ? `${member}.` : prefix);
      else questions.push([field, 'offset', `offsetof(${type}, ${member})`]);
    }
  };
  for (const [name, type] of Object.entries(description.types)) {
    if (type.kind === 'enum') {
      for (const key of Object.keys(type.values)) questions.push([type.values, key, key]);
    } else if ('fields' in type) {
      questions.push([type, 'size', `sizeof(${name})`]);
      askOffsets(name, type.fields, '');
    }
  }

  const prints = questions.map(([, , value]) => `printf("%lld\\n", (long long)(${value}));`);
  const source = `${includeHeaders(library)}int main(void) {\n${prints.join('\n')}\n}\n`;
  const answers = compileWithToolkit('clang', source, { run: true }).split('\n');
  questions.forEach(([target, key], i) => (target[key] = Number(answers[i])));
}

/**
 * @param {Annotations} library
 * @returns {Description}
 */
function describe(library) {
  const flags = ['-Xclang', '-ast-dump=json'];
  const collector = new Collector(
    JSON.parse(compileWithToolkit('clang', includeHeaders(library), { flags })),
  );
  const functions = Object.fromEntries(
    library.symbols.map((symbol) => [symbol.replace(/_v\d+$/, ''), collector.prototypeOf(symbol)]),
  );
  library.types.forEach((name) => collector.use(name));
  const description = { toolkit: 0, constants: {}, types: collector.types, functions };
  measure(description, library);
  return description;
}

/**
 * Puts each declaration on one line, which keeps the file small and its diffs readable.
 * @param {Description} description
 */
function format({ toolkit, ...sections }) {
  const blocks = Object.entries(sections).map(([section, entries]) => {
    const lines = Object.entries(entries).map(
      ([name, value]) => `\n    "${name}": ${JSON.stringify(value)}`,
    );
    return `  "${section}": {${lines.join(',')}\n  }`;
  });
  return `{\n  "toolkit": ${toolkit},\n${blocks.join(',\n')}\n}\n`;
}

/** @type {Record<string, Annotations>} */
const libraries = JSON.parse(fs.readFileSync(path.join(API_FOLDER, 'annotations.json'), 'utf8'));
for (const [name, library] of Object.entries(libraries)) {
  fs.writeFileSync(path.join(API_FOLDER, `${name}.json`), format(describe(library)));
}
