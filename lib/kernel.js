'use strict';

const { addon } = require('./addon');
const { ADOPT, Resource } = require('./lifetime');

/**
 * For the add-ons, which write a kernel's arguments with no list in between.
 * @type {(kernel: CUDAKernel) => import('./launcher').Launcher}
 */
let launcherOf;

class CUDAKernel extends Resource {
  #launcher;

  /**
   * @param {unknown} token
   * @param {import('./launcher').Launcher} launcher
   */
  constructor(token, launcher) {
    if (token !== ADOPT) throw new TypeError('A CUDAKernel comes from module.kernel()');
    super(launcher.state.lifetime);
    this.#launcher = launcher;
  }

  get name() {
    return this.#launcher.name;
  }

  get device() {
    return this.#launcher.state.device;
  }

  get handle() {
    return addon().kernelHandle(this.#launcher.state.lifetime.liveId('kernel'));
  }

  get signature() {
    return this.#launcher.signature;
  }

  get attributes() {
    return this.#launcher.shape.attributes;
  }

  /**
   * @param {unknown} config
   * @param {unknown[]} args passing this array on would make V8 allocate it
   */
  launch(config, ...args) {
    const launcher = this.#launcher;
    const { writers } = launcher;
    const turn = launcher.begin(config, args.length);
    // Once this is inlined, a computed index too would make V8 allocate the array.
    if (args.length > 0) writers[0](args[0]);
    if (args.length > 1) writers[1](args[1]);
    if (args.length > 2) writers[2](args[2]);
    if (args.length > 3) writers[3](args[3]);
    if (args.length > 4) writers[4](args[4]);
    if (args.length > 5) writers[5](args[5]);
    for (let i = 6; i < args.length; i++) writers[i](args[i]);
    launcher.end(turn);
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `CUDAKernel ${this.name}(${this.signature}) on device ${this.device}`;
  }

  static {
    launcherOf = (kernel) => kernel.#launcher;
  }
}

exports.CUDAKernel = CUDAKernel;
exports.launcherOf = launcherOf;
