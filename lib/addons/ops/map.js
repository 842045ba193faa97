'use strict';

// Runs one of kernels/functions.cuh over broadcast operands, and delivers results through that.

const { blocksFor } = require('./call');
const { PACKS_FROM, isAligned, packInnermost, widthFor } = require('./packs');
const { axesStruct, operandsStruct, pointerTo } = require('./parameters');
const { broadcastStrides, isSameShape, mergeAxes } = require('./shapes');
const { overlap, typeOf } = require('./tensor');
const { cName, widened } = require('./types');

/** @import { DType } from '../../internal' */
/** @import { Call } from './call' */
/** @import { Operand } from './parameters' */
/** @import { Shape } from './shapes' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ name: string, type: DType, inputs: Operand[] }} Formula its inputs are converted to `type` */

/** @type {(name: string, type: DType, stored: DType[]) => string} the result's type comes first */
const instanceOf = (name, type, stored) => [name, cName(type), ...stored.map(cName)].join(', ');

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
  if (tensors.some((input) => overlap(input, out) && !isSameElements(input, out))) {
    return copyInto(
      call,
      mapInto(call, formula, call.allocate(out.shape, typeOf(out))),
      out,
      accumulate,
    );
  }
  const types = [typeOf(out), ...inputTypes(formula)];
  const instance = instanceOf(name, type, types);
  const all = [...inputs, out];
  const operands = operandsStruct(all, type.isFloat);
  const pointers = [out, ...inputs].map(pointerTo);

  const most = widthFor(types);
  /** @param {Tensor} tensor */
  const isPacked = (tensor) =>
    tensor.isContiguous && tensor.length === out.length && isAligned(tensor, most);
  if (!accumulate && isPacked(out) && tensors.every(isPacked)) {
    call.launch('map', `map_packed<${most}, ${instance}>`, blocksFor(out.length / most), [
      out.length,
      operands,
      ...pointers,
    ]);
  } else {
    const axes = mergeAxes(out.shape, stridesOver(all, out.shape));
    const width = out.length >= PACKS_FROM ? packInnermost(all, most, axes) : 1;
    call.launch('map', `map_strided<${width}, ${instance}>`, blocksFor(out.length / width), [
      out.length / width,
      operands,
      axesStruct(axes),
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
    out.isContiguous && !accumulate && !tensorsIn(inputs).some((input) => overlap(input, out));
  const result = isDirect ? out : call.allocate(out.shape, typeOf(out));
  write(result);
  return isDirect ? out : copyInto(call, result, out, accumulate);
}

/** @type {(call: Call, out: Tensor) => Tensor} */
const clear = (call, out) =>
  mapInto(call, { name: 'Same', type: widened(typeOf(out)), inputs: [0] }, out);

exports.clear = clear;
exports.contiguous = contiguous;
exports.copyInto = copyInto;
exports.deliver = deliver;
exports.inputTypes = inputTypes;
exports.instanceOf = instanceOf;
exports.mapInto = mapInto;
exports.stridesOver = stridesOver;
exports.tensorsIn = tensorsIn;
