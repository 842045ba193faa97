'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { nest } = require('cudajs/jit');
const { assertValues } = require('../../support');
const { NAMES, exampleOf } = require('./bodies');
const { assertNestAgrees, prepareExample } = require('./support');

const { Float32Buffer, Int32Buffer, Uint8ClampedBuffer } = cuda;

describe('a nest', () => {
  it('equals the plain loops with no schedule', () =>
    Promise.all(
      NAMES.map((name) => {
        const { plain, ...example } = prepareExample(exampleOf(name, 19, 15, 7));
        return assertNestAgrees(plain, example);
      }),
    ));

  it('is left as it was by scheduling, and can be built ahead of time', () => {
    const { plain, args, expected } = prepareExample(exampleOf('product', 20, 12, 9));
    const sizes = { i: 8, j: 4, k: 4 };
    const tiled = plain
      .tile(sizes)
      .bind({ i: 'blockIdx.y', j: 'blockIdx.x', ii: 'threadIdx.y', jj: 'threadIdx.x' })
      .cache('A', { at: 'k' })
      .cache('C', { in: 'registers' });
    sizes.i = 1;
    assert.deepEqual([plain.schedule, tiled.schedule[0]], [[], ['tile', { i: 8, j: 4, k: 4 }]]);
    const config = tiled.launchConfig(...args);
    assert.deepEqual(config, { grid: [3, 3, 1], block: [4, 8, 1] });
    cuda
      .loadModule(cuda.buildModule(tiled.toCuda(...args)))
      .kernel('nest')
      .launch(config, ...args);
    assert.deepEqual(args[2].toArray(), expected[2]);
  });

  it('uses wide loads only on arrays that are aligned for them', () => {
    const double = nest({ i: 8 }, ({ i }, a, out) => void (out[i] = 2 * a[i]))
      .split('i', 4)
      .vectorize('ii');
    const [a, out] = [Float32Buffer.from(Array(9).keys()).subarray(1), new Float32Buffer(8)];
    assert.deepEqual(double.toCuda(a, out).match(/assume_aligned\(\w+/g), ['assume_aligned(out_']);
    double(a, out);
    assertValues(out, [2, 4, 6, 8, 10, 12, 14, 16]);
  });

  it('does nothing over an empty loop, and sums in one thread where no loop is free', () => {
    const sum = (n) => nest({ i: n }, ({ i }, a, out) => void (out[0] += a[i]));
    const [a, out] = [new Int32Buffer([1, 2, 3]), new Int32Buffer([10])];
    sum(0)(a.subarray(0, 0), out);
    sum(3)(a, out);
    assertValues(out, [16]);
  });

  it('checks its bounds before the launch, or else as it runs', () => {
    const [a, out] = [new Int32Buffer([2, 0, 3]), new Int32Buffer(3)];
    assert.throws(() => nest({ i: 3 }, ({ i }, a, out) => void (out[i] = a[2 * i - 1]))(a, out), {
      name: 'RangeError',
      message: /reach indices -1 to 3 of 'a', which has 3 elements, at .*nest.test.js/,
    });
    const gather = nest({ i: 3 }, ({ i }, a, out) => void (out[i] = a[a[i]]));
    assert.equal(gather.toCuda(a, out).match(/return js::report/g).length, 1);
    gather(a, out);
    assert.throws(() => out.toArray(), /Index 3 is out of bounds for 'a'/);
  });

  it('drops a check only where a test of the loops makes it needless', () => {
    const args = [new Int32Buffer(5), new Int32Buffer(5)];
    for (const [code, checks] of [
      ['if (i > 0 && 4 > i) out[i] = a[i - 1] + a[i + 1]', 0],
      ['if (i === 0 || !(i <= 3)) return; out[i] = a[i - 1] + a[i + 1]', 0],
      ['out[i] = 4 - i >= 2 ? a[i + 2] : a[i - 3]', 0],
      ['if (i >= 0 && i < 5) out[i] = a[i - 1] + a[i + 1]', 2],
      ['if (i > 0 || i < 4) out[i] = a[i - 1] + a[i + 1]', 2],
      ['if (i === 0 && a[0]) return; out[i] = a[i - 1]', 1],
      ['if (i === 1) return; out[i] = a[i - 1]', 1],
      ['out[i] = 4 - i >= 2 ? a[i + 3] : a[i - 4]', 2],
    ]) {
      const source = nest({ i: 5 }, `({ i }, a, out) => { ${code} }`).toCuda(...args);
      assert.equal(source.split('return js::report').length - 1, checks, code);
    }
  });

  it('refuses arrays that overlap one that it writes', () => {
    const a = new Int32Buffer([1, 2, 3, 4]);
    const copy = nest({ i: 2 }, ({ i }, x, y, out) => void (out[i] = x[i] + y[i]));
    const [head, tail] = [a.subarray(0, 2), a.subarray(2)];
    assert.throws(
      () => copy(head, head, a.subarray(1, 3)),
      /'out' is written, so it must not overlap 'x'/,
    );
    copy(head, head, tail);
    assertValues(a, [1, 2, 2, 4]);
  });

  it('refuses a body whose iterations depend on each other', () => {
    const args = [new Float32Buffer(99), new Int32Buffer(99), new Uint8ClampedBuffer(99)];
    const analyse = (code) =>
      nest({ i: 4, k: 5 }, `({ i, k }, a, n, c) => { ${code} }`).toCuda(...args);
    for (const [code, reason] of [
      ['a[5 * i + k + 1] = a[5 * i + k]', /one may use an element that another writes/],
      ['a[5 * i + k] = a[5 * k + i]', /one may use/],
      ['a[4 * i + k] = 1', /one may use/],
      ['a[i + k] += 1', /one may use/],
      ['a[n[i]] += 1', /sums of loops times constants/],
      ['a[5 * i + k] = a[n[i]]', /sums of loops times constants/],
      ['a[i] = n[k]', /order would matter/],
      ['a[i] = a[i] * 0.5 + n[k]', /order would matter/],
      ['a[i] = n[k] - a[i]', /order would matter/],
      ['a[i] += 1; a[i] *= 2', /order would matter/],
      ['n[i] += a[k]', /order would matter/],
      ['c[i] += n[k]', /order would matter/],
      ['a[i] += a[i]', /unfinished result/],
      ['a[i] += 1; n[5 * i + k] = a[i]', /unfinished result/],
      ['if (a[i] < 9) a[i]++', /unfinished result/],
      ['Atomics.add(n, 0, 1)', /no atomics/],
      ['', /has to write/],
    ]) {
      assert.throws(() => analyse(code), { name: 'TypeError', message: reason }, code);
    }
    for (const code of [
      'a[5 * i + k] = a[5 * i + k + 20]',
      'n[i] = (n[i] + c[k] * c[i]) | 0',
      'if (k > i) a[i]++',
      'n[i] ^= k',
    ]) {
      assert.match(analyse(code), /__global__/);
    }
  });

  it('refuses a schedule that would race or pass a limit, with the reason', () => {
    const args = [new Float32Buffer(2 ** 17), new Float32Buffer(2 ** 17), 1];
    const plain = nest(
      { i: 2 ** 17, k: 2 ** 14 },
      ({ i, k }, a, out, by) => void (out[i] += by * a[k]),
    );
    const threaded = plain.split('i', 32).bind({ i: 'blockIdx.x', ii: 'threadIdx.x' });
    for (const [scheduled, message] of [
      [plain.split('k', 8).bind({ kk: 'threadIdx.x' }), /'kk' is a reduction into 'out'.*race/],
      [plain.bind({ i: 'threadIdx.x' }), /131072 threads along x, and the limit is 1024/],
      [plain.bind({ i: 'blockIdx.y' }), /blocks along y/],
      [threaded.cache('a'), /65536 bytes of shared memory/],
      [threaded.cache('a', { in: 'registers' }), /bytes of registers/],
      [threaded.unroll('k'), /unrolled copies/],
      [threaded.cache('out'), /only in registers/],
      [threaded.cache('by'), /no array/],
      [threaded.cache('a', { at: 'i', doubleBuffer: true }), /double buffer needs/],
      [plain.cache('a', { at: 'k' }), /bound to threadIdx/],
      [plain.split('i', 2 ** 15).vectorize('i'), /nothing to vectorize/],
    ]) {
      assert.throws(() => scheduled(...args), { code: 'ERR_CUDAJS_SCHEDULE', message });
    }
    for (const [step, message] of [
      [() => plain.split('j', 2), /loop must be one of 'i', 'k'/],
      [() => plain.split('i', 0), /size must be an integer of 1 or more/],
      [() => threaded.split('i', 2), /already a loop 'ii'/],
      [() => plain.reorder('i', 'i'), /twice/],
      [() => threaded.bind({ k: 'threadIdx.x' }), /already taken by 'ii'/],
      [() => plain.bind({ i: 'thread' }), /bindings.i must be one of/],
      [() => threaded.unroll('ii'), /already bound/],
      [() => plain.vectorize('k'), /2 or 4 or 8 or 16/],
      [() => plain.cache('b'), /name \(a, out, by\)/],
      [() => plain.cache(0).cache('a'), /already cached/],
      [() => plain.cache(0, { in: 'registers', doubleBuffer: true }), /Only shared/],
      [() => nest({ i: -1 }, '() => {}'), /extents.i must be/],
      [() => nest({}, '() => {}'), /number of loops/],
    ]) {
      assert.throws(step, message);
    }
  });
});
