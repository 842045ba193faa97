'use strict';

const { Refusal, isExpression, read } = require('./types');

/** @import { Variable } from '../ir' */
/** @import { Builder } from './builder' */
/** @import { Value } from './value' */
/**
 * @typedef {object} Binding
 * @property {Value} [value] if it cannot change
 * @property {Variable} [variable] if it can be assigned
 */

class Scope {
  /** @type {Map<string, Binding>} */
  bindings = new Map();

  /** @param {Scope} [outer] */
  constructor(outer) {
    this.outer = outer;
  }

  within() {
    return new Scope(this);
  }

  /**
   * @param {string} name
   * @returns {Binding | undefined}
   */
  find(name) {
    return this.bindings.get(name) ?? this.outer?.find(name);
  }

  /** @param {string} name */
  #declared(name) {
    const binding = this.find(name);
    if (binding?.value || binding?.variable) return binding;
    if (binding) throw new Refusal(`'${name}' is used before its declaration`, ReferenceError);
    throw new Refusal(
      `'${name}' is captured from outside, where the GPU cannot see. Pass it as an argument, or in ` +
        'constants or functions. If a build tool renamed it, read it from gpu.constants or gpu.functions',
      ReferenceError,
    );
  }

  /**
   * @param {Builder} builder
   * @param {string} name
   * @returns {Value}
   */
  read(builder, name) {
    const { value, variable } = this.#declared(name);
    if (!variable || (value && !variable.isAssigned)) return /** @type {Value} */ (value);
    if (!variable.type) {
      const { source, node } = builder.place;
      builder.doubt ??= source.error(node, TypeError, `'${name}' is never given a value`);
    }
    return read(variable);
  }

  /** @param {string} name */
  assignable(name) {
    const { value, variable } = this.#declared(name);
    if (variable) return variable;
    const isConst = value && isExpression(value);
    throw new Refusal(
      `'${name}' ${isConst ? 'is constant' : 'holds no number, bigint or boolean'}, and cannot be assigned`,
    );
  }
}

exports.Scope = Scope;
