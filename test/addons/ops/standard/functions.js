'use strict';

// The functions of single elements, by their numbers of operands.

const UNARY =
  `positive negative abs sign square floor ceil trunc round reciprocal sqrt exp expm1 log
  log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh isnan isinf isfinite
  signbit logicalNot bitwiseInvert`.split(/\s+/);
const BINARY = `add subtract multiply divide floorDivide remainder pow minimum maximum atan2 hypot
  logaddexp copysign nextafter equal notEqual less lessEqual greater greaterEqual logicalAnd
  logicalOr logicalXor bitwiseAnd bitwiseOr bitwiseXor`.split(/\s+/);

module.exports = { BINARY, UNARY };
