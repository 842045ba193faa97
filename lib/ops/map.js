'use strict';

// Runs one of kernels/functions.cuh over broadcast operands, and delivers results through that.

const { overlap } = require('../operand');
const { blocksFor } = require('./call');
const { axesStruct, operandsStruct, pointerTo } = require('./parameters');
const { broadcastStrides, isSameShape, mergeAxes } = require('./shapes');
const { typeOf } = require('./tensor');
const { cName, widened } = require('./types');

/** @import { DType } from '../dtype' */
/** @import { Call } from './call' */
/** @import { Operand } from './parameters' */
/** @import { Shape } from './shapes' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ name: string, type: DType, inputs: Operand[] }} Formula its inputs are converted to `type` */

const PACK_BYTES = 16;

/** @param {Operand[]} operands */
const tensorsIn = (operands) => operands.filter((operand) => typeof operand === 'object');

/**
 * A scalar goes by the first tensor's type, so that it needs no kernel of its own.
 * @param {Formula} formula
 */
function inputTypes({ inputs, type }) {
  const [first] = tensorsIn(inputs);
  return inputs.map((input) =>
    typeof input === 'object' ? typeOf(input) : first ? typeOf(first) : type,
  );
}

/** @type {(operands: Operand[], shape: Shape) => number[][]} */
const stridesOver = (operands, shape) =>
  operands.map((operand) =>
    typeof operand === 'object' ? broadcastStrides(operand, shape) : shape.map(() => 0),
  );

/** @type {(input: Tensor, out: Tensor) => boolean} */
const isSameElements = (input, out) =>
  input.array.address === out.array.address &&
  input.offset === out.offset &&
  typeOf(input).bytes === typeOf(out).bytes &&
  isSameShape(broadcastStrides(input, out.shape), broadcastStrides(out, out.shape));

/**
 * @param {Call} call
 * @param {Formula} formula
 * @param {Tensor} out
 * @returns {Tensor}
 */
function mapInto(call, formula, out, accumulate = false) {
  const { name, type, inputs } = formula;
  const tensors = tensorsIn(inputs);
  if (tensors.some((input) => overlap(input.array, out.array) && !isSameElements(input, out))) {
    return copyInto(
      call,
      mapInto(call, formula, call.allocate(out.shape, typeOf(out))),
      out,
      accumulate,
    );
  }
  const types = [typeOf(out), ...inputTypes(formula)];
  const instance = [name, cName(type), ...types.map(cName)].join(', ');
  const operands = operandsStruct([...inputs, out], type.isFloat);
  const pointers = [out, ...inputs].map(pointerTo);

  const width = PACK_BYTES / Math.max(...types.map(({ bytes }) => bytes));
  /** @param {Tensor} tensor */
  const isPacked = (tensor) =>
    tensor.isContiguous &&
    tensor.length === out.length &&
    tensor.array.address % (width * typeOf(tensor).bytes) === 0;
  if (!accumulate && isPacked(out) && tensors.every(isPacked)) {
    call.launch('map', `map_packed<${width}, ${instance}>`, blocksFor(out.length / width), [
      out.length,
      operands,
      ...pointers,
    ]);
  } else {
    const axes = axesStruct(mergeAxes(out.shape, stridesOver([...inputs, out], out.shape)));
    call.launch('map', `map_strided<${instance}>`, blocksFor(out.length), [
      out.length,
      operands,
      axes,
      accumulate,
      ...pointers,
    ]);
  }
  return out;
}

/** @type {(call: Call, source: Tensor, out: Tensor, accumulate?: boolean) => Tensor} */
const copyInto = (call, source, out, accumulate = false) =>
  mapInto(call, { name: 'Same', type: widened(typeOf(source)), inputs: [source] }, out, accumulate);

/** @type {(call: Call, tensor: Tensor) => Tensor} */
const contiguous = (call, tensor) =>
  tensor.isContiguous
    ? tensor
    : copyInto(call, tensor, call.allocate(tensor.shape, typeOf(tensor)));

/**
 * Lets a kernel that needs a contiguous result, apart from its inputs, deliver into any tensor.
 * @param {Call} call
 * @param {Tensor} out
 * @param {Operand[]} inputs
 * @param {(result: Tensor) => void} write
 */
function deliver(call, out, inputs, write, accumulate = false) {
  const isDirect =
    out.isContiguous &&
    !accumulate &&
    !tensorsIn(inputs).some((input) => overlap(input.array, out.array));
  const result = isDirect ? out : call.allocate(out.shape, typeOf(out));
  write(result);
  return isDirect ? out : copyInto(call, result, out, accumulate);
}

exports.contiguous = contiguous;
exports.copyInto = copyInto;
exports.deliver = deliver;
exports.inputTypes = inputTypes;
exports.mapInto = mapInto;
exports.stridesOver = stridesOver;
exports.tensorsIn = tensorsIn;
