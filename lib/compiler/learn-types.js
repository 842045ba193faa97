'use strict';

// An `extern "C"` symbol has no types in it, so further runs of the compiler are made to reveal them.

const { describePtx, withTypes } = require('../kernel/kernel-info');
const { parseDeclaration } = require('../kernel/signature');
const { addonWithoutDriver } = require('../native/addon');
const { editSources } = require('./edit-sources');
const { textOf } = require('./nvrtc-run');

/** @import { KernelInfo } from '../kernel/kernel-info' */
/** @import { Run, Steps } from './nvrtc-run' */

/** A device function keeps its linkage, since it may repeat a built-in one such as printf. */
const C_LINKAGE = /\bextern\s*"C"(?![ \t]*(?:__host__[ \t]+)?__device__)/g;

/** @param {KernelInfo} kernel */
const isUntyped = ({ parameters }) => parameters?.some(({ type }) => !type);

/**
 * Names a template after each kernel's type. It fails for all of them if one is overloaded, or is
 * inside a namespace.
 * @param {Run} run
 * @param {KernelInfo[]} kernels
 * @returns {Steps<void>}
 */
function* askByName(run, kernels) {
  const { status, lowered } = yield {
    ...run,
    source: `${run.source}\n\ntemplate <class> __device__ char cudajs_type;\n`,
    expressions: kernels.map(({ name }) => `&cudajs_type<decltype(&${name})>`),
  };
  if (status !== 0) return;
  kernels.forEach((kernel, i) => {
    const type = /^cudajs_type<(.*\)) ?>$/.exec(
      addonWithoutDriver().demangle(lowered[i]) ?? '',
    )?.[1];
    if (type) kernel.parameters = withTypes(kernel.parameters, parseDeclaration(type).types);
  });
}

/**
 * Compiles with C++ linkage, under which every kernel's symbol holds its types.
 * @param {Run} run
 * @param {KernelInfo[]} kernels all of the module's
 * @returns {Steps<void>}
 */
function* askByLinkage(run, kernels) {
  const edited = yield* editSources(run, (text) => text.replace(C_LINKAGE, 'extern "C++"'));
  const { status, ptx } = yield edited;
  if (status !== 0) return;
  const known = new Set(kernels.map(({ symbol }) => symbol));
  const renamed = describePtx(textOf(ptx)).filter(({ symbol }) => !known.has(symbol));
  for (const kernel of kernels.filter(isUntyped)) {
    const twins = renamed.filter(({ name }) => `::${name}`.endsWith(`::${kernel.symbol}`));
    if (twins.length === 1) kernel.parameters = twins[0].parameters;
  }
}

/**
 * A kernel that every way fails for is left with PTX's coarser types.
 * @param {Run} built the run that made the kernels
 * @param {KernelInfo[]} kernels
 * @returns {Steps<void>}
 */
function* learnTypes(built, kernels) {
  const untyped = kernels.filter(isUntyped);
  if (untyped.length === 0) return;
  const flags = built.flags.map((flag) => flag.replace(/^-arch=sm_/, '-arch=compute_'));
  const run = { ...built, flags, expressions: [] };
  yield* askByName(run, untyped);
  if (untyped.some(isUntyped)) yield* askByLinkage(run, kernels);
  if (untyped.length === 1) return;
  for (const kernel of untyped.filter(isUntyped)) yield* askByName(run, [kernel]);
}

exports.learnTypes = learnTypes;
