'use strict';

// The algorithms of algorithms.cu, as JavaScript kernels.

/** @import { Gpu, KernelArray } from 'cudajs/jit' */

/** @type {Record<string, (gpu: Gpu<{ constants: { SIDE: number } }>, ...arrays: KernelArray[]) => void>} */
module.exports = {
  add(gpu, a, b, out) {
    const i = gpu.index;
    if (i < out.length) out[i] = a[i] + b[i];
  },

  reduce(gpu, values, sums) {
    const partial = gpu.shared('float32', 256);
    const t = gpu.threadIdx.x;
    let sum = 0;
    for (let i = gpu.index; i < values.length; i += gpu.blockDim.x * gpu.gridDim.x)
      sum += values[i];
    partial[t] = sum;
    for (let half = 128; half > 0; half >>= 1) {
      gpu.barrier();
      if (t < half) partial[t] += partial[t + half];
    }
    if (t === 0) sums[gpu.blockIdx.x] = partial[0];
  },

  histogram(gpu, bytes, counts) {
    const own = gpu.shared('uint32', 256);
    const t = gpu.threadIdx.x;
    own[t] = 0;
    gpu.barrier();
    for (let i = gpu.index; i < bytes.length; i += gpu.blockDim.x * gpu.gridDim.x) {
      gpu.atomicAdd(own, bytes[i], 1);
    }
    gpu.barrier();
    gpu.atomicAdd(counts, t, own[t]);
  },

  stencil({ globalIdx: { x, y }, constants: { SIDE } }, a, out) {
    if (x < 1 || y < 1 || x >= SIDE - 1 || y >= SIDE - 1) return;
    const at = y * SIDE + x;
    out[at] = 0.25 * (a[at - 1] + a[at + 1] + a[at - SIDE] + a[at + SIDE]);
  },

  multiply(gpu, a, b, out) {
    const left = gpu.shared('float32', 32 * 32);
    const right = gpu.shared('float32', 32 * 32);
    const { x: tx, y: ty } = gpu.threadIdx;
    const { x, y } = gpu.globalIdx;
    const { SIDE } = gpu.constants;
    let sum = 0;
    for (let start = 0; start < SIDE; start += 32) {
      left[ty * 32 + tx] = a[y * SIDE + start + tx];
      right[ty * 32 + tx] = b[(start + ty) * SIDE + x];
      gpu.barrier();
      for (let k = 0; k < 32; k++) sum += left[ty * 32 + k] * right[k * 32 + tx];
      gpu.barrier();
    }
    out[y * SIDE + x] = sum;
  },

  attract(gpu, bodies, forces) {
    const tile = gpu.shared('float32', 4 * 256);
    const t = gpu.threadIdx.x,
      i = gpu.index;
    const x = bodies[4 * i],
      y = bodies[4 * i + 1],
      z = bodies[4 * i + 2];
    let fx = 0,
      fy = 0,
      fz = 0;
    for (let start = 0; start < bodies.length; start += 4 * 256) {
      for (let k = 0; k < 4; k++) tile[k * 256 + t] = bodies[start + k * 256 + t];
      gpu.barrier();
      for (let j = 0; j < 256; j++) {
        const dx = tile[4 * j] - x,
          dy = tile[4 * j + 1] - y,
          dz = tile[4 * j + 2] - z;
        const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
        const pull = tile[4 * j + 3] * inverse * inverse * inverse;
        ((fx += dx * pull), (fy += dy * pull), (fz += dz * pull));
      }
      gpu.barrier();
    }
    ((forces[3 * i] = fx), (forces[3 * i + 1] = fy), (forces[3 * i + 2] = fz));
  },
};
