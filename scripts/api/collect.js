'use strict';

// Takes declarations from clang's syntax tree. Their numbers are left as zeros.

/** @import { Field, Prototype, Type } from './description' */
/**
 * @typedef {object} Node
 * @property {string} id
 * @property {string} kind
 * @property {string} [name]
 * @property {{ qualType: string }} type
 * @property {'struct' | 'union'} tagUsed
 * @property {boolean} [isBitfield]
 * @property {string} [storageClass]
 * @property {Node} [decl]
 * @property {Node[]} [inner]
 */

const STANDARD_TYPE = /^(size_t|u?int\d+_t)$/;

/** @type {(node: Node, kind: string) => Node[]} */
const childrenOf = (node, kind) => (node.inner ?? []).filter((child) => child.kind === kind);

class Collector {
  /** @type {Record<string, Type>} */
  types = {};
  /** @type {Set<string>} */
  #started = new Set();

  /** @param {Node} unit */
  constructor(unit) {
    /** @type {(nodes: Node[]) => Map<string, Node>} */
    const byName = (nodes) => new Map(nodes.map((node) => [node.name ?? '', node]));
    this.typedefs = byName(childrenOf(unit, 'TypedefDecl'));
    this.functions = byName(
      childrenOf(unit, 'FunctionDecl').filter((node) => node.storageClass !== 'static'),
    );
    this.definitions = [...childrenOf(unit, 'RecordDecl'), ...childrenOf(unit, 'EnumDecl')].filter(
      (node) => childrenOf(node, 'FieldDecl').length + childrenOf(node, 'EnumConstantDecl').length,
    );
    this.tags = byName(this.definitions);

    /**
     * A struct or enum goes by one name: its first typedef with no version, if it has one.
     * @type {Map<Node | undefined, string>}
     */
    this.names = new Map();
    for (const isVersioned of [false, true]) {
      for (const name of this.typedefs.keys()) {
        const definition = this.#definitionOf(name);
        if (/_v\d+$/.test(name) === isVersioned && !this.names.has(definition)) {
          this.names.set(definition, name);
        }
      }
    }
  }

  /**
   * @param {string} name a typedef's
   * @returns {Node | undefined}
   */
  #definitionOf(name) {
    const typedef = this.typedefs.get(name);
    const spelling = typedef?.type.qualType ?? '';
    if (this.typedefs.has(spelling)) return this.#definitionOf(spelling);
    const tag = /^(?:struct|union|enum) (\w+)$/.exec(spelling)?.[1];
    const id = typedef?.inner?.[0].inner?.[0]?.decl?.id;
    return tag
      ? (this.tags.get(tag) ?? this.definitions.find((node) => node.id === id))
      : undefined;
  }

  /**
   * @param {string} name
   * @param {() => Type} describe
   */
  #add(name, describe) {
    if (this.#started.has(name)) return name;
    this.#started.add(name);
    const type = describe();
    this.types[name] = type;
    return name;
  }

  /** @param {Node} node */
  useDefinition(node) {
    const typedef = this.names.get(node);
    const extra = typedef ? {} : { isTag: /** @type {const} */ (true) };
    return this.#add(typedef ?? node.name ?? '', () => {
      if (node.kind === 'RecordDecl') {
        return {
          kind: node.tagUsed,
          size: 0,
          alignment: 0,
          fields: this.#fieldsOf(node),
          ...extra,
        };
      }
      const values = childrenOf(node, 'EnumConstantDecl').map(({ name }) => [name, 0]);
      return { kind: 'enum', values: Object.fromEntries(values), ...extra };
    });
  }

  /** @param {string} name */
  #useTypedef(name) {
    const definition = this.#definitionOf(name);
    if (definition) return this.useDefinition(definition);
    let spelling = this.typedefs.get(name)?.type.qualType;
    if (!spelling || STANDARD_TYPE.test(name)) return name;
    if (/_v\d+$/.test(spelling)) spelling = this.typedefs.get(spelling)?.type.qualType ?? spelling;

    const [, tag, star] = /^struct (\w+)( \*)?$/.exec(spelling) ?? [];
    if (tag === name) return this.#add(name, () => ({ kind: 'opaque' }));
    return this.#add(name, () =>
      star && !this.tags.has(tag)
        ? { kind: 'handle', tag }
        : { kind: 'alias', type: this.use(spelling) },
    );
  }

  /**
   * Adds every type that a spelling names, and gives the spelling in the names that they go by.
   * @param {string} spelling
   * @returns {string}
   */
  use(spelling) {
    return spelling.replace(/((?:struct|union|enum) )?(\w+)/g, (whole, keyword, name) => {
      if (!keyword) return this.#useTypedef(name);
      const definition = this.tags.get(name);
      return definition
        ? this.useDefinition(definition)
        : this.#add(name, () => ({ kind: 'opaque', isTag: true }));
    });
  }

  /**
   * @param {Node} record
   * @returns {Field[]}
   */
  #fieldsOf(record) {
    const members = record.inner ?? [];
    return members.flatMap((node, i) => {
      if (node.kind !== 'FieldDecl') return [];
      const name = node.name ?? '';
      if (node.isBitfield) throw new Error(`${name} is a bit field, which cannot be described.`);
      const before = members[i - 1];
      return before?.kind === 'RecordDecl' && before.inner
        ? { name, kind: before.tagUsed, fields: this.#fieldsOf(before) }
        : { name, type: this.use(node.type.qualType) };
    });
  }

  /**
   * @param {Node} node
   * @returns {Prototype}
   */
  prototypeOf(node) {
    return {
      returns: this.use(node.type.qualType.split('(')[0].trim()),
      params: childrenOf(node, 'ParmVarDecl').map(({ name, type }, i) => [
        name ?? `arg${i}`,
        this.use(type.qualType),
      ]),
    };
  }
}

/** @param {Node} node */
const isDeprecated = (node) => childrenOf(node, 'DeprecatedAttr').length > 0;

module.exports = { Collector, isDeprecated };
