'use strict';

const { addon } = require('./addon');
const { bufferOf } = require('./buffer');
const { checkInteger, checkOptions, checkString, hostBytesOf, typeError } = require('./check');
const { HardwareCompatibilityLevel, checkCovers } = require('./compatibility');
const { checkDeviceOption } = require('./device');
const { explaining } = require('./error');
const { CUDAKernel } = require('./kernel');
const { describePtx, describeSymbol, findKernel } = require('./kernel-info');
const { ADOPT, Lifetime, Resource, unscoped } = require('./lifetime');
const { decodeModule, isBuiltModule } = require('./module-format');
const { checkImage } = require('./module-image');
const { Storage, disposingOnError } = require('./storage');

/** @import { KernelInfo } from './kernel-info' */
/** @import { BuiltModule } from './module-format' */

/** @param {number} version such as 12040 */
const versionName = (version) => `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;

/**
 * The symbol of a variable, which C++ mangles only inside a namespace.
 * @param {string} name
 */
function variableSymbol(name) {
  const parts = name.split('::');
  return parts.length === 1 ? name : `_ZN${parts.map((part) => part.length + part).join('')}E`;
}

/** @this {Lifetime} */
function endMembers() {
  for (const member of /** @type {Map<string, Lifetime>} */ (this.held).values()) member.end();
}

/** @typedef {{ lifetime: Lifetime, device: number, compatibility: number }} ModuleState */

/** @type {(device: number, compatibility?: number) => ModuleState} */
const makeState = (device, compatibility = HardwareCompatibilityLevel.NONE) => ({
  lifetime: new Lifetime(),
  device,
  compatibility,
});

class CUDAModule extends Resource {
  #state;
  #log;
  #kernels;
  /** @type {Map<string, Resource>} */
  #members = new Map();

  /**
   * @param {unknown} token
   * @param {ModuleState} state
   * @param {KernelInfo[]} [kernels] if they are known without asking the driver
   */
  constructor(token, state, kernels, log = '') {
    if (token !== ADOPT) throw new TypeError('A CUDAModule comes from compile() or loadModule()');
    state.lifetime.held = new Map();
    state.lifetime.onEnd = endMembers;
    super(state.lifetime);
    this.#state = state;
    this.#log = log;
    this.#kernels = kernels;
  }

  /**
   * @param {unknown} handle
   * @param {unknown} [options]
   */
  static fromHandle(handle, options) {
    const raw = checkInteger('handle', handle, 1);
    const state = makeState(checkDeviceOption(options));
    state.lifetime.id = addon().moduleBorrow(state, state.device, raw);
    return new CUDAModule(ADOPT, state);
  }

  get handle() {
    return addon().moduleHandle(this.#state.lifetime.liveId('module'));
  }

  get device() {
    return this.#state.device;
  }

  get log() {
    return this.#log;
  }

  /**
   * @param {unknown} name
   * @param {unknown} [options]
   */
  kernel(name, options) {
    const wanted = checkString('name', name);
    const given = checkOptions(options, ['signature']).signature;
    const signature = given === undefined ? undefined : checkString('signature', given);
    const id = this.#state.lifetime.liveId('module');
    this.#kernels ??= addon()
      .moduleSymbols(id)
      ?.map((symbol) => describeSymbol(symbol));
    const info = this.#kernels ? findKernel(this.#kernels, wanted) : describeSymbol(wanted);

    return /** @type {CUDAKernel} */ (
      this.#member(`${info.symbol}(${signature})`, () => {
        const state = { ...this.#state, lifetime: new Lifetime() };
        state.lifetime.id = addon().kernelFind(state, id, info.symbol) ?? 0;
        if (!state.lifetime.id)
          throw new RangeError(`The module has no kernel symbol '${info.symbol}'`);
        return [
          state.lifetime,
          disposingOnError(state, () => new CUDAKernel(ADOPT, state, info, signature)),
        ];
      })
    );
  }

  /** @param {unknown} name */
  global(name) {
    const symbol = variableSymbol(checkString('name', name));
    const id = this.#state.lifetime.liveId('module');
    return this.#member(symbol, () => {
      const storage = new Storage('global', this.device, 0);
      storage.lifetime.id = addon().moduleGlobal(storage, id, symbol) ?? 0;
      if (!storage.lifetime.id) {
        throw new RangeError(
          `The module has no __device__ or __constant__ variable named '${name}'`,
        );
      }
      storage.byteLength = addon().memoryCapacity(storage.lifetime.id);
      return [storage.lifetime, bufferOf(storage)];
    });
  }

  /**
   * A kernel or variable. It belongs to the module, not to the scope in which it was asked for.
   * @param {string} key
   * @param {() => [Lifetime, Resource]} make
   */
  #member(key, make) {
    const known = this.#members.get(key);
    if (known && !known.disposed) return known;
    const [lifetime, member] = unscoped(make);
    lifetime.parent = this.#state.lifetime;
    /** @type {Map<string, Lifetime>} */ (lifetime.parent.held).set(key, lifetime);
    this.#members.set(key, member);
    return member;
  }
}

/**
 * @param {number} device
 * @param {Buffer} bytes PTX, a cubin or a fatbin
 * @param {BuiltModule} [built]
 */
function loadImage(device, bytes, built) {
  const { image, ptx } = checkImage(bytes);
  const kernels = built?.kernels ?? (ptx === undefined ? undefined : describePtx(ptx));
  const state = makeState(device, built?.compatibility);
  const made = built
    ? `with CUDA ${versionName(built.nvrtc)}`
    : `as PTX ${/\.version\s+(\S+)/.exec(ptx ?? '')?.[1]}`;
  state.lifetime.id = explaining(
    ['UNSUPPORTED_PTX_VERSION'],
    `The code was built ${made}, which is newer than this driver's CUDA ` +
      `${versionName(addon().driverVersion())}. Upgrade the driver, or build a cubin for this GPU`,
    () => addon().moduleLoad(state, device, image),
  );
  return new CUDAModule(ADOPT, state, kernels, built?.log);
}

/**
 * @param {BuiltModule} built
 * @param {number} device
 */
function loadBuilt(built, device) {
  const cubinRuns = checkCovers(built, device) && built.cubin.length > 0;
  const driver = addon().driverVersion();
  if (Math.floor(built.nvrtc / 1000) > Math.floor(driver / 1000)) {
    throw new RangeError(
      `The module was built with CUDA ${versionName(built.nvrtc)}, and this driver supports ` +
        `CUDA ${versionName(driver)}. Upgrade the driver, or build with an older NVRTC`,
    );
  }
  return loadImage(device, cubinRuns ? built.cubin : built.ptx, built);
}

/**
 * @param {unknown} image
 * @param {unknown} [options]
 */
function loadModule(image, options) {
  const given = typeof image === 'string' ? image : hostBytesOf(image);
  if (given === undefined) throw typeError('image', 'bytes, or a string of PTX', image);
  // A copy, so that what is checked is what is loaded.
  const bytes = Buffer.from(given);
  const device = checkDeviceOption(options);
  return isBuiltModule(bytes) ? loadBuilt(decodeModule(bytes), device) : loadImage(device, bytes);
}

exports.CUDAModule = CUDAModule;
exports.loadBuilt = loadBuilt;
exports.loadModule = loadModule;
