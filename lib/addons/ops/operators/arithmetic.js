'use strict';

// The operators that work element by element.

const { DTYPES, checkType } = require('../../../internal');
const { same } = require('../planning/call');
const { Varying, apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { Region } = require('../planning/region');
const { cName, commonType, realType, roundedTo, typeBeside, widened } = require('../types');
const { checkFloats, checkIntegers, checkMask, checkScalar, checkTensor } = require('./checks');

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */
/** @import { Operation } from '../planning/expression' */
/** @import { Conversion } from '../planning/trace' */
/** @typedef {Region | Varying | number | bigint} Operand */
/**
 * 'real' makes float64 of integers, 'test' gives uint8, and 'gradient' may accumulate.
 * @typedef {'any' | 'real' | 'test' | 'integers' | 'gradient'} Kind
 */

const LEAST_NORMAL_HALF = 2 ** -14;
/** The functions that have another form for a type, whose name in C comes before their own. */
const OWN_FORMS = /^(Clamped(Pow|ShiftLeft|BitwiseInvert)|(Half|BFloat16)Nextafter)$/;
const COMPARISONS = /^(Equal|NotEqual|Less|Greater)/;

/** @type {(name: string, value: unknown, kind: Kind) => Operand} */
function checkOperand(name, value, kind) {
  if (typeof value === 'number' || typeof value === 'bigint' || value instanceof Varying)
    return value;
  const checkKind =
    kind === 'integers' ? checkIntegers : kind === 'gradient' ? checkFloats : checkTensor;
  return checkKind(name, value);
}

/**
 * A scalar takes its tensors' type. In arithmetic on 16-bit floats, one that the type would lose, such
 * as 1e-8 or 1e5, keeps the precision in which those are worked on.
 * @type {(type: DType, kind: Kind) => Conversion}
 */
const conversionTo = (type, kind) => ({
  type: widened(type),
  convert(scalar) {
    if (!type.codec) return checkScalar(scalar, type);
    const rounded = roundedTo(type, Number(scalar));
    const isLost =
      !Number.isFinite(rounded) ||
      (type === DTYPES.float16 && Math.abs(rounded) < LEAST_NORMAL_HALF);
    return isLost && kind !== 'test' ? scalar : rounded;
  },
});

/**
 * The tensors' common type, but a fraction makes float64 of integers.
 * @param {Operand[]} operands
 * @param {Kind} kind
 */
function typeFor(operands, kind) {
  const tensors = operands.filter((operand) => operand instanceof Region);
  if (tensors.length === 0)
    throw new TypeError('At least one operand must be a Tensor or a CUDAArray');
  const type = commonType(tensors.map((tensor) => tensor.type));
  if (kind === 'integers' && type.isFloat)
    throw new TypeError(`No integer type holds both ${tensors.join(' and ')}. Use cast()`);
  if (kind === 'real') return realType(type);
  const values = operands.map((operand) => (operand instanceof Varying ? operand.value : operand));
  return kind === 'integers' ? type : typeBeside(type, values);
}

/**
 * @param {Call} call
 * @param {string} name of the function in kernels/functions.cuh
 * @param {Operand[]} operands
 * @param {Kind} kind
 * @param {Region[]} tests leading inputs that have no say in the type
 */
function applyTo(call, name, operands, kind, tests = []) {
  const type = typeFor(operands, kind);
  const inputs = operands.map((operand) =>
    operand instanceof Region ? operand : call.scalar(operand, conversionTo(type, kind)),
  );
  const ownForm = cName(type) + name;
  const formula =
    (COMPARISONS.test(name) && type === DTYPES.float64 && compareMixedSigns(name, operands)) ||
    apply(OWN_FORMS.test(ownForm) ? ownForm : name, widened(type), ...tests, ...inputs);
  return call.map(formula, kind === 'test' ? DTYPES.uint8 : type);
}

/**
 * A signed integer and a uint64 have float64 in common, in which close values would be equal.
 * @type {(name: string, operands: Operand[]) => Operation | undefined}
 */
function compareMixedSigns(name, [a, b]) {
  if (!(a instanceof Region && b instanceof Region) || a.type.isFloat || b.type.isFloat)
    return undefined;
  return b.type.isUnsigned
    ? apply(name, DTYPES.int32, apply('SignedOrder', DTYPES.uint64, a, b), 0)
    : apply(name, DTYPES.int32, 0, apply('SignedOrder', DTYPES.uint64, b, a));
}

/**
 * @param {string} name
 * @param {string} parameters their names, with spaces between
 * @param {Kind} kind
 */
function elementwise(name, parameters, kind = 'any') {
  const names = parameters.split(' ');
  return operator({
    arity: names.length,
    options: kind === 'gradient' ? ['accumulate'] : [],
    varying: [...names.keys()],
    build: (call, ...args) =>
      applyTo(
        call,
        name,
        names.map((each, i) => checkOperand(each, args[i], kind)),
        kind,
      ),
  });
}

const where = operator({
  arity: 3,
  varying: [1, 2],
  build(call, given, a, b) {
    const test = checkMask('test', given);
    return applyTo(
      call,
      'Where',
      [checkOperand('a', a, 'any'), checkOperand('b', b, 'any')],
      'any',
      [test],
    );
  },
});

const clip = operator({
  arity: 3,
  varying: [0, 1, 2],
  build(call, ...args) {
    const operands = ['x', 'low', 'high'].flatMap((name, i) =>
      i > 0 && args[i] == null ? [] : checkOperand(name, args[i], 'any'),
    );
    const oneSided = args[1] == null ? 'Minimum' : 'Maximum';
    return applyTo(call, ['Same', oneSided, 'Clip'][operands.length - 1], operands, 'any');
  },
});

const cast = operator({
  arity: 2,
  build: (call, x, type) => call.map(same(checkTensor('x', x)), checkType(type)),
});

const copy = operator({ arity: 1, build: (call, x) => call.copy(checkTensor('x', x)) });

exports.cast = cast;
exports.checkOperand = checkOperand;
exports.clip = clip;
exports.conversionTo = conversionTo;
exports.copy = copy;
exports.elementwise = elementwise;
exports.typeFor = typeFor;
exports.where = where;
