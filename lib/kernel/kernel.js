'use strict';

const { addon } = require('../native/addon');
const { ADOPT, Resource } = require('../native/lifetime');

/** @type {(kernel: CUDAKernel) => import('./launcher').Launcher} */
let launcherOf;

/**
 * @this {((value: unknown) => void)[]} the writers
 * @param {unknown[]} given the config, and then every argument
 */
function writeOthers(...given) {
  for (let i = 6; i < this.length; i++) this[i](given[i + 1]);
}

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
   * It takes any number of arguments. A rest parameter would be garbage once V8 inlines this.
   * @type {(config: unknown, ...args: unknown[]) => void}
   */
  launch(config, a, b, c, d, e, f) {
    const launcher = this.#launcher;
    const { writers } = launcher;
    const count = Math.max(arguments.length - 1, 0);
    const launchNumber = launcher.begin(config, count);
    if (count > 0) writers[0](a);
    if (count > 1) writers[1](b);
    if (count > 2) writers[2](c);
    if (count > 3) writers[3](d);
    if (count > 4) writers[4](e);
    if (count > 5) writers[5](f);
    if (count > 6) writeOthers.apply(writers, /** @type {any} */ (arguments));
    launcher.end(launchNumber);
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
