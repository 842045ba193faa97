'use strict';

// Generates statements with no regard for types, so that every kind of value meets every operator.

const fc = require('fast-check');
const cuda = require('cudajs');
const { kernel } = require('cudajs/jit');
const { form, oneOf, pick } = require('./generators');

const ARRAYS = {
  f32: 'Float32',
  f64: 'Float64',
  f16: 'Float16',
  bf16: 'BFloat16',
  i8: 'Int8',
  clamped: 'Uint8Clamped',
  i32: 'Int32',
  u32: 'Uint32',
  i64: 'Int64',
  u64: 'Uint64',
};
const ARRAY = pick(`${Object.keys(ARRAYS).join(' ')} tile own`);
const OPERATOR = pick('+ - * / % ** & | ^ << >> >>> && ||');

const { statement } = fc.letrec((tie) => {
  const value = tie('value');
  const element = form`${ARRAY}[${value}]`;
  const target = fc.oneof(element, pick('m x big flag'));
  const body = form`{ ${tie('statement')} }`;
  return {
    value: oneOf(
      {
        weight: 4,
        arbitrary: fc.oneof(
          pick('i m x big flag scale f32.length (u32[i]*u32[i]) (i<3)'),
          pick('0 (-0) 3 (-1) 0.5 1e300 1e19 NaN (-Infinity) 9007199254740991 true false'),
          pick('0n 5n (-1n) 200n (2n**100n) (-(2n**63n))'),
          form`${ARRAY}[i]`,
        ),
      },
      { weight: 4, arbitrary: form`(${value} ${OPERATOR} ${value})` },
      { weight: 2, arbitrary: form`(${value} ${pick('< <= > >= == != === !==')} ${value})` },
      element,
      form`${pick('[1,2] [0.5,NaN] [1n,-1n] [4e9,1] [true,false]')}[${value}]`,
      form`(${pick('- + ~ !')}${value})`,
      form`(${value} ? ${value} : ${value})`,
      form`${pick('Number BigInt Boolean isNaN isFinite Number.isInteger')}(${value})`,
      form`Math.${pick('abs sign floor round trunc sqrt fround f16round clz32 hypot')}(${value})`,
      form`Math.${pick('min max imul pow atan2 hypot')}(${value}, ${value})`,
      form`BigInt.${pick('asIntN asUintN')}(${pick('1 64 127')}, ${value})`,
      form`gpu.${pick('int8 uint8clamped uint32 int64 float16 bfloat16 float32 float64 ballot any')}(${value})`,
      form`gpu.${pick('shuffle shuffleXor')}(${value}, ${value})`,
      form`gpu.atomic${pick('Add Sub Min Xor Exchange')}(${ARRAY}, ${value}, ${value})`,
      form`(${target}${pick('++ --')})`,
      form`((y) => { if (y) return ${value}; return y; })(${value})`,
    ),
    statement: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'statement' },
      {
        weight: 8,
        arbitrary: fc.oneof(
          form`${target} = ${value};`,
          form`${target} ${OPERATOR}= ${value};`,
          form`const y = ${value}; f32[0] = y ? 1 : 2;`,
          form`if (${value}) ${pick('return break')};`,
        ),
      },
      form`if (${value}) ${body} else ${body}`,
      form`for (let k = ${value}; k < ${value}; k++) ${body}`,
      form`do { if (${value}) continue; ${body} } while (${value});`,
      form`switch (${value}) { case ${value}: let z = ${value}; default: ${body} }`,
    ),
  };
});

/** The text of a kernel that has each statement once. */
function kernelText(statements) {
  const parts = statements.map(
    (code) => `do { let m = i, x = f32[0], big = given, flag = i > 0; ${code}\n} while (false);`,
  );
  return `(gpu, ${Object.keys(ARRAYS)}, scale, given) => {
    const i = gpu.index, tile = gpu.shared('float32', 8), own = gpu.local('int64', 2);
    ${parts.join('\n')}
  }`;
}

const makeArguments = () => [
  ...Object.values(ARRAYS).map((name) => new cuda[`${name}Buffer`](1)),
  1.5,
  2n,
];

/** Whether a text is accepted. It may fail only by a refusal that shows its place. */
function isAccepted(text, args) {
  try {
    kernel(text).toCuda(...args);
    return true;
  } catch (error) {
    if (error.code === 'ERR_CUDAJS_JIT') return false;
    throw new Error(`${error.message}, from\n${text}`, { cause: error });
  }
}

const untypedStatements = (count, seed) =>
  fc.sample(fc.noBias(statement), { numRuns: count, seed });

module.exports = { isAccepted, kernelText, makeArguments, untypedStatements };
