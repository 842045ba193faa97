'use strict';

const {
  HardwareCompatibilityLevel,
  architectureOf,
  checkTarget,
  targetName,
} = require('../device/compatibility');
const { checkDevice } = require('../device/device');
const { describePtx } = require('../kernel/kernel-info');
const { addonWithoutDriver } = require('../native/addon');
const { checkOptions, checkSignal, rangeError } = require('../util/check');
const { inTurns } = require('../util/pacing');
const { entryFor, keyStillFits, readEntry, writeEntry } = require('./compile-cache');
const { COMPILE_OPTIONS, makeLinkedRequests, makeRequest } = require('./compile-request');
const { editSources } = require('./edit-sources');
const { learnTypes } = require('./learn-types');
const { link, relocatable, usesDeviceRuntime } = require('./link');
const { encodeModule } = require('./module-format');
const { loadBuilt, loadWhenIdle } = require('./module-load');
const { compileError, runInBackground, runNow, runSideBySide, textOf } = require('./nvrtc-run');
const { compilerForDevice, compilerForTarget } = require('./nvrtc-search');
const { runWithPrelude } = require('./prelude');

/** @import { Target } from '../device/compatibility' */
/** @import { CompilerOutput } from '../native/native' */
/** @import { Paced } from '../util/pacing' */
/** @import { Request } from './compile-request' */
/** @import { BuiltModule } from './module-format' */
/** @import { Attempt, Run, Steps } from './nvrtc-run' */
/** @import { Compiler } from './nvrtc-search' */

const { NONE, AMPERE_PLUS } = HardwareCompatibilityLevel;
const EMPTY = Buffer.alloc(0);
/** What NVRTC says of a kernel that launches kernels, unless the code is relocatable. */
const NEEDS_LINKING = /device-side kernel launch|requires separate compilation/;

/**
 * NVRTC stumbles over a byte order mark in a header that it reads itself, though nvcc does not.
 * @param {Run} run
 * @returns {Steps<Attempt>}
 */
function* runPastByteOrderMarks(run) {
  const attempt = yield* runWithPrelude(run);
  const { status, log } = attempt.output;
  if (status === 0 || !log.includes('unrecognized token')) return attempt;
  const edited = yield* editSources(run, (text) => text.replace(/^\uFEFF/, ''));
  return edited.headers.length > run.headers.length ? yield* runWithPrelude(edited) : attempt;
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
  const { run, output } = yield* runPastByteOrderMarks({
    ...request,
    compiler,
    flags: [`-arch=${arch}`, ...flags, ...compiler.includePaths.map((folder) => `-I${folder}`)],
    expressions: templates.map((template) => `&${template}`),
  });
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
 * @param {string | undefined} entry where the cache would have had it
 * @param {Request} request
 * @param {Target} target
 * @param {Compiler} compiler
 * @param {boolean} isForDevice
 * @returns {Steps<BuiltModule>}
 */
function* compileAndStore(entry, request, target, compiler, isForDevice) {
  const built = yield* compileSteps(request, target, compiler, isForDevice);
  if (entry && (yield* keyStillFits(entry, request, target, compiler)))
    yield* writeEntry(entry, built);
  return built;
}

/**
 * @param {Request} request
 * @param {Target} target
 * @param {Compiler} compiler
 * @param {boolean} isForDevice
 * @returns {Steps<BuiltModule | undefined>} undefined if it has to be linked with the device runtime
 */
function* compileAlone(request, target, compiler, isForDevice) {
  const entry = yield* entryFor(request, target, compiler);
  try {
    // A failure is not cached, so it is the part that followed it which tells not to try again.
    let built = readEntry(entry);
    const part = built
      ? undefined
      : readEntry(yield* entryFor(relocatable(request), target, compiler));
    if (part && usesDeviceRuntime(part)) return undefined;
    built ??= yield* compileAndStore(entry, request, target, compiler, isForDevice);
    return usesDeviceRuntime(built) ? undefined : built;
  } catch (error) {
    if (NEEDS_LINKING.test(Object(error).log)) return undefined;
    throw error;
  }
}

/**
 * @param {Request[]} requests the source, and then those to link with it
 * @param {Target} target
 * @param {boolean} isForDevice
 * @returns {Steps<BuiltModule>}
 */
function* build(requests, target, isForDevice) {
  const compiler = (isForDevice ? compilerForDevice : compilerForTarget)(target.arch);
  const alone =
    requests.length === 1 && (yield* compileAlone(requests[0], target, compiler, isForDevice));
  if (alone) return alone;
  const parts = [];
  for (const request of requests.map(relocatable)) {
    const entry = yield* entryFor(request, target, compiler);
    const built =
      readEntry(entry) ?? (yield* compileAndStore(entry, request, target, compiler, isForDevice));
    parts.push({ name: request.name, built });
  }
  return yield* link(parts, compiler);
}

/** @type {(source: unknown, options: Readonly<Record<string, unknown>>) => Request[]} */
const requestsFor = (source, options) => [
  makeRequest(source, options),
  ...makeLinkedRequests(options),
];

/**
 * @param {unknown} source
 * @param {Readonly<Record<string, unknown>>} options
 */
function* buildForDevice(source, options) {
  const requests = requestsFor(source, options);
  const device = checkDevice(options.device);
  const target = { compatibility: NONE, arch: architectureOf(device) };
  return { built: yield* build(requests, target, true), device };
}

/**
 * Takes a build to its next run or its end, without pausing.
 * @template T
 * @param {Steps<T>} steps
 * @param {CompilerOutput} [output] that of the last run
 */
function advance(steps, output) {
  let step = steps.next(/** @type {CompilerOutput} */ (output));
  while (!step.done && !step.value) step = steps.next();
  return /** @type {IteratorResult<Run, T>} */ (step);
}

/** @type {<T>(steps: Steps<T>) => T} */
function runBlocking(steps) {
  let step = advance(steps);
  while (!step.done) step = advance(steps, runNow(step.value));
  return step.value;
}

/** @type {<T>(steps: Steps<T>, signal?: AbortSignal) => Promise<T>} */
function runPromised(steps, signal) {
  /** @returns {Paced<any>} */
  function* paced() {
    let step = steps.next();
    while (!step.done) step = steps.next(yield step.value && runInBackground(step.value, signal));
    return step.value;
  }
  return inTurns(paced(), signal);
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
 * Compiles several of the library's own sources at once.
 * @param {{ source: string, options: object }[]} recipes
 * @param {number} device
 */
function compileAll(recipes, device) {
  const builds = recipes.map(({ source, options }) => {
    const steps = buildForDevice(source, { ...options, device });
    return { steps, step: advance(steps) };
  });
  for (let left; (left = builds.filter(({ step }) => !step.done)).length > 0;) {
    const outputs = runSideBySide(left.map(({ step }) => /** @type {Run} */ (step.value)));
    left.forEach((build, i) => (build.step = advance(build.steps, outputs[i])));
  }
  return builds.map(({ step }) =>
    loadBuilt(/** @type {{ built: BuiltModule }} */ (step.value).built, device),
  );
}

/**
 * @param {unknown} source
 * @param {unknown} [options]
 */
async function compileAsync(source, options) {
  const given = checkOptions(options, [...COMPILE_OPTIONS, 'device', 'signal']);
  const signal = checkSignal(given.signal);
  const { built, device } = await runPromised(buildForDevice(source, given), signal);
  function load() {
    const module = loadBuilt(built, device);
    // The driver loads a kernel's code only when it is first asked for.
    for (const { symbol } of built.kernels) module.kernel(symbol);
    return module;
  }
  return loadWhenIdle(device, load, signal);
}

/**
 * @param {unknown} source
 * @param {unknown} [options]
 */
function buildModule(source, options) {
  const given = checkOptions(options, [...COMPILE_OPTIONS, 'arch', 'compatibility']);
  const requests = requestsFor(source, given);
  const target = checkTarget(given.arch, given.compatibility, () =>
    architectureOf(checkDevice(undefined)),
  );
  return encodeModule(runBlocking(build(requests, target, false)));
}

/**
 * Builds one of the library's own sources without blocking.
 * @param {{ source: string, options: object }} recipe
 * @param {number} device
 * @param {number} compatibility
 * @param {AbortSignal} [signal]
 */
async function buildRecipe({ source, options }, device, compatibility, signal) {
  const target = checkTarget(undefined, compatibility, () => architectureOf(device));
  const steps = build(requestsFor(source, { ...options }), target, false);
  return encodeModule(await runPromised(steps, signal));
}

exports.buildModule = buildModule;
exports.buildRecipe = buildRecipe;
exports.compile = compile;
exports.compileAll = compileAll;
exports.compileAsync = compileAsync;
