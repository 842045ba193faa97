'use strict';

// Matrix products with NumPy's rules, in the layouts that cuBLASLt takes.

const { check } = require('../../internal');
const { runProduct } = require('./cublas');
const { apartFrom, copyOf, layerTargets, operateWithPrecision, sumInto } = require('./layer');
const { addressOf, alignmentOf } = require('./library');
const { clear, contiguous, deliver, mapInto } = require('./map');
const { PACK_BYTES } = require('./packs');
const { broadcastShape, isSameShape, mergeAxes, show, sizeOf } = require('./shapes');
const { typeOf, viewWith } = require('./tensor');
const { checkBias, checkFloats, checkGradient, checkSameType, widened } = require('./types');

const { checkChoice } = check;

/** @import { Call } from './call' */
/** @import { Matrix } from './cublas' */
/** @import { Shape } from './shapes' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ bias?: Tensor, activation?: string }} Epilogue the activation is one of kernels/functions.cuh */

const ACTIVATIONS = { relu: 'Relu', gelu: 'Gelu' };

/** @type {(tensor: Tensor, axis: number) => Tensor} with a new axis of one element there */
const withAxis = (tensor, axis) =>
  viewWith(tensor, tensor.shape.toSpliced(axis, 0, 1), tensor.strides.toSpliced(axis, 0, 0));

/** @param {Tensor} tensor */
function flipped(tensor) {
  const axes = [...tensor.shape.keys()];
  return tensor.transpose([...axes.slice(0, -2), ...axes.slice(-2).reverse()]);
}

/** @type {(call: Call, tensor: Tensor) => Tensor} with every axis but the last as one */
const asRows = (call, tensor) =>
  tensor.shape.length === 2
    ? tensor
    : contiguous(call, tensor).reshape([
        sizeOf(tensor.shape.slice(0, -1)),
        ...tensor.shape.slice(-1),
      ]);

/**
 * @param {Tensor} tensor [...batches, rows, columns]
 * @returns {Matrix | undefined} nothing, if its strides do not suit cuBLASLt
 */
function matrixOf(tensor) {
  const { shape, strides } = tensor;
  const [[rows, columns], [down, across]] = [shape.slice(-2), strides.slice(-2)];
  const batches = mergeAxes(shape.slice(0, -2), [strides.slice(0, -2)]);
  const batchStep = batches[0]?.steps[0] ?? 0;
  const isTransposed = columns > 1 && across !== 1;
  const [lines, length, step, inner] = isTransposed
    ? [columns, rows, across, down]
    : [rows, columns, down, across];
  const pitch = lines > 1 ? step : length;
  if (batches.length > 1 || batchStep < 0 || pitch < length || (length > 1 && inner !== 1))
    return undefined;
  const { bytes } = typeOf(tensor);
  const alignment = alignmentOf(addressOf(tensor), batchStep * bytes);
  return { rows, columns, isTransposed, pitch, batchStep, alignment };
}

/**
 * @param {Call} call
 * @param {Tensor[]} operands a packed result, and two factors with as many axes, none empty
 * @param {Epilogue} fused
 */
function tryProduct(call, operands, { bias, activation }) {
  const tensors = operands.map((tensor) => (matrixOf(tensor) ? tensor : contiguous(call, tensor)));
  const product = {
    dtype: operands[0].dtype,
    tf32: call.options.tf32 === true,
    batches: sizeOf(operands[0].shape.slice(0, -2)),
    epilogue: [activation?.toUpperCase(), bias && 'BIAS'].filter(Boolean).join('_') || 'DEFAULT',
    matrices: tensors.map((tensor) => /** @type {Matrix} */ (matrixOf(tensor))),
  };
  if (!bias) return runProduct(call, product, tensors);
  // cuBLASLt cannot be told that a bias is not aligned.
  const isSound = bias.isContiguous && addressOf(bias) % PACK_BYTES === 0;
  return runProduct(call, product, [...tensors, isSound ? bias : copyOf(call, bias)]);
}

/** @type {(call: Call, out: Tensor, a: Tensor, b: Tensor, epilogue: Epilogue) => void} `out` is packed */
function multiply(call, out, a, b, { bias, activation }) {
  if (out.length === 0) return;
  const type = widened(typeOf(out));
  const batches = out.shape.slice(0, -2);
  // Batches that share one b are a single taller product.
  const operands =
    b.shape.length === 2 && a.isContiguous
      ? [asRows(call, out), asRows(call, a), b]
      : [out, ...[a, b].map((each) => each.broadcastTo([...batches, ...each.shape.slice(-2)]))];
  // cuBLASLt's GELU is an approximation, which only 16 bits cannot tell from the real one.
  const isFused = activation !== 'Gelu' || type !== typeOf(out);
  const fused = { bias, activation: isFused ? activation : undefined };

  let left = { bias, activation };
  if (a.length === 0) clear(call, out);
  else if (tryProduct(call, operands, fused))
    left = { bias: undefined, activation: isFused ? undefined : activation };
  else if (!tryProduct(call, operands, {}))
    throw new RangeError(
      `cuBLASLt has no product of ${a.dtype} ${show(a.shape)} and ${show(b.shape)}`,
    );
  if (left.bias) mapInto(call, { name: 'Add', type, inputs: [out, left.bias] }, out);
  if (left.activation) mapInto(call, { name: left.activation, type, inputs: [out] }, out);
}

/** @type {(a: Tensor, b: Tensor) => number[]} of two that have two axes or more */
const productShape = (a, b) => [
  ...broadcastShape([a.shape.slice(0, -2), b.shape.slice(0, -2)]),
  a.shape[a.shape.length - 2],
  b.shape[b.shape.length - 1],
];

/**
 * Delivers a × b, summed over the batches along which `out` is broadcast.
 * @param {Call} call
 * @param {Tensor} out which may lack axes of one element
 * @param {Shape} shape that of `out`, with those axes
 * @param {[Tensor, Tensor]} factors
 * @param {Epilogue & { accumulate?: boolean }} [more]
 */
function productInto(call, out, shape, [a, b], { accumulate = false, ...epilogue } = {}) {
  const whole = productShape(a, b);
  const axes = [...whole.keys()].filter(
    (axis) => whole[axis] !== (shape[axis - whole.length + shape.length] ?? 1),
  );
  if (axes.length === 0) {
    const inputs = epilogue.bias ? [a, b, epilogue.bias] : [a, b];
    return deliver(
      call,
      out,
      inputs,
      (result) => multiply(call, result.reshape(whole), a, b, epilogue),
      accumulate,
    );
  }
  const parts = call.allocate(whole, typeOf(out));
  multiply(call, parts, a, b, {});
  return sumInto(call, parts, axes, out, accumulate);
}

/** @type {(a: unknown, b: unknown) => { given: Tensor[], a: Tensor, b: Tensor, whole: Shape, shape: Shape }} */
function checkFactors(first, second) {
  const given = [checkFloats('a', first), checkFloats('b', second)];
  checkSameType(given);
  const [isRow, isColumn] = given.map(({ shape }) => shape.length === 1);
  const [a, b] = [
    isRow ? withAxis(given[0], 0) : given[0],
    isColumn ? withAxis(given[1], 1) : given[1],
  ];
  const problem = `The shapes ${show(given[0].shape)} and ${show(given[1].shape)} cannot be multiplied`;
  if (a.shape.length === 0 || a.shape.at(-1) !== b.shape.at(-2)) throw new RangeError(problem);
  let whole;
  try {
    whole = productShape(a, b);
  } catch (cause) {
    throw new RangeError(problem, { cause });
  }
  const [rows, columns] = whole.slice(-2);
  return {
    given,
    a,
    b,
    whole,
    shape: [...whole.slice(0, -2), ...(isRow ? [] : [rows]), ...(isColumn ? [] : [columns])],
  };
}

/** @type {(a: unknown, b: unknown, options?: unknown) => Tensor} */
function matmul(first, second, options) {
  const { a, b, whole, shape } = checkFactors(first, second);
  return operateWithPrecision(a, options, [], (call) =>
    productInto(call, call.target(shape, typeOf(a)), whole, [a, b]),
  );
}

/** @type {(grad: unknown, a: unknown, b: unknown, options?: unknown) => Record<string, Tensor>} */
function matmulBackward(givenGrad, first, second, options) {
  const { given, a, b, whole, shape } = checkFactors(first, second);
  const checked = checkGradient(givenGrad, a, shape);
  return operateWithPrecision(a, options, ['accumulate'], (call) => {
    const { out, adds } = call.gradientTargets({
      a: [given[0].shape, typeOf(a)],
      b: [given[1].shape, typeOf(a)],
    });
    const grad = isSameShape(shape, whole) ? checked : contiguous(call, checked).reshape(whole);
    const [ownGrad, ownA, ownB] = apartFrom(call, out, [grad, a, b]);
    const factors =
      b.shape.length === 2 ? [ownA, ownGrad].map((each) => asRows(call, each)) : [ownA, ownGrad];
    productInto(call, out.b, b.shape, [flipped(factors[0]), factors[1]], { accumulate: adds('b') });
    productInto(call, out.a, a.shape, [ownGrad, flipped(ownB)], { accumulate: adds('a') });
    return out;
  });
}

/** @type {(x: unknown, weight: unknown) => { x: Tensor, weight: Tensor, shape: Shape }} */
function checkLinear(givenX, givenWeight) {
  const [x, weight] = [checkFloats('x', givenX), checkFloats('weight', givenWeight)];
  checkSameType([x, weight]);
  if (weight.shape.length === 2 && x.shape.at(-1) === weight.shape[1])
    return { x, weight, shape: x.shape.with(-1, weight.shape[0]) };
  throw new RangeError(
    `x must be […, inputs] and weight [outputs, inputs], but they are ${show(x.shape)} and ${show(weight.shape)}`,
  );
}

/** @type {(x: unknown, weight: unknown, options?: unknown) => Tensor} */
function linear(givenX, givenWeight, options) {
  const { x, weight, shape } = checkLinear(givenX, givenWeight);
  return operateWithPrecision(x, options, ['bias', 'activation'], (call, { bias, activation }) => {
    const epilogue = {
      bias: checkBias(bias, weight),
      activation:
        activation === undefined ? undefined : checkChoice('activation', activation, ACTIVATIONS),
    };
    const [out, rows] = [call.target(shape, typeOf(x)), asRows(call, x)];
    return productInto(
      call,
      out,
      [rows.shape[0], weight.shape[0]],
      [rows, flipped(weight)],
      epilogue,
    );
  });
}

/** @type {(grad: unknown, x: unknown, weight: unknown, options?: unknown) => Record<string, Tensor>} */
function linearBackward(givenGrad, givenX, givenWeight, options) {
  const { x, weight, shape } = checkLinear(givenX, givenWeight);
  const checked = checkGradient(givenGrad, x, shape);
  return operateWithPrecision(x, options, ['accumulate'], (call) => {
    const { out, adds } = layerTargets(call, x, weight);
    const [grad, rows, factor] = apartFrom(call, out, [
      asRows(call, checked),
      asRows(call, x),
      weight,
    ]);
    sumInto(call, grad, [0], out.bias, adds('bias'));
    productInto(call, out.weight, weight.shape, [flipped(grad), rows], {
      accumulate: adds('weight'),
    });
    productInto(call, out.x, rows.shape, [grad, factor], { accumulate: adds('x') });
    return out;
  });
}

exports.linear = linear;
exports.linearBackward = linearBackward;
exports.matmul = matmul;
exports.matmulBackward = matmulBackward;
