'use strict';

// Joins sources that were compiled apart, and the device runtime if a kernel launches kernels.

const fs = require('node:fs');
const path = require('node:path');
const {
  HardwareCompatibilityLevel,
  architectureOf,
  targetName,
} = require('../device/compatibility');
const { Failure } = require('../native/abi');
const { addon, driverEnum } = require('../native/addon');
const { makeError } = require('../native/make-error');
const { noNvrtcError } = require('../util/error');
const { entryForLink, readEntry, writeEntry } = require('./compile-cache');
const { textOf } = require('./nvrtc-run');
const { stampOf } = require('./nvrtc-search');

/** @import { Target } from '../device/compatibility' */
/** @import { Request } from './compile-request' */
/** @import { BuiltModule } from './module-format' */
/** @import { LinkRun, Steps } from './nvrtc-run' */
/** @import { Compiler } from './nvrtc-search' */
/** @typedef {{ name: string, built: BuiltModule }} Part */

/** What the driver adds to an architecture's number for the instructions that only it has. */
const OWN_INSTRUCTIONS = 0x10000;
const DEVICE_RUNTIME = 'libcudadevrt.a';
const RELOCATABLE_FLAG = /^(-rdc|-dc|--relocatable-device-code|--device-c)\b/;

/** @type {(request: Request) => Request} */
const relocatable = (request) => ({
  ...request,
  flags: [...request.flags.filter((flag) => !RELOCATABLE_FLAG.test(flag)), '-rdc=true'],
});

/** @param {BuiltModule} built */
const codeOf = ({ cubin, ptx }) => (cubin.length > 0 ? cubin : ptx);

/** @param {BuiltModule} built */
const usesDeviceRuntime = (built) => codeOf(built).includes('__cudaCDP');

/** @param {Compiler} compiler */
function findDeviceRuntime({ path: library, includePaths }) {
  const folders = [
    path.dirname(library),
    ...includePaths.map((include) => path.join(include, '../lib')),
  ];
  const file = folders.map((folder) => path.join(folder, DEVICE_RUNTIME)).find(fs.existsSync);
  if (file) return file;
  throw noNvrtcError(
    `A kernel that launches kernels needs ${DEVICE_RUNTIME}, which is not beside ${library}. Run npx ` +
      "cudajs setup, or pip install 'cuda-toolkit[cudart]', or conda install -c conda-forge cuda-cudart-static.",
  );
}

/**
 * The driver links, and only for a GPU that it has.
 * @param {Target} target
 */
function deviceFor(target) {
  const name = targetName(target);
  if (target.compatibility === HardwareCompatibilityLevel.AMPERE_PLUS)
    throw new RangeError(
      'Linked code runs on one architecture, so it cannot be built for AMPERE_PLUS',
    );
  for (let device = 0; device < addon().deviceCount(); device++)
    if (architectureOf(device) === target.arch) return device;
  throw new RangeError(`The driver links the code, so building it for ${name} needs such a GPU`);
}

/** @param {import('../native/native').CompilerOutput} output */
function linkError({ status, log: bytes }) {
  const log = textOf(bytes)
    .trim()
    .replace(/\b_Z\w+/g, (symbol) => addon().demangle(symbol) ?? symbol);
  const detail = `The sources did not link:\n${log}`;
  return Object.assign(makeError(Failure.CUDA, detail, 'cuLinkComplete', status, false, ''), {
    log,
  });
}

/**
 * @param {Part[]} parts
 * @param {Compiler} compiler
 * @returns {Steps<BuiltModule>}
 */
function* link(parts, compiler) {
  const all = parts.map(({ built }) => built);
  const [first] = all;
  const { CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX, CU_JIT_INPUT_LIBRARY } =
    driverEnum('CUjitInputType');
  const inputs = parts.map(({ name, built }) => ({
    name,
    kind: built.cubin.length > 0 ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_PTX,
    bytes: codeOf(built),
  }));
  const runtime = all.some(usesDeviceRuntime) && findDeviceRuntime(compiler);
  const hasOwnInstructions = first.cubin.length > 0 && targetName(first).endsWith('a');
  /** @type {LinkRun} */
  const run = {
    device: deviceFor(first),
    target: first.arch + (hasOwnInstructions ? OWN_INSTRUCTIONS : 0),
    inputs,
  };

  // An instance of a template may be in several parts. The first's has the aliases.
  const kernels = all
    .flatMap((built) => built.kernels)
    .filter(({ symbol }, i, list) => list.findIndex((other) => other.symbol === symbol) === i);
  const log = all
    .map((built) => built.log)
    .filter(Boolean)
    .join('\n');
  const entry = entryForLink(run, [
    addon().driverVersion(),
    first.compatibility,
    kernels,
    log,
    runtime && stampOf(runtime),
  ]);
  const cached = readEntry(entry);
  if (cached) return cached;

  if (runtime)
    inputs.push({
      name: DEVICE_RUNTIME,
      kind: CU_JIT_INPUT_LIBRARY,
      bytes: fs.readFileSync(runtime),
    });
  const output = yield run;
  if (output.status !== 0) throw linkError(output);
  const built = { ...first, kernels, log, cubin: output.cubin, ptx: Buffer.alloc(0) };
  if (entry) yield* writeEntry(entry, built);
  return built;
}

exports.link = link;
exports.relocatable = relocatable;
exports.usesDeviceRuntime = usesDeviceRuntime;
