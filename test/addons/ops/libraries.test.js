'use strict';

const { inChild } = require('../../support');
const { describeEitherWay } = require('./either-way');
const { byLibraries } = require('./ways');

describe('matrix products and convolutions by cuBLASLt and cuDNN', () => {
  const way = byLibraries();
  describeEitherWay(way);

  way.test('go on past the cache’s size, and after a reset', () =>
    inChild(({ cuda, assert }) => {
      const ops = require('cudajs/ops');
      require('./lib/internal').LazyKernel.canCompile = () => false;
      const ones = (...shape) =>
        new ops.Tensor(new cuda.Float32Buffer(shape.reduce((a, b) => a * b)).fill(1), shape);
      for (let n = 1; n < 600; n++) assert.equal(ops.matmul(ones(n), ones(n)).array[0], n);
      for (let round = 0; round < 2; round++) {
        assert.equal(ops.matmul(ones(3), ones(3)).array[0], 3);
        assert.equal(ops.conv1d(ones(1, 2, 3), ones(1, 2, 3)).array[0], 6);
        cuda.CUDADevice.current.reset();
      }
    }),
  );
});
