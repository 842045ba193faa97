'use strict';

// The code for one signature, compiled on each device that needs it.

const { compile, compileAsync } = require('../compile');
const { faultArguments, registerFaults } = require('../faults');
const { unscoped } = require('../lifetime');
const { FLAGS } = require('./emitting/runtime');

/** @import { CUDAKernel } from '../kernel' */
/** @import { CUDAModule } from '../module' */
/** @import { Emitted } from './emitting/kernel' */

class Variant {
  /** @type {{ module: CUDAModule, kernel: CUDAKernel, trailing: unknown[] }[]} */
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
    this.#firstSite ||= registerFaults(
      sites.map(
        ({ source, node, describe }) =>
          (value, length) =>
            source.error(node, RangeError, describe(value, length)),
      ),
    );
    const trailing = sites.length > 0 ? faultArguments(module.device, this.#firstSite) : [];
    return (this.#loaded[module.device] = { module, kernel: module.kernel(name), trailing });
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
    const { kernel, trailing } =
      this.#loaded[device] ??
      this.#adopt(unscoped(() => compile(this.emitted.source, { device, flags: FLAGS })));
    for (const arg of trailing) args.push(arg);
    try {
      kernel.launch(config, ...args);
    } catch (error) {
      // A reset has unloaded it. Asking before each launch would cost a call into C.
      if (!kernel.disposed) throw error;
      delete this.#loaded[device];
      this.launch(device, config, args.slice(0, args.length - trailing.length));
    }
  }

  dispose() {
    this.#isDisposed = true;
    for (const { module } of this.#loaded.splice(0).filter(Boolean)) module.dispose();
  }
}

exports.Variant = Variant;
