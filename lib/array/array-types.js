'use strict';

const { DTYPES } = require('../util/dtype');
const { CUDAArray, defineType } = require('./array');

// Each class is written out, since V8 never optimizes code that constructs one with a computed name.
exports.Int8Buffer = defineType(class Int8Buffer extends CUDAArray {}, DTYPES.int8);
exports.Int16Buffer = defineType(class Int16Buffer extends CUDAArray {}, DTYPES.int16);
exports.Int32Buffer = defineType(class Int32Buffer extends CUDAArray {}, DTYPES.int32);
exports.Int64Buffer = defineType(class Int64Buffer extends CUDAArray {}, DTYPES.int64);
exports.Uint8Buffer = defineType(class Uint8Buffer extends CUDAArray {}, DTYPES.uint8);
exports.Uint8ClampedBuffer = defineType(
  class Uint8ClampedBuffer extends CUDAArray {},
  DTYPES.uint8clamped,
);
exports.Uint16Buffer = defineType(class Uint16Buffer extends CUDAArray {}, DTYPES.uint16);
exports.Uint32Buffer = defineType(class Uint32Buffer extends CUDAArray {}, DTYPES.uint32);
exports.Uint64Buffer = defineType(class Uint64Buffer extends CUDAArray {}, DTYPES.uint64);
exports.Float16Buffer = defineType(class Float16Buffer extends CUDAArray {}, DTYPES.float16);
exports.BFloat16Buffer = defineType(class BFloat16Buffer extends CUDAArray {}, DTYPES.bfloat16);
exports.Float32Buffer = defineType(class Float32Buffer extends CUDAArray {}, DTYPES.float32);
exports.Float64Buffer = defineType(class Float64Buffer extends CUDAArray {}, DTYPES.float64);
