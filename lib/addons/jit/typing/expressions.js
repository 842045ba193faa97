'use strict';

// Types expressions, and turns their effects into statements.

const { isCoverageCounter, namedFunctionIn } = require('./build-tools');
const { FALSE, TRUE } = require('./builder');
const { arrayOf, memberOf, typeNamedBy } = require('./members');
const { binary, unary } = require('./operators');
const types = require('./types');

/** @import * as acorn from 'acorn' */
/** @import { Access, Expression } from '../ir' */
/** @import { Builder } from './builder' */
/** @import { Scope } from './scope' */
/** @import { Value } from './value' */
/** @typedef {'value' | 'test' | 'effects'} Use what the code around wants of an expression */

const { NOTHING, Refusal, checkExpression, constant, toBoolean, unsupported } = types;

/** @type {Record<string, string | undefined>} */
const ADVICE = {
  NewExpression: 'For an array, use gpu.local() or gpu.shared()',
  ForOfStatement: 'Count up to .length',
};

/** @param {acorn.Node} node */
function refuseSyntax({ type }) {
  const words = type.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase();
  return unsupported(`${/^[aeio]/.test(words) ? 'An' : 'A'} ${words}`, ADVICE[type]);
}

/** @type {(access: Access) => Expression} */
const load = (access) => ({ kind: 'load', type: types.typeOfElement(access.array.dtype), access });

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
        for (const earlier of node.expressions.slice(0, -1)) this.effects(earlier);
        return this.value(node.expressions[node.expressions.length - 1], use);
      case 'UnaryExpression':
        return this.#unary(node, use);
      case 'BinaryExpression': {
        const [a, b] = builder.inOrder(
          [node.left, node.right].map((side) => () => this.expression(side)),
        );
        return binary(builder, node.operator, checkExpression(a), checkExpression(b));
      }
      case 'LogicalExpression':
        return this.#logical(
          node.operator,
          node.left,
          (inner) => this.value(node.right, inner),
          use,
        );
      case 'ConditionalExpression': {
        const arms = [node.consequent, node.alternate].map((arm) => () => this.value(arm, use));
        return this.#branch(this.test(node.test), arms, use);
      }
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

  /**
   * @param {Expression} test
   * @param {(() => Value)[]} arms
   * @param {Use} use
   */
  #branch(test, arms, use) {
    const { builder } = this;
    if (use !== 'effects') {
      const finish = use === 'test' ? toBoolean : (/** @type {Expression} */ value) => value;
      return builder.choose(
        test,
        arms.map((arm) => () => finish(checkExpression(arm()))),
      );
    }
    const [then, otherwise] = arms.map((arm) => builder.collect(arm).statements);
    builder.emit({ kind: 'if', test, then, otherwise });
    return NOTHING;
  }

  /**
   * @param {string} operator
   * @param {acorn.AnyNode | Expression} left
   * @param {(use: Use) => Value} right
   * @param {Use} use
   */
  #logical(operator, left, right, use) {
    if (operator === '??') throw unsupported("'??'", 'No value there is undefined');
    const isAnd = operator === '&&';
    let first = 'start' in left ? this.expression(left, use === 'value' ? use : 'test') : left;
    if (use !== 'value' || first.type === 'boolean') first = toBoolean(first);
    else first = this.builder.simplify(first);
    const shortCut = first.type === 'boolean' ? (isAnd ? FALSE : TRUE) : first;
    const arms = [() => right(use), () => shortCut];
    return this.#branch(toBoolean(first), isAnd ? arms : arms.reverse(), use);
  }

  /** @param {acorn.MemberExpression} node */
  #member(node) {
    const object = this.value(node.object);
    const { property } = node;
    if (!node.computed && property.type === 'Identifier') {
      return memberOf(this.builder, object, property.name);
    }
    const key = this.value(property);
    if (key.kind === 'text') return memberOf(this.builder, object, key.text);
    const item =
      object.kind === 'list' && key.kind === 'constant'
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
    const array = arrayOf(builder, this.value(node.object));
    builder.noteWrite(array);
    const index = this.expression(node.property);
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
   * The same element, with its index worked out once.
   * @param {acorn.MemberExpression} node
   * @returns {{ node: acorn.AnyNode, inner: Expressions }}
   */
  #withSavedIndex(node) {
    if (!node.computed) return { node, inner: this };
    const scope = this.scope.within();
    scope.bindings.set('#index', {
      value: this.builder.save(this.expression(node.property), 'index'),
    });
    const property = /** @type {acorn.Identifier} */ ({
      ...node.property,
      type: 'Identifier',
      name: '#index',
    });
    return { node: { ...node, property }, inner: new Expressions(this.builder, scope) };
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
exports.refuseSyntax = refuseSyntax;
