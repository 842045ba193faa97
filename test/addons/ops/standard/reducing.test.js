'use strict';

const assert = require('node:assert/strict');
const ops = require('cudajs/ops');
const { reducing } = require('./cases');
const { compareWithNumPy } = require('./support');

describe('sums, products and statistics', () => {
  compareWithNumPy(reducing);

  it('einsum says what is wrong with its subscripts', () => {
    const x = ops.tensor([
      [1, 2, 3],
      [4, 5, 6],
    ]);
    for (const [message, ...args] of [
      [/have 2 terms, but the operands number 1/, 'ij,jk', x],
      [/have 'ijk' for the shape \[2, 3\]/, 'ijk', x],
      [/only letters/, 'i1', x],
      [/'k' in the result alone/, 'ij->k', x],
      [/'i' in the result twice/, 'ij->ii', x],
      [/need '...' in the result/, '...j->j', x],
      [/more than one '->'/, 'ij->i->', x],
      [/'j' has the sizes 3 and 2/, 'ij,jk', x, x],
      [/'i' has the sizes 2 and 3/, 'ii', x],
      [/length of subscripts must be/, ' '.repeat(2 ** 20), x],
    ]) {
      assert.throws(() => ops.einsum(...args), message);
    }
  });

  it('einsum multiplies a chain in its cheap order', () => {
    const fused = ops.fuse(() =>
      ops.einsum('ij,jk,k', ops.ones([500, 500]), ops.ones([500, 500]), ops.ones([500])),
    );
    const products = fused.explain().steps.filter((step) => step.startsWith('product'));
    assert.deepEqual(
      products.map((step) => /\[.*?\]/.exec(step)[0]),
      ['[1, 500, 1]', '[1, 500, 1]'],
    );
  });
});
