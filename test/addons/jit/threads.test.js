'use strict';

const cuda = require('cudajs');
const { kernel } = require('cudajs/jit');
const { assertValues } = require('../../support');

const { Float32Buffer, Float64Buffer, Int32Buffer, Int64Buffer, Uint32Buffer, Uint64Buffer } = cuda;
const upTo = (length, fn = (i) => i) => Array.from({ length }, (_, i) => fn(i));

describe('the threads of a JavaScript kernel', () => {
  it('are exactly as many as were asked for, unless it knows of blocks', () => {
    const [count, other] = [new Int32Buffer(1), new Float32Buffer(301)];
    const exact = kernel((gpu, count, other) => void gpu.atomicAdd(count, 0, +(other.length > 0)));
    exact(count, other);
    exact.launch({ threads: [10, 3, 2] }, count, other);
    exact.launch({ grid: 3, block: [5, 2] }, count, other);
    exact.launch({ threads: 0 }, count, other);
    assertValues(count, [301 + 60 + 30]);

    const stride = kernel((gpu, out) => {
      for (let i = gpu.index; i < out.length; i += gpu.blockDim.x * gpu.gridDim.x) out[i] += i;
    });
    stride.launch({ threads: 5, block: 32 }, other);
    assertValues(other, upTo(301));
  });

  it('know their places in three dimensions', () => {
    const out = new Int32Buffer(6 * 10 * 8);
    kernel(
      (
        { globalIdx: { x, y, z }, threadIdx: t, blockIdx: b, blockDim: size, gridDim, lane, index },
        out,
      ) => {
        const fits =
          x === b.x * size.x + t.x && y === b.y * size.y + t.y && z === b.z * size.z + t.z;
        if (fits && index === x)
          out[(z * gridDim.y * size.y + y) * gridDim.x * size.x + x] = 100 * gridDim.z + lane;
      },
    ).launch({ grid: [2, 2, 2], block: [3, 5, 4] }, out);
    const lane = (i) =>
      ((i % 3) + 3 * (Math.floor(i / 6) % 5) + 15 * (Math.floor(i / 60) % 4)) % 32;
    assertValues(
      out,
      upTo(480, (i) => 200 + lane(i)),
    );
  });

  it('share memory across barriers, for each type and block', () => {
    const sum = kernel((gpu, values, totals) => {
      const partial = gpu.shared(values.dtype, 128);
      const t = gpu.threadIdx.x;
      partial[t] = values[gpu.index];
      for (let half = gpu.blockDim.x >> 1; half > 0; half >>= 1) {
        gpu.barrier();
        if (t < half) partial[t] += partial[t + half];
      }
      if (t === 0) totals[gpu.blockIdx.x] = partial[0];
    });
    const totals = new Float64Buffer(2);
    sum.launch({ block: 128 }, new Float64Buffer(upTo(256)), totals);
    assertValues(totals, [8128, 24512]);
    sum.launch({ block: 4 }, new Float64Buffer(upTo(8)), totals);
    assertValues(totals, [6, 22]);
    const wide = new Int64Buffer(1);
    sum.launch({ block: 4 }, new Int64Buffer([2n ** 60n, 1n, 2n, -4n]), wide);
    assertValues(wide, [2n ** 60n - 1n]);
  });

  it('make atomic changes, in every type that has them', () => {
    const arrays = [Int32Buffer, Uint32Buffer, Float32Buffer, Float64Buffer].map(
      (Class) => new Class([0, 900, 50, 0, 7, 255, 0, 0, 0]),
    );
    arrays.push(
      ...[Int64Buffer, Uint64Buffer].map((Class) => new Class([...arrays[0]].map(BigInt))),
    );
    const olds = new Int32Buffer(40);
    kernel((gpu, olds, int, uint, float, double, long, ulong) => {
      const i = gpu.index;
      const common = (array, x) => {
        gpu.atomicSub(array, 1, x);
        gpu.atomicMin(array, 2, -x);
        gpu.atomicMax(array, 3, -x);
        return i === 5 ? gpu.atomicAdd(array, 0, gpu.atomicExchange(array, 4, x)) : x;
      };
      const bitwise = (array, x) => {
        common(array, x);
        gpu.atomicAnd(array, 5, ~x);
        gpu.atomicOr(array, 6, x);
        Atomics.xor(array, 7, x);
        if (i === 9)
          (gpu.atomicCompareExchange(array, 8, x - x, x),
            gpu.atomicCompareExchange(array, 8, x - x, x + x));
      };
      (common(float, i), common(double, i));
      (bitwise(int, i), bitwise(uint, i), bitwise(long, BigInt(i)), bitwise(ulong, BigInt(i)));
      gpu.atomicAdd(olds, Atomics.add(olds, 39, 1) % 39, 1);
    })(olds, ...arrays);
    const signed = [7, 120, -39, 0, 5, 192, 63, 0, 9];
    assertValues(arrays[0], signed);
    assertValues(arrays[1], signed.with(2, 0).with(3, 2 ** 32 - 1));
    for (const floats of arrays.slice(2, 4))
      assertValues(floats.subarray(0, 5), signed.slice(0, 5));
    assertValues(arrays[4], signed.map(BigInt));
    assertValues(
      arrays[5],
      signed
        .map(BigInt)
        .with(2, 0n)
        .with(3, 2n ** 64n - 1n),
    );
    assertValues(olds, [2, ...upTo(38, () => 1), 40]);
  });

  it('shuffle and vote within a warp', () => {
    const out = new Float64Buffer(64 * 8);
    kernel((gpu, out) => {
      const i = gpu.index;
      let sum = gpu.float32(i);
      for (let step = gpu.warpSize / 2; step >= 1; step /= 2) sum += gpu.shuffleXor(sum, step);
      out[8 * i] = sum;
      out[8 * i + 1] = gpu.shuffle(i, 3);
      out[8 * i + 2] = gpu.shuffleUp(i / 2, 1);
      out[8 * i + 3] = Number(gpu.shuffleDown(BigInt(-i) << 70n, 2) >> 70n);
      out[8 * i + 4] = gpu.ballot(i % 2);
      out[8 * i + 5] = gpu.any(i === 40);
      out[8 * i + 6] = gpu.all(i < 40);
      out[8 * i + 7] = gpu.shuffle(i > 32, 31);
    }).launch({ grid: 1, block: 64 }, out);
    const expected = upTo(64, (i) => {
      const [lane, warp] = [i % 32, i >> 5];
      return [
        496 + 1024 * warp,
        i - lane + 3,
        (lane ? i - 1 : i) / 2,
        0 - (lane < 30 ? i + 2 : i),
        0xaaaaaaaa,
        warp,
        1 - warp,
        warp,
      ];
    });
    assertValues(out, expected.flat());
  });
});
