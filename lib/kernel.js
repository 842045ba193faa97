'use strict';

const { addon } = require('./addon');
const { checkOptions } = require('./check');
const { sizeOfType, writerFor } = require('./kernel-arguments');
const { LaunchBlock } = require('./launch-block');
const { LaunchShape } = require('./launch-shape');
const { ADOPT, Resource } = require('./lifetime');
const { splitParameters } = require('./signature');
const { checkQueue } = require('./stream');

/** @import { KernelInfo, Parameter } from './kernel-info' */
/** @import { Lifetime } from './lifetime' */

const LAUNCH_OPTIONS = [
  'threads',
  'grid',
  'block',
  'sharedMemory',
  'stream',
  'cooperative',
  'cluster',
];

/**
 * Joins what the module's description, the driver and the user each say of the parameters.
 * @param {KernelInfo} info
 * @param {number[] | undefined} driverSizes
 * @param {string | undefined} signature
 * @returns {(Parameter & { size: number })[]}
 */
function reconcile({ name, parameters }, driverSizes, signature) {
  const stated = signature === undefined ? undefined : splitParameters(signature);
  const count = (driverSizes ?? parameters ?? stated)?.length;
  if (count === undefined) {
    throw new TypeError(`The driver cannot tell the parameters of ${name}. Pass { signature }`);
  }
  if (stated && stated.length !== count) {
    throw new TypeError(`signature has ${stated.length} parameters, but ${name} has ${count}`);
  }
  return Array.from({ length: count }, (_, i) => {
    const known = parameters?.length === count ? parameters[i] : {};
    const type = stated?.[i] ?? known.type;
    const typeSize = type === undefined ? undefined : sizeOfType(type);
    const size = driverSizes?.[i] ?? known.size ?? typeSize;
    if (size === undefined) {
      throw new TypeError(`The driver cannot tell the size of ${type}. Load ${name} from PTX`);
    }
    if (typeSize === undefined || typeSize === size) return { ...known, type, size };
    // The source has a type of its own under a name that we know.
    if (!stated) return { ...known, type: undefined, size };
    throw new TypeError(
      `Parameter ${i + 1} of ${name} has ${size} bytes, but ${type} has ${typeSize}`,
    );
  });
}

class CUDAKernel extends Resource {
  #state;
  #name;
  #signature;
  #shape;
  #block;
  #writers;

  /**
   * @param {unknown} token
   * @param {{ lifetime: Lifetime, device: number, compatibility: number }} state
   * @param {KernelInfo} info
   * @param {string | undefined} signature
   */
  constructor(token, state, info, signature) {
    if (token !== ADOPT) throw new TypeError('A CUDAKernel comes from module.kernel()');
    super(state.lifetime);
    const { id } = state.lifetime;
    const parameters = reconcile(info, addon().kernelParameterSizes(id), signature);
    const block = new LaunchBlock(
      id,
      parameters.map(({ size }) => size),
    );
    this.#state = state;
    this.#name = info.name;
    this.#signature = parameters.map(({ type }) => type ?? '?').join(', ');
    this.#shape = new LaunchShape(id, state.device, state.compatibility);
    this.#block = block;
    this.#writers = parameters.map((parameter, index) => {
      const { type, size } = parameter;
      const label = `Argument ${index + 1} of ${info.name}${type ? ` (${type})` : ''}`;
      return writerFor({ block, index, label, size }, parameter);
    });
  }

  get name() {
    return this.#name;
  }

  get device() {
    return this.#state.device;
  }

  get handle() {
    return addon().kernelHandle(this.#state.lifetime.liveId('kernel'));
  }

  get signature() {
    return this.#signature;
  }

  get attributes() {
    return this.#shape.attributes;
  }

  /**
   * @param {unknown} config
   * @param {unknown[]} args
   */
  launch(config, ...args) {
    const { lifetime, device } = this.#state;
    const block = this.#block;
    const writers = this.#writers;
    lifetime.liveId('kernel');
    const options = checkOptions(config ?? null, LAUNCH_OPTIONS, 'config');
    if (args.length !== writers.length) {
      throw new TypeError(
        `${this.#name}(${this.#signature}) takes ${writers.length} arguments, but got ${args.length}`,
      );
    }
    this.#shape.write(options, block.words);
    block.begin(checkQueue(options.stream, device));
    for (let i = 0; i < writers.length; i++) writers[i](args[i]);
    addon().launch(block.bytes);
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `CUDAKernel ${this.#name}(${this.#signature}) on device ${this.device}`;
  }
}

exports.CUDAKernel = CUDAKernel;
