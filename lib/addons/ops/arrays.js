'use strict';

// The functions of the array library, by their public names.

const arithmetic = require('./operators/arithmetic');
const indexing = require('./operators/indexing');
const random = require('./operators/random');
const { choosing, meanOver, reduction, sumOver } = require('./operators/reductions');
const rows = require('./operators/rows');

const { elementwise } = arithmetic;

exports.add = elementwise('Add', 'a b');
exports.subtract = elementwise('Subtract', 'a b');
exports.multiply = elementwise('Multiply', 'a b');
exports.floorDivide = elementwise('FloorDivide', 'a b');
exports.remainder = elementwise('Remainder', 'a b');
exports.pow = elementwise('Pow', 'a b');
exports.minimum = elementwise('Minimum', 'a b');
exports.maximum = elementwise('Maximum', 'a b');
exports.divide = elementwise('Divide', 'a b', 'real');
exports.clip = elementwise('Clip', 'x low high');
exports.negative = elementwise('Negative', 'x');
exports.abs = elementwise('Abs', 'x');
exports.round = elementwise('Round', 'x');
exports.sqrt = elementwise('Sqrt', 'x', 'real');
exports.exp = elementwise('Exp', 'x', 'real');
exports.log = elementwise('Log', 'x', 'real');
exports.erf = elementwise('Erf', 'x', 'real');
exports.sigmoid = elementwise('Sigmoid', 'x', 'real');
exports.tanh = elementwise('Tanh', 'x', 'real');
exports.equal = elementwise('Equal', 'a b', 'test');
exports.notEqual = elementwise('NotEqual', 'a b', 'test');
exports.less = elementwise('Less', 'a b', 'test');
exports.lessEqual = elementwise('LessEqual', 'a b', 'test');
exports.greater = elementwise('Greater', 'a b', 'test');
exports.greaterEqual = elementwise('GreaterEqual', 'a b', 'test');
exports.bitwiseAnd = elementwise('BitwiseAnd', 'a b', 'integers');
exports.bitwiseOr = elementwise('BitwiseOr', 'a b', 'integers');
exports.bitwiseXor = elementwise('BitwiseXor', 'a b', 'integers');
exports.shiftLeft = elementwise('ShiftLeft', 'a b', 'integers');
exports.shiftRight = elementwise('ShiftRight', 'a b', 'integers');
exports.where = arithmetic.where;
exports.cast = arithmetic.cast;
exports.copy = arithmetic.copy;

exports.sum = reduction(sumOver);
exports.mean = reduction(meanOver);
exports.min = reduction(choosing('Extreme', false));
exports.max = reduction(choosing('Extreme', true));
exports.argmin = reduction(choosing('Position', false));
exports.argmax = reduction(choosing('Position', true));
exports.sort = rows.sorting('values');
exports.argsort = rows.sorting('positions');
exports.cumsum = rows.cumsum;
exports.topk = rows.topk;
exports.gather = indexing.gather;
exports.take = indexing.take;
exports.concat = indexing.concat;
exports.pad = indexing.pad;
exports.uniform = random.uniform;
exports.normal = random.normal;
