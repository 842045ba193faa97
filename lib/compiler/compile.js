'use strict';

const {
  HardwareCompatibilityLevel,
  architectureOf,
  checkTarget,
  targetName,
} = require('../device/compatibility');
const { checkDevice } = require('../device/device');
const { describePtx, withTypes } = require('../kernel/kernel-info');
const { parseDeclaration } = require('../kernel/signature');
const { addon, addonWithoutDriver } = require('../native/addon');
const { settle } = require('../native/wait');
const { checkOptions, checkSignal, rangeError } = require('../util/check');
const { entryFor, readEntry, writeEntry } = require('./compile-cache');
const { COMPILE_OPTIONS, makeRequest } = require('./compile-request');
const { encodeModule } = require('./module-format');
const { loadBuilt } = require('./module-load');
const { compileError, runInBackground, runNow, textOf } = require('./nvrtc-run');
const { findCompiler } = require('./nvrtc-search');

/** @import { Target } from '../device/compatibility' */
/** @import { Request } from './compile-request' */
/** @import { KernelInfo } from '../kernel/kernel-info' */
/** @import { BuiltModule } from './module-format' */
/** @import { CompilerOutput } from '../native/native' */
/** @import { Run } from './nvrtc-run' */
/** @import { Compiler } from './nvrtc-search' */
/**
 * The steps of a build yield each run of NVRTC, so that one text serves the blocking and the
 * promised form.
 * @template T
 * @typedef {Generator<Run, T, CompilerOutput>} Steps
 */

const { NONE, AMPERE_PLUS } = HardwareCompatibilityLevel;
const EMPTY = Buffer.alloc(0);

/**
 * An `extern "C"` symbol has no types in it, so a second pass names a template after each such
 * kernel's type. Where that fails, as inside a namespace, PTX's coarser types remain.
 * @param {Run} run
 * @param {KernelInfo[]} kernels
 * @returns {Steps<void>}
 */
function* learnTypes(run, kernels) {
  const untyped = kernels.filter(({ parameters }) => parameters?.some(({ type }) => !type));
  if (untyped.length === 0) return;
  const { status, lowered } = yield {
    ...run,
    source: `${run.source}\n\ntemplate <class> __device__ char cudajs_type;\n`,
    flags: run.flags.map((flag) => flag.replace(/^-arch=sm_/, '-arch=compute_')),
    expressions: untyped.map(({ name }) => `&cudajs_type<decltype(&${name})>`),
  };
  if (status !== 0) return;
  untyped.forEach((kernel, i) => {
    const type = /^cudajs_type<(.*\)) ?>$/.exec(
      addonWithoutDriver().demangle(lowered[i]) ?? '',
    )?.[1];
    if (type) kernel.parameters = withTypes(kernel.parameters, parseDeclaration(type).types);
  });
}

/**
 * @param {Target} target
 * @param {number[]} supported
 * @param {boolean} isForDevice a GPU that is newer than NVRTC then gets PTX
 */
function chooseArchitecture(target, supported, isForDevice) {
  if (supported.includes(target.arch)) return targetName(target);
  const older = supported.filter((arch) => arch < target.arch);
  if (isForDevice && older.length > 0) return `compute_${Math.max(...older)}`;
  const names = supported.map((arch) => `sm_${arch}`).join(', ');
  throw rangeError('arch', `one that this NVRTC supports (${names})`, `sm_${target.arch}`);
}

/**
 * @param {Request} request
 * @param {Target} target
 * @param {Compiler} compiler
 * @param {boolean} isForDevice
 * @returns {Steps<BuiltModule>}
 */
function* compileSteps({ templates, flags, ...request }, target, compiler, isForDevice) {
  const { version, architectures } = addonWithoutDriver().compilerDescribe(
    compiler.path,
    compiler.builtins,
  );
  const arch = chooseArchitecture(target, architectures, isForDevice);
  const run = {
    ...request,
    compiler,
    flags: [`-arch=${arch}`, ...flags, ...compiler.includePaths.map((folder) => `-I${folder}`)],
    expressions: templates.map((template) => `&${template}`),
  };
  const output = yield run;
  if (output.status !== 0) throw compileError(output);

  const kernels = describePtx(textOf(output.ptx));
  templates.forEach((template, i) =>
    kernels.find(({ symbol }) => symbol === output.lowered[i])?.aliases.push(template),
  );
  yield* learnTypes(run, kernels);
  const { cubin, log } = output;
  const ptx = target.compatibility === AMPERE_PLUS || cubin.length === 0 ? output.ptx : EMPTY;
  return { ...target, nvrtc: version, log: textOf(log).trim(), kernels, cubin, ptx };
}

/**
 * @param {Request} request
 * @param {Target} target
 * @param {boolean} isForDevice
 * @returns {Steps<BuiltModule>}
 */
function* build(request, target, isForDevice) {
  const compiler = findCompiler(
    isForDevice ? Math.floor(addon().driverVersion() / 1000) : Infinity,
  );
  const entry = entryFor(request, target, compiler);
  const cached = entry && readEntry(entry);
  if (cached) return cached;

  const built = yield* compileSteps(request, target, compiler, isForDevice);
  // An included file may have been saved meanwhile, and then the key no longer fits the result.
  if (entry && entry === entryFor(request, target, compiler)) writeEntry(entry, built);
  return built;
}

/**
 * @param {unknown} source
 * @param {Readonly<Record<string, unknown>>} options
 */
function* buildForDevice(source, options) {
  const request = makeRequest(source, options);
  const device = checkDevice(options.device);
  const target = { compatibility: NONE, arch: architectureOf(device) };
  return { built: yield* build(request, target, true), device };
}

/**
 * @template T
 * @param {Steps<T>} steps
 */
function runBlocking(steps) {
  let step = steps.next();
  while (!step.done) step = steps.next(runNow(step.value));
  return step.value;
}

/**
 * @param {unknown} source
 * @param {unknown} [options]
 */
function compile(source, options) {
  const given = checkOptions(options, [...COMPILE_OPTIONS, 'device']);
  const { built, device } = runBlocking(buildForDevice(source, given));
  return loadBuilt(built, device);
}

/**
 * @param {unknown} source
 * @param {unknown} [options]
 */
async function compileAsync(source, options) {
  const given = checkOptions(options, [...COMPILE_OPTIONS, 'device', 'signal']);
  const signal = checkSignal(given.signal);
  const steps = buildForDevice(source, given);
  let step = steps.next();
  while (!step.done) step = steps.next(await runInBackground(step.value, signal));

  // The driver loads code only when the device is idle, and a kernel's when it is first asked for.
  const { built, device } = step.value;
  await settle(addon().waitForDevice(device), signal);
  const module = loadBuilt(built, device);
  for (const { symbol } of built.kernels) module.kernel(symbol);
  return module;
}

/**
 * @param {unknown} source
 * @param {unknown} [options]
 */
function buildModule(source, options) {
  const given = checkOptions(options, [...COMPILE_OPTIONS, 'arch', 'compatibility']);
  const request = makeRequest(source, given);
  const target = checkTarget(given.arch, given.compatibility, () =>
    architectureOf(checkDevice(undefined)),
  );
  return encodeModule(runBlocking(build(request, target, false)));
}

exports.buildModule = buildModule;
exports.compile = compile;
exports.compileAsync = compileAsync;
