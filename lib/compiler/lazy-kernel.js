'use strict';

// A kernel of the library's own. It is compiled for a device when it is first launched there, and
// again after that device has been reset.

const fs = require('node:fs');
const { REPORT_SOURCE, reportArrayOn } = require('../kernel/failed-checks');
const { unscoped } = require('../native/lifetime');
const { registerChecks } = require('../native/reports');

/** @import { CUDAKernel } from '../kernel/kernel' */
/** @import { CUDAModule } from '../kernel/module' */
/** @import { Explain } from '../native/reports' */
/**
 * @typedef {object} Recipe
 * @property {string} source
 * @property {object} options for `compile`
 * @property {Explain[]} [checks] the message for each check that the kernel can fail. A kernel that
 *   has any ends with the parameters `js::Report *report, int firstSite`, which are supplied here
 */
/** @typedef {{ module: CUDAModule, kernel: CUDAKernel, reportArguments: unknown[] }} Loaded */

/** @type {Map<string, Map<string, LazyKernel>>} */
const byFileAndName = new Map();

class LazyKernel {
  /** Defines `js::Report` and `js::report`, for the source of a kernel that has checks. */
  static REPORT_SOURCE = REPORT_SOURCE;

  /** @type {(Loaded | undefined)[]} */
  #byDevice = [];
  #firstSite = 0;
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
   * "report.cuh".
   * @param {string} file
   * @param {string} name such as 'softmax<float, __half>'
   * @param {(name: string) => { headers?: object, defines?: object, checks?: Explain[] }} [optionsFor]
   */
  static inFile(file, name, optionsFor) {
    let byName = byFileAndName.get(file);
    if (!byName) byFileAndName.set(file, (byName = new Map()));
    let kernel = byName.get(name);
    if (!kernel) {
      const { headers, defines, checks } = optionsFor?.(name) ?? {};
      const options = {
        name: file,
        templates: name.includes('<') ? [name] : [],
        headers: { 'report.cuh': REPORT_SOURCE, ...headers },
        defines,
      };
      const source = fs.readFileSync(file, 'utf8');
      byName.set(name, (kernel = new LazyKernel(name, { source, options, checks })));
    }
    return kernel;
  }

  /** @param {number} device */
  #isLoaded(device) {
    return this.#byDevice[device]?.kernel.disposed === false;
  }

  /** @param {CUDAModule} module */
  #adopt(module) {
    const { checks = [] } = this.recipe;
    this.#firstSite ||= registerChecks(checks);
    const reportArguments =
      checks.length > 0 ? [reportArrayOn(module.device), this.#firstSite] : [];
    const kernel = module.kernel(this.name);
    return (this.#byDevice[module.device] = { module, kernel, reportArguments });
  }

  /** @param {number} device */
  #load(device) {
    const { source, options } = this.recipe;
    return this.#adopt(
      unscoped(() => require('./compile').compile(source, { ...options, device })),
    );
  }

  /**
   * Compiles without blocking, so that the first launch does not have to.
   * @param {number} device
   * @param {AbortSignal} [signal]
   */
  async prepare(device, signal) {
    if (this.#isLoaded(device)) return;
    const { source, options } = this.recipe;
    const module = await require('./compile').compileAsync(source, { ...options, device, signal });
    if (this.#isDisposed || this.#isLoaded(device)) module.dispose();
    else this.#adopt(module);
  }

  /**
   * @param {number} device
   * @param {object} config as for `CUDAKernel#launch`
   * @param {unknown[]} args
   */
  launch(device, config, args) {
    const { kernel, reportArguments } = this.#byDevice[device] ?? this.#load(device);
    try {
      if (reportArguments.length === 0) kernel.launch(config, ...args);
      else kernel.launch(config, ...args, ...reportArguments);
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
