'use strict';

// Fourier transforms by cuFFT.

const { capturing } = require('../../../internal');
const abi = require('../abi');
const { sizeOf } = require('../shapes');
const { invoke } = require('./invocation');
const { Library, workspaceOf } = require('./library');

/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Api, Possession, Routine } from './library' */
/**
 * @typedef {object} Transforms
 * @property {number[]} sizes those of one transform, along one to three axes
 * @property {number} count
 * @property {boolean} isInterleaved whether the transforms are the innermost axis, or the outermost
 * @property {boolean} isReal whether one side is real. The other then has half of the last axis
 * @property {boolean} isInverse
 */

const cufft = new Library('cufft', abi.Library.PLAIN, 'cufftResult');

/** @type {(size: number) => number} how many frequencies it takes to describe that many real values */
const halfOf = (size) => Math.floor(size / 2) + 1;

/** @type {(api: Api, handle: number, problem: Transforms & { bits: number }, made: Possession[]) => { plan: number, workspaceBytes: number }} */
function describePlan(api, _, { sizes, count, isInterleaved, isReal, isInverse, bits }, made) {
  if (capturing.current) {
    throw new TypeError(
      'cuFFT cannot plan a transform inside capture(). Make the same call once before it',
    );
  }
  const plan = api.cufftCreate();
  made.push(['cufftDestroy', plan]);
  // Each run brings its own workspace, so that a plan holds little memory, and serves any stream.
  api.cufftSetAutoAllocation(plan, 0);
  const complex = api[`CUDA_C_${bits}F`];
  /** @type {(sides: number[], type: number) => unknown[]} */
  const layoutOf = (sides, type) =>
    isInterleaved ? [sides, count, 1, type] : [null, 1, sizeOf(sides), type];
  const signal = layoutOf(sizes, isReal ? api[`CUDA_R_${bits}F`] : complex);
  const halved = sizes.with(-1, halfOf(sizes[sizes.length - 1]));
  const spectrum = layoutOf(isReal ? halved : sizes, complex);
  const layouts = isInverse ? [...spectrum, ...signal] : [...signal, ...spectrum];
  const bytes = api.cufftXtMakePlanMany(plan, sizes.length, sizes, ...layouts, count, complex);
  return { plan, workspaceBytes: Number(bytes) };
}

/**
 * Nothing is scaled. An inverse real transform overwrites its input.
 * @param {Program} program
 * @param {Transforms} transforms
 * @param {Region} out packed, and aligned as a complex number is
 * @param {Region} input the same
 */
function transformByCufft(program, transforms, out, input) {
  const { isReal, isInverse } = transforms;
  // One complex plan serves both directions.
  const problem = { ...transforms, isInverse: isReal && isInverse, bits: 8 * out.type.bytes };
  const { id, details } = /** @type {Routine<ReturnType<typeof describePlan>>} */ (
    cufft.routineFor(program.device, problem, describePlan)
  );
  invoke(program, cufft, {
    name: 'cufftXtExec',
    routine: id,
    handle: details.plan,
    args: [input, out, isInverse ? cufft.api.CUFFT_INVERSE : cufft.api.CUFFT_FORWARD],
    workspace: workspaceOf(program, details.workspaceBytes),
    setWorkspace: 'cufftSetWorkArea',
  });
}

exports.halfOf = halfOf;
exports.transformByCufft = transformByCufft;
