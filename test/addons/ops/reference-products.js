'use strict';

// Products and convolutions in plain JavaScript. Each is a list of terms, which says which element of
// a and which of b are multiplied, and to which element of the result that is added.

const r = require('./reference');

const blank = (shape) => ({ shape, values: Array(r.sizeOf(shape)).fill(0) });
const indicesOf = (shape) => r.build(shape, (index) => index).values;
/** It broadcasts. */
const flatAt = (shape, index) =>
  shape.reduce((flat, size, axis) => flat * size + (index.at(axis - shape.length) % size), 0);

function sumOfTerms(shape, eachTerm) {
  return {
    forward(a, b) {
      const y = blank(shape);
      eachTerm(a.shape, b.shape, (i, j, k) => (y.values[k] += a.values[i] * b.values[j]));
      return y;
    },
    backward(grad, a, b) {
      const [ofA, ofB] = [blank(a.shape), blank(b.shape)];
      eachTerm(a.shape, b.shape, (i, j, k) => {
        ofA.values[i] += grad.values[k] * b.values[j];
        ofB.values[j] += grad.values[k] * a.values[i];
      });
      return [ofA, ofB];
    },
  };
}

const matmul = (shape) =>
  sumOfTerms(shape, (a, b, visit) => {
    const [left, right] = [a.length > 1 ? a : [1, ...a], b.length > 1 ? b : [...b, 1]];
    const [[rows, terms], columns] = [left.slice(-2), right.at(-1)];
    const batches = shape.slice(0, shape.length - (a.length > 1) - (b.length > 1));
    indicesOf([...batches, rows, columns]).forEach((at, k) => {
      const [i, j] = [flatAt(left, at.with(-1, 0)), flatAt(right, at.with(-2, 0))];
      for (let term = 0; term < terms; term++) visit(i + term, j + term * columns, k);
    });
  });

const linear = (shape) =>
  sumOfTerms(shape, (_, [outputs, inputs], visit) => {
    for (let k = 0; k < r.sizeOf(shape); k++) {
      for (let term = 0; term < inputs; term++)
        visit(Math.floor(k / outputs) * inputs + term, (k % outputs) * inputs + term, k);
    }
  });

const along = (option, axis) => (Array.isArray(option) ? option[axis] : option);

/** `padding` is a number, or has a number or [before, after] for each axis. */
const convolution = (shape, { stride = 1, padding = 0, dilation = 1, groups = 1 }, isTransposed) =>
  sumOfTerms(shape, (x, [outputs, share, ...taps], visit) => {
    const [image, result] = isTransposed ? [shape, x] : [x, shape];
    const [sides, places] = [image.slice(2), indicesOf(result.slice(2))];
    const meetings = places.flatMap((place, flat) =>
      indicesOf(taps).flatMap((tap, flatTap) => {
        const at = place.map(
          (index, axis) =>
            index * along(stride, axis) +
            tap[axis] * along(dilation, axis) -
            along(along(padding, axis), 0),
        );
        const isInside = at.every((index, axis) => index >= 0 && index < sides[axis]);
        return isInside ? [[flatAt(sides, at), flatTap, flat]] : [];
      }),
    );
    for (const [n, output, own] of indicesOf([x[0], outputs, share])) {
      const channel = Math.floor(output / (outputs / groups)) * share + own;
      for (const [pixel, tap, place] of meetings) {
        const i = (n * image[1] + channel) * r.sizeOf(sides) + pixel;
        const j = (output * share + own) * r.sizeOf(taps) + tap;
        const k = (n * outputs + output) * places.length + place;
        if (isTransposed) visit(k, j, i);
        else visit(i, j, k);
      }
    }
  });

/** Of two matrices. */
const product = (a, b) => matmul([a.shape[0], b.shape[1]]).forward(a, b);

module.exports = { convolution, linear, matmul, product };
