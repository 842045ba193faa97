'use strict';

// The members of `linalg`, by their public names.

const {
  cholesky,
  eigh,
  eigvalsh,
  matrixRank,
  qr,
  svd,
  svdvals,
} = require('./operators/decompositions');
const { diagonal, matrixNorm, trace, vectorNorm } = require('./operators/norms');
const { det, inv, slogdet, solve } = require('./operators/systems');

module.exports = Object.freeze({
  cholesky,
  det,
  diagonal,
  eigh,
  eigvalsh,
  inv,
  matrixNorm,
  matrixRank,
  qr,
  slogdet,
  solve,
  svd,
  svdvals,
  trace,
  vectorNorm,
});
