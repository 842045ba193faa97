'use strict';

// Cholesky, QR, eigenvalue and singular value decompositions.

const { DTYPES, check } = require('../../../internal');
const cusolver = require('../libraries/cusolver');
const { storeInto } = require('../nodes/map');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { checkFlag, checkReal } = require('./checks');
const matrices = require('./matrices');

const { checkBoolean, checkChoice } = check;
const { balance, batchOf, byColumns, checkFits, checkInfo, checkMatrices, checkSquare } = matrices;
const { cornerOf, filled, flipped, identities, storeTriangle, workedType } = matrices;

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */

/** @type {(type: DType, ...shapes: Shape[]) => [Shape, DType][]} */
const resultsOf = (type, ...shapes) => shapes.map((shape) => [shape, type]);

/** @type {(call: Call, values: Region, scales: Region) => Region} */
const unscaled = (call, values, scales) =>
  call.map(apply('Multiply', values.type, values, scales), values.type);

exports.cholesky = operator({
  arity: 1,
  options: ['upper'],
  build(call, given) {
    const [x, isUpper] = [checkSquare('x', given), checkFlag(call, 'upper')];
    const type = workedType(x);
    return call.compute('cholesky', [x], [[x.shape, type]], (program, [out]) => {
      const factors = byColumns(program, isUpper ? flipped(x) : x, type);
      checkInfo(program, cusolver.factorCholesky(program, factors), 'indefinite', factors);
      storeTriangle(program, out, isUpper ? factors : flipped(factors), isUpper);
    })[0];
  },
});

exports.qr = operator({
  arity: 1,
  options: ['mode'],
  build(call, given) {
    const [x, { mode = 'reduced' }] = [checkMatrices('x', given), call.options];
    const [batch, [m, n], type] = [batchOf(x), x.shape.slice(-2), workedType(x)];
    const width = checkChoice('mode', mode, { reduced: Math.min(m, n), complete: m });
    const [ofQ, ofR] = [checkFits([...batch, m, width]), [...batch, width, n]];
    checkFits(x.shape);
    if (x.length === 0)
      return { Q: identities(call, batch, m, width, type), R: filled(call, ofR, type, 0) };
    const [Q, R] = call.compute('qr', [x], resultsOf(type, ofQ, ofR), (program, [q, r]) => {
      const a = byColumns(program, x, type);
      const tau = cusolver.factorQR(program, a);
      storeTriangle(program, r, cornerOf(flipped(a), width, n), true);
      let reflections = a;
      if (width !== n) {
        const k = Math.min(m, n);
        reflections = program.allocate([...batch, width, m], type);
        if (width > k) storeInto(program, reflections, 0);
        storeInto(program, cornerOf(reflections, k, m), cornerOf(a, k, m));
      }
      cusolver.multiplyReflections(program, reflections, tau);
      storeInto(program, q, flipped(reflections));
    });
    return { Q, R };
  },
});

/** @type {(call: Call, given: unknown, wantsVectors: boolean) => Region[]} the values, and any vectors */
function eigenvaluesOf(call, given, wantsVectors) {
  const x = checkSquare('x', given);
  const type = workedType(x);
  const results = resultsOf(type, x.shape.slice(0, -1), ...(wantsVectors ? [x.shape] : []));
  if (x.length === 0) return results.map(([shape]) => call.trace.allocate(shape, type));
  // Whatever lies above the diagonal must have no say in the scale.
  const [lower] = call.compute('triangle', [x], [[x.shape, type]], (program, [out]) =>
    storeTriangle(program, out, x, false),
  );
  const { scaled, scales } = balance(call, lower);
  const [values, vectors] = call.compute('eigh', [scaled], results, (program, [w, v]) => {
    const a = byColumns(program, scaled, type);
    checkInfo(program, cusolver.findEigenvalues(program, a, w, wantsVectors), 'unsolved');
    if (v) storeInto(program, v, flipped(a));
  });
  return [unscaled(call, values, scales), vectors];
}

exports.eigh = operator({
  arity: 1,
  build(call, x) {
    const [eigenvalues, eigenvectors] = eigenvaluesOf(call, x, true);
    return { eigenvalues, eigenvectors };
  },
});

exports.eigvalsh = operator({ arity: 1, build: (call, x) => eigenvaluesOf(call, x, false)[0] });

/**
 * @param {Call} call
 * @param {Region} x
 * @param {'none' | 'reduced' | 'full'} vectors
 * @returns {Region[]} S, and then any U and Vh
 */
function singularValuesOf(call, x, vectors) {
  const [batch, [m, n], type] = [batchOf(x), checkFits(x.shape).slice(-2), workedType(x)];
  const k = Math.min(m, n);
  const [left, right] = { none: [0, 0], reduced: [k, k], full: [m, n] }[vectors];
  const shapes = [[...batch, k], checkFits([...batch, m, left]), checkFits([...batch, right, n])];
  if (x.length === 0) {
    const U = identities(call, batch, m, left, type);
    return [call.trace.allocate(shapes[0], type), U, identities(call, batch, right, n, type)];
  }
  const { scaled, scales } = balance(call, x);
  const results = resultsOf(type, ...(vectors === 'none' ? [shapes[0]] : shapes));
  const [S, ...others] = call.compute('svd', [scaled], results, (program, [s, U, Vh]) => {
    // cuSOLVER takes no wide matrix. Its transpose has the same vectors, on the other sides.
    const isWide = m < n;
    const a = byColumns(program, isWide ? flipped(scaled) : scaled, type);
    const { info, u, v } = cusolver.findSingularValues(program, a, s, Math.max(left, right));
    checkInfo(program, info, 'unsolved');
    if (!U || !u || !v) return;
    storeInto(program, flipped(U), cornerOf(isWide ? v : u, left, m));
    storeInto(program, Vh, cornerOf(isWide ? u : v, right, n));
  });
  return [unscaled(call, S, scales), ...others];
}

exports.svd = operator({
  arity: 1,
  options: ['fullMatrices'],
  build(call, given) {
    const [x, { fullMatrices = true }] = [checkMatrices('x', given), call.options];
    const isFull = checkBoolean('fullMatrices', fullMatrices);
    const [S, U, Vh] = singularValuesOf(call, x, isFull ? 'full' : 'reduced');
    return { U, S, Vh };
  },
});

exports.svdvals = operator({
  arity: 1,
  build: (call, x) => singularValuesOf(call, checkMatrices('x', x), 'none')[0],
});

exports.matrixRank = operator({
  arity: 1,
  options: ['rtol'],
  build(call, given) {
    const x = checkMatrices('x', given);
    const epsilon = workedType(x) === DTYPES.float32 ? 2 ** -23 : Number.EPSILON;
    const { rtol = Math.max(...x.shape.slice(-2)) * epsilon } = call.options;
    const share = checkReal('rtol', rtol, 0);
    if (x.length === 0) return filled(call, batchOf(x), DTYPES.int64, 0);
    const [S] = singularValuesOf(call, x, 'none');
    const floor = apply('Multiply', S.type, S.with(S.shape.with(-1, 1), S.strides), share);
    const counted = apply('Same', DTYPES.int64, apply('Greater', S.type, S, floor));
    return call.reduce(counted, { axes: [S.shape.length - 1] }, DTYPES.int64).reshape(batchOf(x));
  },
});

exports.singularValuesOf = singularValuesOf;
