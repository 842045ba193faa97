'use strict';

// Types expressions, and turns their effects into statements.

const { isCoverageCounter, namedFunctionIn } = require('./build-tools');
const { FALSE, TRUE } = require('./builder');
const { choose, chooseFirst, linksOf } = require('./choices');
const { arrayOf, memberOf, typeNamedBy } = require('./members');
const { ONE_INDEX, checkBeforeComma, checkComparison } = require('./mistakes');
const { binary, unary } = require('./operators');
const { ADVICE, refuseSyntax } = require('./syntax');
const types = require('./types');

/** @import * as acorn from 'acorn' */
/** @import { Access, Expression } from '../ir' */
/** @import { Builder } from './builder' */
/** @import { Scope } from './scope' */
/** @import { Value } from './value' */
/** @typedef {'value' | 'test' | 'effects'} Use what the code around wants of an expression */

const { NOTHING, Refusal, checkExpression, constant, toBoolean, unsupported } = types;

/** @type {(access: Access) => Expression} */
const load = (access) => ({ kind: 'load', type: types.typeOfElement(access.array.dtype), access });

/**
 * What one arm of a choice gives to the code around it.
 * @type {(use: Use, value: Value) => Expression | undefined}
 */
function resultFor(use, value) {
  if (use === 'effects') return undefined;
  return use === 'test' ? toBoolean(checkExpression(value)) : checkExpression(value);
}

class Expressions {
  /**
   * @param {Builder} builder
   * @param {Scope} scope
   */
  constructor(builder, scope) {
    this.builder = builder;
    this.scope = scope;
  }

  /**
   * @param {acorn.AnyNode} node
   * @param {Use} use
   * @returns {Value}
   */
  value(node, use = 'value') {
    return this.builder.at(node, () => this.#lower(node, use));
  }

  /**
   * @param {acorn.AnyNode} node
   * @param {Use} [use]
   */
  expression(node, use) {
    const value = this.value(node, use);
    return this.builder.at(node, () => checkExpression(value));
  }

  /** @param {acorn.AnyNode} node */
  test(node) {
    return toBoolean(this.expression(node, 'test'));
  }

  /** @param {acorn.AnyNode | null | undefined} node */
  effects(node) {
    if (node) this.value(node, 'effects');
  }

  /**
   * An expression in a place where a comma is more likely meant to list several values.
   * @param {acorn.AnyNode} node
   * @param {'index' | 'case' | 'test'} where
   * @returns {Value}
   */
  single(node, where) {
    const { builder } = this;
    const use = where === 'test' ? where : 'value';
    if (node.type !== 'SequenceExpression') return this.value(node, use);
    for (const earlier of node.expressions.slice(0, -1)) {
      const { statements } = builder.collect(() => this.effects(earlier));
      builder.at(earlier, () => checkBeforeComma(earlier, statements, where));
      builder.emitAll(statements);
    }
    return builder.at(node, () =>
      this.single(node.expressions[node.expressions.length - 1], where),
    );
  }

  /**
   * @param {acorn.AnyNode} node
   * @param {Use} use
   * @returns {Value}
   */
  #lower(node, use) {
    const { builder, scope } = this;
    switch (node.type) {
      case 'Literal':
        if (typeof node.value === 'string') return { kind: 'text', text: node.value };
        if (typeof node.value === 'object' || node.value === undefined)
          throw unsupported(`${node.raw}`);
        return constant(node.value);
      case 'TemplateLiteral':
        if (node.expressions.length > 0) throw refuseSyntax(node);
        return { kind: 'text', text: node.quasis[0].value.raw };
      case 'Identifier':
        return scope.read(builder, node.name);
      case 'ArrowFunctionExpression':
      case 'FunctionExpression':
        return { kind: 'closure', node, scope, source: builder.frame.source };
      case 'ArrayExpression':
        return { kind: 'list', values: node.elements.map((item) => this.#constantIn(item)) };
      case 'SequenceExpression':
        if (use === 'test') return this.single(node, use);
        for (const earlier of node.expressions.slice(0, -1)) this.effects(earlier);
        return this.value(node.expressions[node.expressions.length - 1], use);
      case 'UnaryExpression':
        return this.#unary(node, use);
      case 'BinaryExpression':
        return this.#binaryChain(node);
      case 'LogicalExpression':
        return this.#logicalChain(node, use);
      case 'ConditionalExpression':
        return this.#conditionalChain(node, use);
      case 'AssignmentExpression':
        return this.#assignment(node, use);
      case 'UpdateExpression':
        return isCoverageCounter(node, scope) ? NOTHING : this.#update(node, use);
      case 'MemberExpression':
        return this.#member(node);
      case 'CallExpression':
        return this.#call(node, use);
      default:
        throw refuseSyntax(node);
    }
  }

  /** @param {acorn.AnyNode | null} node */
  #constantIn(node) {
    const item = node && this.value(node);
    if (item?.kind === 'constant') return item.value;
    throw unsupported('An array literal that is not all constants', ADVICE.NewExpression);
  }

  /**
   * @param {acorn.UnaryExpression} node
   * @param {Use} use
   */
  #unary({ operator, argument }, use) {
    if (operator === 'typeof' || operator === 'delete') throw unsupported(`'${operator}'`);
    // Minifiers write !function () {}() for its effects.
    if (operator === 'void' || (operator === '!' && use === 'effects')) {
      this.effects(argument);
      return NOTHING;
    }
    return unary(operator, operator === '!' ? this.test(argument) : this.expression(argument));
  }

  /** @param {acorn.BinaryExpression} node */
  #binaryChain(node) {
    const { builder } = this;
    const links = linksOf(node, 'left').reverse();
    /** @type {(left: Expression, link: acorn.BinaryExpression) => Expression} */
    const extend = (left, link) => {
      const [a, b] = builder
        .inOrder([() => builder.shallow(left), () => builder.shallow(this.expression(link.right))])
        .map(checkExpression);
      checkComparison(link, b);
      return binary(builder, link.operator, a, b);
    };
    let value = this.expression(links[0].left);
    for (const link of links) value = builder.at(link, () => extend(value, link));
    return value;
  }

  /**
   * @param {acorn.LogicalExpression} node
   * @param {Use} use
   */
  #logicalChain(node, use) {
    const links = linksOf(node, 'left').reverse();
    const useOfLeft = use === 'value' ? use : 'test';
    /** @type {Value} */
    let value = this.expression(links[0].left, useOfLeft);
    for (const link of links) {
      const left = checkExpression(value);
      /** @param {Use} inner */
      const right = (inner) => this.value(link.right, inner);
      value = this.builder.at(link, () =>
        this.#logical(link.operator, left, right, link === node ? use : useOfLeft),
      );
    }
    return value;
  }

  /**
   * @param {acorn.ConditionalExpression} node
   * @param {Use} use
   */
  #conditionalChain(node, use) {
    const links = linksOf(node, 'alternate');
    const arms = [...links.map(({ consequent }) => consequent), links[links.length - 1].alternate];
    const chosen = chooseFirst(
      this.builder,
      links.map(
        ({ test }) =>
          () =>
            this.test(test),
      ),
      arms.map((arm) => () => resultFor(use, this.value(arm, use))),
    );
    return chosen ?? NOTHING;
  }

  /**
   * @param {string} operator
   * @param {Expression} left
   * @param {(use: Use) => Value} right
   * @param {Use} use
   */
  #logical(operator, left, right, use) {
    if (operator === '??') throw unsupported("'??'", 'No value there is undefined');
    const { builder } = this;
    const isAnd = operator === '&&';
    const isTest = use !== 'value' || left.type === 'boolean';
    const first = isTest ? builder.shallow(toBoolean(left)) : builder.simplify(left);
    const shortCut = isTest ? (isAnd ? FALSE : TRUE) : first;
    const arms = [() => resultFor(use, right(use)), () => resultFor(use, shortCut)];
    return choose(builder, toBoolean(first), isAnd ? arms : arms.reverse()) ?? NOTHING;
  }

  /**
   * What stands in the square brackets of an element.
   * @param {Value} object
   * @param {acorn.MemberExpression} node
   */
  #key(object, node) {
    const isSecond = node.object.type === 'MemberExpression' && types.isExpression(object);
    if (isSecond || node.property.type === 'ArrayExpression') throw new Refusal(ONE_INDEX);
    return this.single(node.property, 'index');
  }

  /** @param {acorn.MemberExpression} node */
  #member(node) {
    const object = this.value(node.object);
    const { property } = node;
    if (!node.computed && property.type === 'Identifier') {
      return memberOf(this.builder, object, property.name);
    }
    const key = this.#key(object, node);
    if (key.kind === 'text') return memberOf(this.builder, object, key.text);
    const item =
      object.kind === 'list' && key.kind === 'constant' && key.type !== 'boolean'
        ? object.values[Number(key.value)]
        : undefined;
    if (item !== undefined) return constant(item);
    return load(this.builder.access(arrayOf(this.builder, object), checkExpression(key)));
  }

  /**
   * Evaluates the left side of an assignment, and then `right`.
   * @param {acorn.AnyNode} node
   * @param {boolean} reads whether the old value is wanted
   * @param {() => Value} right
   */
  #target(node, reads, right) {
    const { builder, scope } = this;
    if (node.type === 'Identifier') {
      const variable = builder.at(node, () => scope.assignable(node.name));
      const [old, value] = builder.inOrder([() => (reads ? this.value(node) : NOTHING), right]);
      return {
        old,
        value,
        write: (/** @type {Expression} */ next) => builder.assign(variable, next),
      };
    }
    if (node.type !== 'MemberExpression' || !node.computed) {
      throw unsupported('An assignment to anything but a variable or an element');
    }
    const object = this.value(node.object);
    const index = builder.at(node.property, () => checkExpression(this.#key(object, node)));
    const array = arrayOf(builder, object);
    builder.noteWrite(array);
    const access = builder.at(node, () =>
      builder.access(array, reads ? builder.simplify(index, 'index') : index),
    );
    const [held, old, value] = builder.inOrder([
      () => access.index,
      () => (reads ? load(access) : NOTHING),
      right,
    ]);
    const target = held === access.index ? access : { ...access, index: checkExpression(held) };
    /** @param {Expression} next */
    const write = (next) =>
      builder.emit({ kind: 'store', access: target, value: types.toStorable(array.dtype, next) });
    return { old, value, write };
  }

  /**
   * @param {(value: Expression) => void} write
   * @param {Expression} value
   * @param {Use} use
   */
  #write(write, value, use) {
    const kept = use === 'effects' ? value : this.builder.save(value);
    write(kept);
    return use === 'effects' ? NOTHING : kept;
  }

  /**
   * @param {acorn.AssignmentExpression} node
   * @param {Use} use
   */
  #assignment({ operator, left, right }, use) {
    const symbol = operator.slice(0, -1);
    if (['&&', '||', '??'].includes(symbol)) {
      // The right side runs later, and may change what the index was made from.
      const place =
        left.type === 'MemberExpression' ? this.#withSavedIndex(left) : { node: left, inner: this };
      const assign = () => {
        const { value, write } = place.inner.#target(place.node, false, () =>
          this.expression(right),
        );
        return this.#write(write, checkExpression(value), use);
      };
      return this.#logical(symbol, place.inner.expression(place.node), assign, use);
    }
    const { old, value, write } = this.#target(left, symbol !== '', () => this.expression(right));
    const given = checkExpression(value);
    return this.#write(
      write,
      symbol ? binary(this.builder, symbol, checkExpression(old), given) : given,
      use,
    );
  }

  /**
   * The same element, with its array and its index worked out once.
   * @param {acorn.MemberExpression} node
   * @returns {{ node: acorn.AnyNode, inner: Expressions }}
   */
  #withSavedIndex(node) {
    if (!node.computed) return { node, inner: this };
    const scope = this.scope.within();
    const array = this.value(node.object);
    const index = this.builder.save(checkExpression(this.#key(array, node)), 'index');
    scope.bindings.set('#object', { value: array }).set('#property', { value: index });
    const [object, property] = /** @type {const} */ (['object', 'property']).map(
      (key) =>
        /** @type {acorn.Identifier} */ ({ ...node[key], type: 'Identifier', name: `#${key}` }),
    );
    return { node: { ...node, object, property }, inner: new Expressions(this.builder, scope) };
  }

  /**
   * @param {acorn.UpdateExpression} node
   * @param {Use} use
   */
  #update({ operator, argument, prefix }, use) {
    const { builder } = this;
    const { old, write } = this.#target(argument, true, () => NOTHING);
    const number = types.toNumeric(checkExpression(old));
    const before = prefix || use === 'effects' ? number : builder.save(number);
    const next = binary(builder, operator[0], before, constant(before.type === 'bigint' ? 1n : 1));
    const after = this.#write(write, next, prefix ? use : 'effects');
    return prefix || use === 'effects' ? after : before;
  }

  /**
   * @param {acorn.CallExpression} node
   * @param {Use} use
   */
  #call(node, use) {
    const { builder, scope } = this;
    const named = namedFunctionIn(node, scope);
    if (named) return this.value(named);
    const callee = this.value(node.callee);
    const args = builder.inOrder(
      node.arguments.map((arg) => () => typeNamedBy(arg, scope) ?? this.value(arg)),
    );
    // Required here, since a function's statements need this module too.
    if (callee.kind === 'closure') return require('./calls').inline(builder, callee, args, use);
    if (callee.kind === 'array' || callee.kind === 'list')
      throw new Refusal('An array cannot be called. For an element, write a[i]');
    if (callee.kind !== 'builtin')
      throw new Refusal(
        `Only a function can be called, and this is ${types.describeValue(callee)}`,
      );
    const [least, most] = callee.arity;
    if (args.length < least || args.length > most) {
      throw new Refusal(
        `${callee.name} takes ${least} argument${least === 1 ? '' : 's'}, but got ${args.length}`,
      );
    }
    return callee.call(builder, args);
  }
}

exports.Expressions = Expressions;
