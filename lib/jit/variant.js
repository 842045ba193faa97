'use strict';

// The code for one signature, compiled on each device that needs it.

const { compile, compileAsync } = require('../compile');
const { unscoped } = require('../lifetime');
const { FLAGS } = require('./emitting/runtime');
const { recordOn, registerSites } = require('./faults');

/** @import { CUDAKernel } from '../kernel' */
/** @import { CUDAModule } from '../module' */
/** @import { Emitted } from './emitting/kernel' */

class Variant {
  /** @type {{ module: CUDAModule, kernel: CUDAKernel, record: object | undefined }[]} */
  #loaded = [];
  #firstSite = 0;
  #isDisposed = false;

  /** @param {Emitted} emitted */
  constructor(emitted) {
    this.emitted = emitted;
  }

  /** @param {number} device */
  #isLoaded(device) {
    return this.#loaded[device]?.kernel.disposed === false;
  }

  /** @param {CUDAModule} module */
  #adopt(module) {
    const { name, sites } = this.emitted;
    this.#firstSite ||= registerSites(sites);
    const record = sites.length > 0 ? recordOn(module.device) : undefined;
    this.#loaded[module.device] = { module, kernel: module.kernel(name), record };
  }

  /** @param {number} device */
  kernelOn(device) {
    if (!this.#isLoaded(device)) {
      this.#adopt(unscoped(() => compile(this.emitted.source, { device, flags: FLAGS })));
    }
    return this.#loaded[device].kernel;
  }

  /**
   * @param {number} device
   * @param {AbortSignal} [signal]
   */
  async prepare(device, signal) {
    if (this.#isLoaded(device)) return;
    const module = await compileAsync(this.emitted.source, { device, flags: FLAGS, signal });
    if (this.#isDisposed || this.#isLoaded(device)) module.dispose();
    else this.#adopt(module);
  }

  /**
   * @param {number} device
   * @param {unknown} config
   * @param {unknown[]} args all but those for reporting a fault, which are added to it
   */
  launch(device, config, args) {
    const kernel = this.kernelOn(device);
    const { record } = this.#loaded[device];
    if (record) args.push(record, this.#firstSite);
    kernel.launch(config, ...args);
  }

  dispose() {
    this.#isDisposed = true;
    for (const { module } of this.#loaded.splice(0).filter(Boolean)) module.dispose();
  }
}

exports.Variant = Variant;
