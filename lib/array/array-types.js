'use strict';

const { CLASSES, CUDAArray } = require('./array');
const { DTYPES, TYPE } = require('../util/dtype');

/**
 * Each class is written out, since V8 never optimizes code that constructs one with a computed name.
 * @param {typeof CUDAArray} Class
 * @param {import('../util/dtype').DType} type
 */
function define(Class, type) {
  const BYTES_PER_ELEMENT = { value: type.bytes };
  Object.defineProperties(Class, {
    [TYPE]: { value: type },
    TypedArray: { value: type.TypedArray },
    BYTES_PER_ELEMENT,
  });
  Object.defineProperties(Class.prototype, {
    [Symbol.toStringTag]: { value: Class.name },
    BYTES_PER_ELEMENT,
  });
  CLASSES.set(type, Class);
  return Class;
}

exports.Int8Buffer = define(class Int8Buffer extends CUDAArray {}, DTYPES.int8);
exports.Int16Buffer = define(class Int16Buffer extends CUDAArray {}, DTYPES.int16);
exports.Int32Buffer = define(class Int32Buffer extends CUDAArray {}, DTYPES.int32);
exports.Int64Buffer = define(class Int64Buffer extends CUDAArray {}, DTYPES.int64);
exports.Uint8Buffer = define(class Uint8Buffer extends CUDAArray {}, DTYPES.uint8);
exports.Uint8ClampedBuffer = define(
  class Uint8ClampedBuffer extends CUDAArray {},
  DTYPES.uint8clamped,
);
exports.Uint16Buffer = define(class Uint16Buffer extends CUDAArray {}, DTYPES.uint16);
exports.Uint32Buffer = define(class Uint32Buffer extends CUDAArray {}, DTYPES.uint32);
exports.Uint64Buffer = define(class Uint64Buffer extends CUDAArray {}, DTYPES.uint64);
exports.Float16Buffer = define(class Float16Buffer extends CUDAArray {}, DTYPES.float16);
exports.BFloat16Buffer = define(class BFloat16Buffer extends CUDAArray {}, DTYPES.bfloat16);
exports.Float32Buffer = define(class Float32Buffer extends CUDAArray {}, DTYPES.float32);
exports.Float64Buffer = define(class Float64Buffer extends CUDAArray {}, DTYPES.float64);
