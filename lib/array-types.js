'use strict';

const { CLASSES, CUDAArray } = require('./array');
const { DTYPES, TYPE } = require('./dtype');

/**
 * @param {string} name
 * @param {import('./dtype').DType} type
 */
function define(name, type) {
  const Class = { [name]: class extends CUDAArray {} }[name];
  const BYTES_PER_ELEMENT = { value: type.bytes };
  Object.defineProperties(Class, {
    [TYPE]: { value: type },
    TypedArray: { value: type.TypedArray },
    BYTES_PER_ELEMENT,
  });
  Object.defineProperties(Class.prototype, {
    [Symbol.toStringTag]: { value: name },
    BYTES_PER_ELEMENT,
  });
  CLASSES.set(type, Class);
  return Class;
}

exports.Int8Buffer = define('Int8Buffer', DTYPES.int8);
exports.Int16Buffer = define('Int16Buffer', DTYPES.int16);
exports.Int32Buffer = define('Int32Buffer', DTYPES.int32);
exports.Int64Buffer = define('Int64Buffer', DTYPES.int64);
exports.Uint8Buffer = define('Uint8Buffer', DTYPES.uint8);
exports.Uint8ClampedBuffer = define('Uint8ClampedBuffer', DTYPES.uint8clamped);
exports.Uint16Buffer = define('Uint16Buffer', DTYPES.uint16);
exports.Uint32Buffer = define('Uint32Buffer', DTYPES.uint32);
exports.Uint64Buffer = define('Uint64Buffer', DTYPES.uint64);
exports.Float16Buffer = define('Float16Buffer', DTYPES.float16);
exports.BFloat16Buffer = define('BFloat16Buffer', DTYPES.bfloat16);
exports.Float32Buffer = define('Float32Buffer', DTYPES.float32);
exports.Float64Buffer = define('Float64Buffer', DTYPES.float64);
