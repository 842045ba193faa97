'use strict';

// What every operator does with its options, its temporaries and its result.

const { scope } = require('../..');
const { check, checkDevice, checkQueue, findView } = require('../../internal');
const { BLOCK } = require('./constants');
const { kernelFor } = require('./kernels');
const { isSameShape, packedStrides, show, sizeOf } = require('./shapes');
const { Tensor, allocate, checkTensor } = require('./tensor');
const { describeTensor } = require('./types');

const { checkBoolean, checkOptions } = check;

/** @import { DType } from '../../internal' */
/** @import { Shape } from './shapes' */

class Call {
  /**
   * @param {Readonly<Record<string, unknown>>} options
   * @param {number} device
   */
  constructor(options, device) {
    this.streamId = checkQueue(options.stream, device);
    this.options = options;
    this.device = device;
    this.accumulate = checkBoolean('accumulate', options.accumulate ?? false);
    if (this.accumulate && options.out === undefined)
      throw new TypeError('accumulate needs an out to add to');
  }

  /**
   * @param {Shape} shape
   * @param {DType} type
   */
  allocate(shape, type) {
    const layout = {
      shape: Object.freeze([...shape]),
      strides: Object.freeze(packedStrides(shape)),
    };
    return allocate(layout, type, this.device, this.streamId);
  }

  /**
   * The tensor that the user gave for a result, or else a new one.
   * @param {Shape} shape
   * @param {DType} type
   */
  target(shape, type) {
    return this.targetFrom(this.options.out, shape, type);
  }

  /**
   * @param {unknown} given
   * @param {Shape} shape
   * @param {DType} type
   */
  targetFrom(given, shape, type) {
    if (given === undefined) return this.allocate(shape, type);
    const out =
      findView(given)?.length === sizeOf(shape)
        ? new Tensor(given, shape)
        : checkTensor('out', given);
    if (out.dtype !== type.name || !isSameShape(out.shape, shape)) {
      const Class = out.dtype === type.name ? RangeError : TypeError;
      throw new Class(`out must be ${type.name} ${show(shape)}, but is ${describeTensor(out)}`);
    }
    if (out.length > 0 && out.strides.some((stride, axis) => stride === 0 && shape[axis] > 1)) {
      throw new RangeError(
        'out must not be broadcast, since its elements would be written many times',
      );
    }
    return out;
  }

  /**
   * The targets of a layer's gradients, and whether to add to each.
   * @template {string} Name
   * @param {Record<Name, [Shape, DType]>} wanted
   */
  gradientTargets(wanted) {
    const given = checkOptions(this.options.out, Object.keys(wanted), 'out');
    const entries = Object.entries(wanted).map(([name, [shape, type]]) => [
      name,
      this.targetFrom(given[name], shape, type),
    ]);
    return {
      out: /** @type {Record<Name, Tensor>} */ (Object.fromEntries(entries)),
      adds: (/** @type {Name} */ name) => this.accumulate && given[name] !== undefined,
    };
  }

  /**
   * @param {string} file
   * @param {string} instance
   * @param {number | number[]} grid
   * @param {unknown[]} args
   */
  launch(file, instance, grid, args) {
    if (grid === 0) return;
    const config = { grid, block: BLOCK, stream: this.options.stream };
    kernelFor(file, instance).launch(this.device, config, args);
  }
}

/** @param {number} threads */
const blocksFor = (threads) => Math.ceil(threads / BLOCK);

/**
 * Runs an operator, and disposes all that it made and does not return.
 * @template T
 * @param {Tensor | undefined} first its first tensor, which decides the device
 * @param {unknown} options
 * @param {string[]} known beside `out` and `stream`
 * @param {(call: Call, options: Readonly<Record<string, unknown>>) => T} fn
 */
function operate(first, options, known, fn) {
  const given = checkOptions(options, ['out', 'stream', ...known]);
  const implied = /** @type {any} */ (given.out ?? given.stream)?.device;
  const device = first?.device ?? checkDevice(given.device ?? implied);
  return scope(() => fn(new Call(given, device), given));
}

exports.Call = Call;
exports.blocksFor = blocksFor;
exports.operate = operate;
