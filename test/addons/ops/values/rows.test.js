'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases, ints } = require('./cases');

describeCases('an operator that scans, sorts or indexes', ({ define }) => {
  const running = (values) => values.map((_, i) => r.total(values.slice(0, i + 1)));
  define(
    'cumsum',
    [[3, 9, 2]],
    (a) => ops.cumsum(a, { axis: 1 }),
    (a) => r.along(running, a, 1),
    'a.cumsum(1)',
  );
  define(
    'sort',
    [[21, 3]],
    (a) => ops.sort(a, { axis: 0 }),
    (a) => r.along((line) => r.order(line).map((i) => line[i]), a, 0),
    'a.sort(0)[0]',
  );
  define(
    'argsort',
    [[3, 21]],
    (a) => ops.argsort(a, { descending: true }),
    (a) => r.along((line) => r.order(line, -1), a, 1),
    'a.argsort(dim=1, descending=True, stable=True)',
  );
  define(
    'topk',
    [[2, 9, 3]],
    (a) => ops.topk(a, 4, { axis: 1 }),
    (a) => [
      r.along((line) => r.order(line, -1).map((i) => line[i]), a, 1, 4),
      r.along((line) => r.order(line, -1), a, 1, 4),
    ],
    'a.topk(4, 1)',
  );
  define(
    'gather',
    [[3, 7], ints([3, 11], 0, 7, 'int64')],
    ops.gather,
    (a, b) => r.build(b.shape, ([i, j]) => r.get(a, [i, r.get(b, [i, j])])),
    'a.gather(1, b)',
  );
  define(
    'take',
    [[2, 7, 3], ints([4, 5], -7, 7, 'int64')],
    (a, b) => ops.take(a, b, { axis: 1 }),
    (a, b) => r.build([2, 4, 5, 3], ([n, i, j, c]) => r.get(a, [n, (r.get(b, [i, j]) + 7) % 7, c])),
    'a[:, b]',
  );
  define(
    'concat',
    [
      [3, 2],
      [3, 5],
    ],
    (a, b) => ops.concat([a, b], { axis: -1 }),
    (a, b) => r.build([3, 7], ([i, j]) => (j < 2 ? r.get(a, [i, j]) : r.get(b, [i, j - 2]))),
    'torch.cat([a, b], 1)',
  );
  define(
    'pad',
    [[3, 2]],
    (a) =>
      ops.pad(
        a,
        [
          [1, 0],
          [2, 3],
        ],
        { value: 9 },
      ),
    (a) => r.build([4, 7], ([i, j]) => (i >= 1 && j >= 2 && j < 4 ? r.get(a, [i - 1, j - 2]) : 9)),
    'F.pad(a, (2, 3, 1, 0), value=9)',
  );
});
