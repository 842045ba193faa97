'use strict';

// The code for one signature, compiled on each device that needs it.

const { compile, compileAsync } = require('../../compiler/compile');
const { faultArguments, registerFaults } = require('../../kernel/failed-checks');
const { launcherOf } = require('../../kernel/kernel');
const { unscoped } = require('../../native/lifetime');
const { findView } = require('../../memory/operand');
const { forLaunch } = require('./arguments');
const { FLAGS } = require('./emitting/runtime');

/** @import { CUDAKernel } from '../../kernel/kernel' */
/** @import { CUDAModule } from '../../kernel/module' */
/** @import { Emitted } from './emitting/kernel' */
/** @typedef {{ module: CUDAModule, kernel: CUDAKernel, trailing: unknown[] }} Loaded */

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

class Variant {
  /** @type {Loaded[]} */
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
   * @param {Readonly<Record<string, unknown>>} config
   * @param {unknown[]} args
   */
  launch(device, config, args) {
    const loaded =
      this.#loaded[device] ??
      this.#adopt(unscoped(() => compile(this.emitted.source, { device, flags: FLAGS })));
    try {
      this.#send(loaded, config, args);
    } catch (error) {
      // A reset has unloaded it. Asking before each launch would cost a call into C.
      if (!loaded.kernel.disposed) throw error;
      delete this.#loaded[device];
      this.launch(device, config, args);
    }
  }

  /**
   * @param {Loaded} loaded
   * @param {Readonly<Record<string, unknown>>} config
   * @param {unknown[]} args
   */
  #send({ kernel, trailing }, config, args) {
    const launcher = launcherOf(kernel);
    const { writers } = launcher;
    const { takesLengths, counted = 0 } = this.emitted;
    const turn = launcher.takeTurn();
    launcher.configure(config);
    let at = 0;
    for (let i = 0; i < args.length; i++) {
      const view = findView(args[i]);
      writers[at++](view ? args[i] : forLaunch(args[i]));
      if (view && takesLengths) writers[at++](view.length);
    }
    const { threads = NO_LIMIT } = config;
    for (let axis = 0; axis < counted; axis++) {
      writers[at++]((Array.isArray(threads) ? threads[axis] : axis === 0 ? threads : 1) ?? 1);
    }
    for (let i = 0; i < trailing.length; i++) writers[at++](trailing[i]);
    launcher.end(turn);
  }

  dispose() {
    this.#isDisposed = true;
    for (const { module } of this.#loaded.splice(0).filter(Boolean)) module.dispose();
  }
}

exports.Variant = Variant;
