'use strict';

// Sums of products over labelled axes. The operands are contracted two at a time, by matrix products.

const { check } = require('../../../internal');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { broadcastShape, checkAxes, checkAxis, checkShape, show, sizeOf } = require('../shapes');
const { commonType, widened } = require('../types');
const { checkFlag, checkTensor, checkTensors } = require('./checks');
const { multiplyMatrices } = require('./matmul');
const { parseSubscripts } = require('./subscripts');

const { checkInteger, isPlainObject, typeError } = check;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @typedef {{ region: Region, labels: string[] }} Term a region, with a label for each axis */

/** @type {(term: Term, labels: string[], sizes: Map<string, number>) => Region} a view with those axes */
function arranged({ region, labels: own }, labels, sizes) {
  // A label that an operand has twice takes its diagonal, and one that it lacks broadcasts it.
  const strideOf = (/** @type {string} */ label) =>
    own.reduce(
      (sum, each, axis) =>
        sum + (each === label && region.shape[axis] > 1 ? region.strides[axis] : 0),
      0,
    );
  return region.with(
    labels.map((label) => Number(sizes.get(label))),
    labels.map(strideOf),
  );
}

class Contraction {
  /**
   * @param {Call} call
   * @param {Map<string, number>} sizes of each label
   * @param {import('../../../internal').DType} type
   */
  constructor(call, sizes, type) {
    this.call = call;
    this.sizes = sizes;
    this.type = type;
  }

  /** @param {string[]} labels */
  shapeOf(labels) {
    return labels.map((label) => Number(this.sizes.get(label)));
  }

  /**
   * Multiplies one or two terms element by element, and sums over every label but those that are kept.
   * @param {Term[]} terms
   * @param {string[]} kept
   * @returns {Term}
   */
  #sum(terms, kept) {
    const { call, type } = this;
    const all = [...new Set([...kept, ...terms.flatMap(({ labels }) => labels)])];
    const shape = checkShape(this.shapeOf(all)).slice(0, kept.length);
    const factors = terms.map((term) => arranged(term, all, this.sizes));
    const formula = apply(terms.length > 1 ? 'Multiply' : 'Same', widened(type), ...factors);
    const axes = [...all.keys()].slice(kept.length);
    const region = axes.length > 0 ? call.reduce(formula, { axes }, type) : call.map(formula, type);
    return { region: region.reshape(shape), labels: kept };
  }

  /**
   * @param {Term[]} pair
   * @param {string[]} needed by the result or by another term
   * @returns {Term}
   */
  #contract(pair, needed) {
    const [a, b] = pair.map((term, i) => {
      const kept = [...new Set(term.labels)].filter(
        (label) => needed.includes(label) || pair[1 - i].labels.includes(label),
      );
      return term.labels.every((label) => kept.includes(label)) ? term : this.#sum([term], kept);
    });
    const [ofA, ofB] = [a, b].map(({ labels }) => [...new Set(labels)]);
    const shared = ofA.filter((label) => ofB.includes(label));
    const [batch, inner] = [true, false].map((is) =>
      shared.filter((label) => needed.includes(label) === is),
    );
    const [rows, columns] = [ofA, ofB].map((own) => own.filter((label) => !shared.includes(label)));
    const labels = [...batch, ...rows, ...columns];
    if (inner.length === 0 || rows.length + columns.length === 0) return this.#sum([a, b], labels);

    /** @type {(term: Term, ...groups: string[][]) => Region} */
    const asMatrices = (term, ...groups) => {
      const region = this.call.cast(term.region, this.type);
      const view = arranged({ ...term, region }, groups.flat(), this.sizes);
      return this.call.reshape(
        view,
        groups.map((group) => sizeOf(this.shapeOf(group))),
      );
    };
    const product = multiplyMatrices(
      this.call,
      asMatrices(a, batch, rows, inner),
      asMatrices(b, batch, inner, columns),
    );
    return { region: product.reshape(checkShape(this.shapeOf(labels))), labels };
  }

  /**
   * Each time, it takes the pair whose result is the smallest.
   * @param {Term[]} given
   * @param {string[]} output
   */
  run(given, output) {
    let terms = given;
    while (terms.length > 1) {
      const choices = terms.flatMap((a, i) =>
        terms.slice(i + 1).map((b) => {
          const others = terms.filter((term) => term !== a && term !== b);
          const needed = [...output, ...others.flatMap(({ labels }) => labels)];
          const kept = [...new Set([...a.labels, ...b.labels])].filter((label) =>
            needed.includes(label),
          );
          return { pair: [a, b], others, needed, size: sizeOf(this.shapeOf(kept)) };
        }),
      );
      const { pair, others, needed } = choices.reduce((a, b) => (b.size < a.size ? b : a));
      terms = [...others, this.#contract(pair, needed)];
    }
    const isDone = given.length > 1 && terms[0].labels.join() === output.join();
    return (isDone ? terms[0] : this.#sum(terms, output)).region;
  }
}

/** @type {(call: Call, terms: Term[], output: string[]) => Region} */
function contract(call, terms, output) {
  // Not every contraction comes to a product, which would check it.
  checkFlag(call, 'tf32');
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const { region, labels } of terms) {
    labels.forEach((label, axis) => {
      const [size, known = size] = [region.shape[axis], sizes.get(label)];
      const isRepeat = labels.indexOf(label) < axis;
      if (
        isRepeat
          ? size !== region.shape[labels.indexOf(label)]
          : size !== known && size !== 1 && known !== 1
      ) {
        const shapes = terms.map((term) => show(term.region.shape)).join(', ');
        throw new RangeError(
          `The axis '${label.replace(/\d+/, '...')}' has the sizes ${known} and ${size}, in ${shapes}`,
        );
      }
      sizes.set(label, size === 1 ? known : size);
    });
  }
  return new Contraction(call, sizes, commonType(terms.map(({ region }) => region.type))).run(
    terms,
    output,
  );
}

const einsumOfList = operator({
  arity: 2,
  options: ['tf32'],
  build(call, list, subscripts) {
    const regions = checkTensors('operands', list);
    const { inputs, output } = parseSubscripts(
      subscripts,
      regions.map(({ shape }) => shape),
    );
    return contract(
      call,
      regions.map((region, i) => ({ region, labels: inputs[i] })),
      output,
    );
  },
});

/** @type {(subscripts: unknown, ...operands: unknown[]) => unknown} */
function einsum(subscripts, ...operands) {
  const options = isPlainObject(operands.at(-1)) ? operands.pop() : undefined;
  return einsumOfList(operands, subscripts, options);
}

/** @type {(a: Region, b: Region, axes: unknown) => number[][]} those of each that are summed over */
function pairedAxes(a, b, axes) {
  if (Array.isArray(axes)) {
    if (axes.length !== 2) throw typeError('axes', 'a count, or a list for a and one for b', axes);
    return [checkAxes(axes[0], a.shape), checkAxes(axes[1], b.shape)];
  }
  const count = checkInteger('axes', axes, 0, Math.min(a.shape.length, b.shape.length));
  return [[...a.shape.keys()].slice(a.shape.length - count), [...b.shape.keys()].slice(0, count)];
}

const tensordot = operator({
  arity: 2,
  options: ['axes', 'tf32'],
  build(call, first, second) {
    const [a, b, { axes = 2 }] = [checkTensor('a', first), checkTensor('b', second), call.options];
    const [ofA, ofB] = pairedAxes(a, b, axes);
    if (ofA.length !== ofB.length || ofA.some((axis, i) => a.shape[axis] !== b.shape[ofB[i]]))
      throw new RangeError(
        `The axes ${show(ofA)} of ${show(a.shape)} must match ${show(ofB)} of ${show(b.shape)}`,
      );
    const left = a.shape.map((_, axis) => `a${axis}`);
    const right = b.shape.map((_, axis) => left[ofA[ofB.indexOf(axis)]] ?? `b${axis}`);
    const output = [...left, ...right].filter(
      (label) => left.includes(label) !== right.includes(label),
    );
    return contract(
      call,
      [
        { region: a, labels: left },
        { region: b, labels: right },
      ],
      output,
    );
  },
});

const vecdot = operator({
  arity: 2,
  options: ['axis'],
  build(call, first, second) {
    const { axis = -1 } = call.options;
    const [a, b] = [checkTensor('a', first), checkTensor('b', second)].map((x) =>
      x.moveAxis(checkAxis(axis, x.shape), -1),
    );
    if (a.shape.at(-1) !== b.shape.at(-1))
      throw new RangeError(
        `The shapes ${show(first.shape)} and ${show(second.shape)} must agree on axis ${axis}`,
      );
    const [shape, type] = [broadcastShape([a.shape, b.shape]), commonType([a.type, b.type])];
    const products = apply('Multiply', widened(type), a, b);
    return call.reduce(products, { axes: [shape.length - 1] }, type).reshape(shape.slice(0, -1));
  },
});

exports.einsum = einsum;
exports.tensordot = tensordot;
exports.vecdot = vecdot;
