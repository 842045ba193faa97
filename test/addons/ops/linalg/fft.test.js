'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { itWithNumPy } = require('../../../support/numpy');
const { tensor } = require('../support');
const s = require('./support');

const { FLOATS, assertAsNumPy, assertNear, keywords, random, strided } = s;
const { fft } = ops;
const compared = s.comparedWith('cuFFT');

/** No spectrum here is symmetric, so an inverse real transform has to ignore what NumPy ignores. */
function transforming(name, dtype, shape, options = {}, view = (x) => x) {
  const isReal = name.startsWith('r');
  return [
    `np.fft.${name}(${isReal ? 'a' : 'a[..., 0] + 1j * a[..., 1]'}${keywords(options)})`,
    (a) => fft[name](a, options),
    view(random(dtype, isReal ? shape : [...shape, 2])),
  ];
}

const ALONG_ONE = [
  [[8]],
  [[2]],
  [[1], { n: 1 }],
  [[127]],
  [[4099]],
  [[2 ** 16]],
  [[3, 10], { norm: 'ortho' }],
  [[3, 10], { norm: 'forward' }],
  [[3, 10], { n: 7 }],
  [[3, 10], { n: 64, norm: 'ortho' }],
  [[9, 4], { axis: 0 }],
  [[9, 3], { axis: 0, n: 12 }],
  [[2, 6, 3], { axis: -2 }],
  [[70_000, 4]],
];
const ALONG_SEVERAL = [
  [[6]],
  [[4, 6]],
  [[64, 33]],
  [[3, 4, 5], { norm: 'ortho' }],
  [[1, 4, 1], { s: [1, 4, 1], axes: [0, 1, 2] }],
  [[2, 3, 4, 5], { norm: 'forward' }],
  [[2, 2, 3, 2, 2, 3, 2]],
  [[3, 4, 5], { axes: [1, 2] }],
  [[3, 4, 5], { axes: [0, 1] }],
  [[3, 4, 5], { axes: [2, 0] }],
  [[3, 4, 5, 3], { axes: [0, 1, 2] }],
  [[3, 4, 5], { s: [6, 3], axes: [-1, 1] }],
  [[3, 4, 5], { s: [-1, 7], axes: [0, 2] }],
  [[2, 3, 4, 5], { s: [3, 2, 5, 4], axes: [3, 2, 1, 0] }],
];

/** The same values, one element past an aligned address. */
const shifted = (x) =>
  ops.copy(x, {
    out: random(x.dtype, [x.length + 1])
      .slice([1])
      .reshape(x.shape),
  });

describe('Fourier transforms', () => {
  for (const dtype of FLOATS) {
    for (const name of ['fft', 'ifft', 'rfft', 'irfft']) {
      compared(`by ${name} and ${name}n are NumPy’s, in ${dtype}`, () =>
        assertAsNumPy([
          ...ALONG_ONE.map((each) => transforming(name, dtype, ...each)),
          // NumPy's irfft leaves this result uninitialized.
          ...(name === 'irfft' ? [] : [transforming(name, dtype, [2, 0], { n: 3 })]),
          ...ALONG_SEVERAL.map((each) => transforming(`${name}n`, dtype, ...each)),
          ...[strided, shifted].map((view) => transforming(name, dtype, [3, 10], {}, view)),
        ]),
      );
    }
  }

  compared('take integers and 16-bit floats, sizes with no axes, and no axes at all', () =>
    assertAsNumPy([
      ...['int16', 'float16'].map((dtype) => transforming('rfft', dtype, [12])),
      [
        'np.fft.rfftn(a, (2, 7), (1, 2))',
        (a) => fft.rfftn(a, { s: [2, 7] }),
        random('float32', [3, 4, 5]),
      ],
      transforming('fftn', 'float32', [3], { axes: [] }),
    ]),
  );

  s.itWith('cuFFT')(
    'write over their input, and into results that are strided or not aligned',
    () => {
      const x = random('float32', [3, 16, 2]);
      const expected = fft.fft(x);
      for (const out of [strided(x), shifted(x), x])
        assertNear(fft.fft(x, { out }), expected, 'fft');
    },
  );

  s.itWith('cuFFT')('by irfft of no frequencies are zeros', () => {
    for (const type of FLOATS)
      assertNear(
        fft.irfft(ops.zeros([2, 0, 2], { type }), { n: 3 }),
        ops.zeros([2, 3], { type }),
        type,
      );
  });

  itWithNumPy('of an empty batch are empty', () =>
    assertAsNumPy(['fft', 'rfft', 'irfft'].map((name) => transforming(name, 'float32', [0, 6]))),
  );

  itWithNumPy('have NumPy’s frequencies and shifts', () => {
    const types = cuda.isEmulated() ? ['float64'] : FLOATS;
    const frequencies = (name, n, d, type) => [
      `np.fft.${name}(${n}, ${d})`,
      () => fft[name](n, { d, type }),
    ];
    const shift = (name, shape, options = {}) => [
      `np.fft.${name}(a${keywords(options)})`,
      (a) => fft[name](a, options),
      random('int32', shape),
    ];
    assertAsNumPy([
      ...types.flatMap((type) =>
        ['fftfreq', 'rfftfreq'].flatMap((name) =>
          [1, 8, 301].map((n) => frequencies(name, n, 0.1, type)),
        ),
      ),
      ...['fftshift', 'ifftshift'].flatMap((name) => [
        ...[[5], [4, 3], [1, 0]].map((shape) => shift(name, shape)),
        ...[-2, [0, 1]].map((axes) => shift(name, [3, 5, 2], { axes })),
      ]),
    ]);
    assert.equal(fft.fftfreq(2, { type: types[0] }).dtype, types[0]);
  });

  it('refuse what is not complex, and sizes that do not fit', () => {
    const zeros = (...shape) => tensor('float32', [0], []).broadcastTo(shape);
    for (const [call, message] of [
      [() => fft.fft(zeros(8)), /x must be complex.* but is \[8\]. For real values, use rfft/],
      [() => fft.ifftn(zeros(2)), /x must be complex/],
      [() => fft.fft(zeros(8, 2), { axis: 1 }), /An axis of \[8\]/],
      [() => fft.fft(zeros(8, 2), { n: 0 }), /n must be/],
      [() => fft.rfft(zeros(8), { n: 2 ** 31 }), /n must be/],
      [() => fft.rfft(zeros(0)), /n, which comes from an axis of length 0,/],
      [() => fft.irfft(zeros(1, 2)), /n, which comes from an axis of length 1,/],
      [() => fft.rfftn(zeros(4, 4), { s: [4], axes: [0, 1] }), /a size for each of the axes/],
      [() => fft.rfftn(zeros(4, 4), { axes: [] }), /at least one axis/],
      [() => fft.rfftn(zeros(4, 4), { axes: [0, -2] }), /name one twice/],
      [() => fft.rfft(zeros(4), { norm: 'none' }), /norm must be one of/],
      [() => fft.fftfreq(4, { d: 0 }), /d must be other than 0/],
      [() => fft.fftfreq(4, { type: 'int32' }), /type must be one of 'float32', 'float64'/],
    ])
      assert.throws(call, { name: 'RangeError', message });
  });
});
