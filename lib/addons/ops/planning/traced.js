'use strict';

// The tensors that a fused function sees. They have a type and a shape, but no values.

const { CUDAArray } = require('../../..');
const { ADOPT, check } = require('../../../internal');
const { Stored, Tensor, findOperand } = require('../tensor');
const { Region } = require('./region');

const { disposedError } = check;

/** @import { Layout } from '../layout' */
/** @import { State } from '../tensor' */
/** @import { Variable } from './region' */
/** @import { Trace } from './trace' */

const READ_REFUSAL =
  'Inside fuse(), tensors have no values yet, and only operators can use the GPU. ' +
  'Return a tensor to read it, and make arrays outside';

const tracing = {
  current: /** @type {Trace | undefined} */ (undefined),

  /**
   * @template T
   * @param {Trace} trace
   * @param {() => T} fn
   */
  during(trace, fn) {
    const outer = this.current;
    this.current = trace;
    try {
      return fn();
    } finally {
      this.current = outer;
    }
  },
};

/** The contents of a traced tensor, which its views share. */
class Traced {
  array = undefined;
  disposed = false;

  /**
   * @param {Trace} trace
   * @param {Variable} variable
   */
  constructor(trace, variable) {
    this.trace = trace;
    this.variable = variable;
    this.type = variable.type;
    this.device = variable.device;
  }

  checkLive() {
    if (this.disposed) throw disposedError('The tensor has been disposed');
    if (this.trace !== tracing.current)
      throw new TypeError(
        'This tensor was made inside fuse(), and has no values. Return it from there',
      );
  }

  dispose() {
    this.disposed = true;
  }

  /**
   * @param {Layout} layout
   * @param {Traced} [owned]
   * @returns {Tensor}
   */
  viewWith(layout, owned) {
    return new TracedTensor(ADOPT, undefined, { contents: this, layout, owned, isDisposed: false });
  }
}

/** @returns {never} */
function refuseRead() {
  throw new TypeError(READ_REFUSAL);
}

class TracedTensor extends Tensor {}

// One may stand for a plain array, whose elements and methods must not be quietly undefined.
Object.setPrototypeOf(
  TracedTensor.prototype,
  new Proxy(Object.create(Tensor.prototype), {
    get(base, key, receiver) {
      const isRead = typeof key === 'string' && /^(\d|(array|toArray|toArrayAsync)$)/.test(key);
      if (key === Symbol.toStringTag) return 'Tensor';
      if (isRead || (key in CUDAArray.prototype && !(key in base))) refuseRead();
      return Reflect.get(base, key, receiver);
    },
  }),
);
Object.defineProperty(TracedTensor, 'name', { value: 'Tensor' });

/** @type {(trace: Trace, region: Region) => Tensor} */
function tracedTensor(trace, region) {
  const contents = new Traced(trace, region.variable);
  if (region.variable.view) return contents.viewWith(region);
  trace.originals.add(region);
  return contents.viewWith(region, contents);
}

/**
 * What a tensor or an array stands for now.
 * @param {Trace} trace
 * @param {unknown} operand
 * @returns {Region}
 */
function regionOf(trace, operand) {
  const state = /** @type {State} */ (findOperand(operand));
  if (state.contents instanceof Stored) {
    for (const [region, known] of trace.operands) if (known === operand) return region;
    return trace.bind(operand, state);
  }
  const region = /** @type {Region} */ (state.layout);
  let { variable } = region;
  while (variable.successor) variable = variable.successor;
  if (variable === region.variable) return region;
  return new Region(variable, region.shape, region.strides, region.offset);
}

exports.READ_REFUSAL = READ_REFUSAL;
exports.regionOf = regionOf;
exports.tracedTensor = tracedTensor;
exports.tracing = tracing;
