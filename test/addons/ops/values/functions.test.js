'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases, POSITIVE } = require('./cases');

describeCases('a function of each element', ({ define, defineLayer }) => {
  for (const [name, fn, input = [3, 5]] of [
    ['negative', (x) => -x],
    ['abs', Math.abs],
    ['round', (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))],
    ['sqrt', Math.sqrt, POSITIVE],
    ['exp', Math.exp],
    ['log', Math.log, POSITIVE],
    ['erf', r.erf],
  ]) {
    define(name, [input], ops[name], (a) => r.map(fn, a), `torch.${name}(a)`);
  }
  for (const [name, fn, takesResult] of [
    ['relu', (x) => Math.max(x, 0)],
    ['sigmoid', (x) => 1 / (1 + Math.exp(-x)), true],
    ['tanh', Math.tanh, true],
    ['gelu', r.gelu],
  ]) {
    defineLayer(name, [[3, 5]], [3, 5], {
      run: ops[name],
      reference: (a) => r.map(fn, a),
      torch: `F.${name}(a)`,
      backward: (grad, a) => ops[`${name}Backward`](grad, takesResult ? ops[name](a) : a),
    });
  }
  defineLayer('gelu by tanh', [[3, 5]], [3, 5], {
    run: (a) => ops.gelu(a, { approximate: 'tanh' }),
    reference: (a) => r.map(r.geluTanh, a),
    torch: "F.gelu(a, approximate='tanh')",
    backward: (grad, a) => ops.geluBackward(grad, a, { approximate: 'tanh' }),
  });
});
