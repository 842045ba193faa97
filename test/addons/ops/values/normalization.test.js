'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases } = require('./cases');

describeCases('an operator that normalizes', ({ define, defineLayer }) => {
  define(
    'rmsNorm',
    [[3, 40], [40]],
    (a, weight) => ops.rmsNorm(a, { weight }),
    (a, b) =>
      r.normalize(
        a,
        [
          0,
          r.reduce(
            r.mean,
            r.map((x) => x * x, a),
            [1],
            true,
          ),
        ],
        b,
        0,
      ),
    'F.rms_norm(a, (40,), b, 1e-5)',
  );
  defineLayer(
    'layerNorm',
    [
      [3, 2, 9],
      [2, 9],
      [2, 9],
    ],
    [3, 2, 9],
    {
      run: (a, weight, bias) => ops.layerNorm(a, { weight, bias, rank: 2 }),
      reference: (a, b, c) => r.normalize(a, r.statistics(a, [1, 2]), b, c),
      torch: 'F.layer_norm(a, (2, 9), b, c)',
      backward: (grad, a, weight) => ops.layerNormBackward(grad, a, { weight, rank: 2 }),
      count: 3,
    },
  );
  for (const training of [true, false]) {
    const perChannel = (x) => ({ ...x, shape: [3, 1] });
    const given = (mean, variance) => (training ? { training } : { mean, variance });
    defineLayer(
      `batchNorm in ${training ? 'training' : 'inference'}`,
      [[4, 3, 5], [3], [3], [3], { shape: [3], low: 0.25 }],
      [4, 3, 5],
      {
        run: (a, weight, bias, ...fixed) => ops.batchNorm(a, { weight, bias, ...given(...fixed) }),
        reference: (a, b, c, d, e) =>
          r.normalize(
            a,
            training ? r.statistics(a, [0, 2]) : [d, e].map(perChannel),
            perChannel(b),
            perChannel(c),
          ),
        torch: `F.batch_norm(a, d.detach(), e.detach(), b, c, ${training ? 'True' : 'False'})`,
        backward: (grad, a, weight, bias, ...fixed) =>
          ops.batchNormBackward(grad, a, { weight, ...given(...fixed) }),
        count: 3,
      },
    );
  }
});
