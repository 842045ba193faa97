'use strict';

// Most GPUs are slow at float64, so an index must not need it merely because it could be large.

const assert = require('node:assert/strict');
const { Float32Buffer, Int32Buffer, Uint8Buffer } = require('cudajs');
const { kernel } = require('cudajs/jit');
const algorithms = require('../../../bench/algorithms');
const { inChild, useFolder } = require('../../support');
const { REAL_NVRTC, itWithNvrtc } = require('../../support/nvrtc');

const ON_INTEGERS = {
  volume({ globalIdx: { x, y, z } }, size, out) {
    out[(z * size[1] + y) * size[0] + x] = 1;
  },
  rows(gpu, a, weights) {
    for (let k = 0; k < weights.length; k++) a[gpu.index * weights.length + k] = weights[k];
  },
  sparse(gpu, starts, columns, out) {
    for (let j = starts[gpu.index]; j < starts[gpu.index + 1]; j++) out[columns[j]] = j;
  },
  search(gpu, sorted, out) {
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = Math.floor((low + high) / 2);
      if (sorted[middle] < gpu.index) low = middle + 1;
      else high = middle;
    }
    out[gpu.index] = low;
  },
  compact(gpu, a, out) {
    let count = 0;
    for (let i = 0; i < a.length; i++) if (a[i] > 0) out[count++] = a[i];
  },
  doubling(gpu, a) {
    for (let step = 1; step < a.length; step += step) a[step] ^= a[step - 1];
  },
};

function sourcesOf(boundsCheck) {
  const [floats, ints, bytes] = [new Float32Buffer(1), new Int32Buffer(1), new Uint8Buffer(1)];
  return Object.entries({ ...algorithms, ...ON_INTEGERS }).map(([name, fn]) => {
    const array = name in ON_INTEGERS ? ints : floats;
    const args = name === 'histogram' ? [bytes, ints] : Array(fn.length - 1).fill(array);
    return [name, kernel(fn, { boundsCheck, constants: { SIDE: 4096 } }).toCuda(...args)];
  });
}

describe('indexing in a JavaScript kernel', () => {
  const file = useFolder();

  it('has no float64 in its C', () => {
    for (const [name, source] of [...sourcesOf(true), ...sourcesOf(false)]) {
      assert.doesNotMatch(source.split('__global__')[1], /double|__dmul/, name);
    }
  });

  // A failed check reports its index as a float64, so only unchecked kernels have none at all.
  itWithNvrtc('has no float64 in its PTX', () =>
    inChild(
      ({ cuda, assert, args }) => {
        const { decodeModule } = require('./lib/compiler/module-format');
        const compatibility = cuda.HardwareCompatibilityLevel.AMPERE_PLUS;
        for (const [name, source] of JSON.parse(require('node:fs').readFileSync(args))) {
          const ptx = decodeModule(cuda.buildModule(source, { compatibility })).ptx.toString();
          assert.match(ptx, /\.entry/, name);
          assert.doesNotMatch(ptx, /\.f64/, name);
        }
      },
      { args: file('sources.json', JSON.stringify(sourcesOf(false))), env: REAL_NVRTC },
    ),
  );
});
