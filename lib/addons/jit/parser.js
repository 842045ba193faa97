'use strict';

// Acorn, extended so that no text takes it to the end of the stack, where V8 may end the process.

const acorn = require('acorn');
const { MAX_DECLARATIONS } = require('./limits');

/** The methods by which acorn recurses, each with the share of the stack that a call stands for. */
const STACK_COSTS = {
  nextToken: 1,
  parseBindingAtom: 3,
  parseExprAtom: 3,
  parseExprOp: 1,
  parseMaybeAssign: 1,
  parseMaybeUnary: 1,
  parseStatement: 2,
};
/** This is 250 brackets or a chain of 1,250 `?:`, and about half of Node's stack. */
const MAX_STACK_COST = 1300;

/** A text that may be valid JavaScript, but passes a limit. */
class LimitError extends Error {
  /**
   * @param {string} message
   * @param {number} pos where in the text, as in acorn's own errors
   */
  constructor(message, pos) {
    super(message);
    this.pos = pos;
  }
}

/** Acorn's typings leave out the methods that plugins override. */
const Base = /** @type {new (options: acorn.Options, text: string) => any} */ (
  /** @type {unknown} */ (acorn.Parser)
);

class Parser extends Base {
  stackCost = 0;
  #declarations = 0;
  #chainStart = -1;

  /**
   * Acorn calls this again for each further operator of `a + b + c`. Here that is a loop.
   * @param {acorn.Node} left
   * @param {number} start
   * @param {unknown[]} rest
   */
  parseExprOp(left, start, ...rest) {
    const outer = this.#chainStart;
    if (start === outer) return left;
    this.#chainStart = start;
    let chain = left;
    for (let shorter; chain !== shorter;) {
      shorter = chain;
      chain = super.parseExprOp(shorter, start, ...rest);
    }
    this.#chainStart = outer;
    return chain;
  }

  /**
   * Reads a chain of `else if` in a loop.
   * @param {any} first
   */
  parseIfStatement(first) {
    const links = [first];
    for (const link of links) {
      this.next();
      link.test = this.parseParenExpression();
      link.consequent = this.parseStatement('if');
      if (!this.eat(acorn.tokTypes._else)) link.alternate = null;
      else if (this.type === acorn.tokTypes._if) links.push((link.alternate = this.startNode()));
      else link.alternate = this.parseStatement('if');
    }
    for (const link of links) this.finishNode(link, 'IfStatement');
    return first;
  }

  /** @param {unknown[]} args */
  declareName(...args) {
    if (++this.#declarations > MAX_DECLARATIONS) {
      throw new LimitError(`A function may declare at most ${MAX_DECLARATIONS} names`, this.start);
    }
    super.declareName(...args);
  }

  /** Checking a pattern would recurse, and typing refuses every regular expression anyway. */
  validateRegExpPattern() {}
}

for (const [name, cost] of Object.entries(STACK_COSTS)) {
  const method = Parser.prototype[name];
  /** @type {(this: Parser, ...args: unknown[]) => unknown} */
  Parser.prototype[name] = function (...args) {
    if ((this.stackCost += cost) > MAX_STACK_COST) {
      throw new LimitError('This is nested too deeply. Give some of its parts names', this.start);
    }
    const result = method.apply(this, args);
    this.stackCost -= cost;
    return result;
  };
}

/** @type {(text: string) => acorn.Program} */
const parse = (text) => new Parser({ ecmaVersion: 'latest' }, text).parse();

exports.LimitError = LimitError;
exports.parse = parse;
