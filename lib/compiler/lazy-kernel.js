'use strict';

// A kernel of the library's own. It is compiled for a device when it is first launched there, and
// again after that device has been reset.

const fs = require('node:fs');
const { REPORT_SOURCE } = require('../device/report');
const { launcherOf } = require('../kernel/kernel');
const { findView } = require('../memory/operand');
const { unscoped } = require('../native/lifetime');
const { checkQueue } = require('../stream/stream-argument');
const { system } = require('../util/system');

/** @import { CUDAKernel } from '../kernel/kernel' */
/** @import { CUDAModule } from '../kernel/module' */
/** @import { Explain } from '../device/work' */
/**
 * @typedef {object} Recipe
 * @property {string} source
 * @property {object} options for `compile`
 * @property {Uint8Array} [built] a built module, which is loaded in place of compiling the source
 * @property {Explain[]} [checks] the message for each check that the kernel can fail. A kernel that
 *   has any ends with the parameters `js::Report *report, int firstSite`, which its launcher supplies
 * @property {boolean} [makesResults] whether what it writes is a result, which stays unreadable if
 *   the work fails, and not a user's array that it changes in place
 */
/** @typedef {{ module: CUDAModule, kernel: CUDAKernel }} Loaded */

/** @type {Map<string, Map<string, LazyKernel>>} */
const byFileAndName = new Map();

class LazyKernel {
  /** Defines `js::Report` and `js::report`, for the source of a kernel that has checks. */
  static REPORT_SOURCE = REPORT_SOURCE;

  /**
   * What NVRTC needs for generated code, which has to do without __int128 where there is none.
   * @param {string} code
   */
  static flagsFor = (code) =>
    system.hasInt128 && code.includes('__int128') ? ['-device-int128'] : [];

  /** @type {(Loaded | undefined)[]} */
  #byDevice = [];
  #isDisposed = false;

  /**
   * @param {string} name
   * @param {Recipe} recipe
   */
  constructor(name, recipe) {
    this.name = name;
    this.recipe = recipe;
  }

  /**
   * The one LazyKernel for a kernel, or an instance of a template, in a file. The file may include
   * "report.cuh", and its kernels make results.
   * @param {string} file
   * @param {string} name such as 'softmax<float, __half>'
   * @param {{ appendix?: string, headers?: object, checks?: Explain[] }} [more] the appendix is source
   *   that follows the file's, such as a type for the template. Each one makes another kernel
   */
  static inFile(file, name, { appendix = '', headers, checks } = {}) {
    let byName = byFileAndName.get(file);
    if (!byName) byFileAndName.set(file, (byName = new Map()));
    let kernel = byName.get(name + appendix);
    if (!kernel) {
      const options = {
        name: file,
        // Without it, NVRTC takes a generic lambda in a kernel for a host function.
        flags: ['-default-device', ...LazyKernel.flagsFor(appendix)],
        templates: name.includes('<') ? [name] : [],
        headers: { 'report.cuh': REPORT_SOURCE, ...headers },
      };
      const source = fs.readFileSync(file, 'utf8') + appendix;
      byName.set(
        name + appendix,
        (kernel = new LazyKernel(name, { source, options, checks, makesResults: true })),
      );
    }
    return kernel;
  }

  /**
   * One that comes from what `build` gave, and so needs no NVRTC.
   * @type {(name: string, built: Uint8Array, checks?: Explain[]) => LazyKernel}
   */
  static fromBuilt(name, built, checks) {
    return new LazyKernel(name, { source: '', options: {}, built, checks, makesResults: true });
  }

  /** Whether NVRTC is installed, for an add-on that has another way. */
  static canCompile() {
    try {
      return Boolean(require('./nvrtc-search').compilerForDriver());
    } catch (error) {
      if (Object(error).code === 'ERR_CUDAJS_NO_NVRTC') return false;
      throw error;
    }
  }

  /**
   * Compiles those that are not loaded yet, side by side.
   * @param {LazyKernel[]} kernels
   * @param {number} device
   */
  static loadAll(kernels, device) {
    const missing = kernels.filter((kernel) => !kernel.isLoadedOn(device) && !kernel.recipe.built);
    if (missing.length === 0) return;
    const recipes = missing.map(({ recipe }) => recipe);
    const modules = unscoped(() => require('./compile').compileAll(recipes, device));
    missing.forEach((kernel, i) => kernel.#adopt(modules[i]));
  }

  /** @param {number} device */
  isLoadedOn(device) {
    return this.#byDevice[device]?.kernel.disposed === false;
  }

  /** @param {CUDAModule} module */
  #adopt(module) {
    const kernel = module.kernel(this.name);
    launcherOf(kernel).setTraits(this.recipe);
    return (this.#byDevice[module.device] = { module, kernel });
  }

  /** @param {number} device */
  #load(device) {
    const { source, options, built } = this.recipe;
    if (built)
      return this.#adopt(unscoped(() => require('./module-load').loadModule(built, { device })));
    return this.#adopt(
      unscoped(() => require('./compile').compile(source, { ...options, device })),
    );
  }

  /**
   * Compiling takes long, so a launch that no kernel could make is refused before it.
   * @param {number} device
   * @param {Readonly<Record<string, unknown>>} config
   * @param {unknown[]} args
   */
  #loadToLaunch(device, config, args) {
    require('../kernel/launch-shape').checkExtents(config, device);
    checkQueue(config.stream, device);
    for (const arg of args) findView(arg)?.liveId();
    return this.#load(device);
  }

  /**
   * Compiles without blocking, so that the first launch does not have to.
   * @param {number} device
   * @param {AbortSignal} [signal]
   */
  async prepare(device, signal) {
    if (this.isLoadedOn(device)) return;
    const { source, options, built } = this.recipe;
    if (built) {
      const load = () => this.#isDisposed || this.launcherOn(device);
      await require('./module-load').loadWhenIdle(device, load, signal);
      return;
    }
    const module = await require('./compile').compileAsync(source, { ...options, device, signal });
    if (this.#isDisposed || this.isLoadedOn(device)) module.dispose();
    else this.#adopt(module);
  }

  /** @type {(device: number, compatibility: number, signal?: AbortSignal) => Promise<Buffer>} */
  async build(device, compatibility, signal) {
    return require('./compile').buildRecipe(this.recipe, device, compatibility, signal);
  }

  /**
   * What a sequence needs, to launch it on a device.
   * @param {number} device
   */
  launcherOn(device) {
    const { kernel } = /** @type {Loaded} */ (
      this.isLoadedOn(device) ? this.#byDevice[device] : this.#load(device)
    );
    return launcherOf(kernel);
  }

  /**
   * @param {number} device
   * @param {Readonly<Record<string, unknown>>} config as for `CUDAKernel#launch`
   * @param {unknown[]} args
   */
  launch(device, config, args) {
    const { kernel } = this.#byDevice[device] ?? this.#loadToLaunch(device, config, args);
    try {
      const launcher = launcherOf(kernel);
      const launchNumber = launcher.begin(config, args.length, true);
      for (let i = 0; i < args.length; i++) launcher.writers[i](args[i]);
      launcher.end(launchNumber);
    } catch (error) {
      // A reset has unloaded it. Asking about that before each launch would cost a call into C.
      if (!kernel.disposed) throw error;
      this.#byDevice[device] = undefined;
      this.launch(device, config, args);
    }
  }

  dispose() {
    this.#isDisposed = true;
    for (const loaded of this.#byDevice.splice(0)) loaded?.module.dispose();
  }
}

exports.LazyKernel = LazyKernel;
