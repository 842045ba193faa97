'use strict';

// Convolutions by cuDNN's backend API, on packed tensors of four axes.

const { CUDAError } = require('../..');
const { Library } = require('./library');
const { int64s } = require('./parameters');
const { packedStrides } = require('./shapes');

/** @import { Call } from './call' */
/** @import { Api, Plan } from './library' */
/** @import { Tensor } from './tensor' */
/**
 * @typedef {object} Convolution
 * @property {keyof typeof DIRECTIONS} direction
 * @property {string} dtype
 * @property {boolean} tf32
 * @property {{ shape: readonly number[], alignment: number }[]} tensors in the direction's order
 * @property {Record<'stride' | 'padding' | 'dilation', number[]>} window
 */
/** @typedef {Record<string, [type: string, values: number[]]>} Attributes */

/** Each one's descriptor, the stem of its attributes, and its tensors with the result first. */
const DIRECTIONS = {
  forward: ['FORWARD', 'FORWARD', 'Y', 'X', 'W'],
  data: ['BACKWARD_DATA', 'BWD_DATA', 'DX', 'DY', 'W'],
  filter: ['BACKWARD_FILTER', 'BWD_FILTER', 'DW', 'DY', 'X'],
};
/** @type {Record<string, string>} */
const TYPES = { float16: 'HALF', bfloat16: 'BFLOAT16', float32: 'FLOAT', float64: 'DOUBLE' };
const WIDE_TYPES = ['INT64', 'HANDLE', 'VOID_PTR', 'BACKEND_DESCRIPTOR'];
const TENSOR_IDS = [1, 2, 3];
const MAX_NOTES = 32;
/** A faster plan is not worth more, unless no other will do. */
const MODEST_WORKSPACE_BYTES = 2 ** 30;

const cudnn = new Library('cudnn');

/** @type {(type: string, values: number[]) => Buffer | Int32Array | Float32Array | Float64Array} */
function encode(type, values) {
  if (WIDE_TYPES.includes(type)) return int64s(values);
  return (type === 'FLOAT' ? Float32Array : type === 'DOUBLE' ? Float64Array : Int32Array).from(
    values,
  );
}

/** @param {unknown} error */
const isRefusal = (error) => error instanceof CUDAError && error.code.includes('NOT_SUPPORTED');

/** Makes descriptors, and destroys them together. */
class Descriptors {
  /** @type {number[]} */
  #made = [];

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  /**
   * @param {string} kind
   * @returns {number}
   */
  blank(kind) {
    const descriptor = this.api.cudnnBackendCreateDescriptor(
      this.api[`CUDNN_BACKEND_${kind}_DESCRIPTOR`],
    );
    this.#made.push(descriptor);
    return descriptor;
  }

  /**
   * @param {string} kind
   * @param {Attributes} attributes
   * @param {string} stem of their names
   */
  make(kind, attributes, stem = kind) {
    const { api } = this;
    const descriptor = this.blank(kind);
    for (const [name, [type, values]] of Object.entries(attributes)) {
      const names = [api[`CUDNN_ATTR_${stem}_${name}`], api[`CUDNN_TYPE_${type}`]];
      api.cudnnBackendSetAttribute(descriptor, ...names, values.length, encode(type, values));
    }
    api.cudnnBackendFinalize(descriptor);
    return descriptor;
  }

  /**
   * @param {number} descriptor
   * @param {string} name
   * @param {string} type
   * @param {number[]} room blank descriptors to fill in, or zeros
   * @returns {{ count: number, values: number[] }} how many there are, and those that fitted
   */
  read(descriptor, name, type, room) {
    const { api } = this;
    const cells = encode(type, room);
    const names = [api[`CUDNN_ATTR_${name}`], api[`CUDNN_TYPE_${type}`]];
    const count = api.cudnnBackendGetAttribute(
      descriptor,
      ...names,
      room.length,
      room.length > 0 ? cells : null,
    );
    const values = room
      .slice(0, count)
      .map((_, i) => (cells instanceof Buffer ? Number(cells.readBigInt64LE(8 * i)) : cells[i]));
    return { count, values };
  }

  destroy() {
    for (const descriptor of this.#made.splice(0).reverse())
      this.api.cudnnBackendDestroyDescriptor(descriptor);
  }
}

/** @type {(made: Descriptors, handle: number, convolution: Convolution) => number} */
function describeGraph(made, handle, { direction, dtype, tensors, window }) {
  const { api } = made;
  const worked = dtype === 'float64' ? 'DOUBLE' : 'FLOAT';
  const [kind, stem, ...roles] = DIRECTIONS[direction];
  const operands = tensors.map(({ shape, alignment }, i) => {
    const tensor = made.make('TENSOR', {
      DATA_TYPE: ['DATA_TYPE', [api[`CUDNN_DATA_${TYPES[dtype]}`]]],
      DIMENSIONS: ['INT64', [...shape]],
      STRIDES: ['INT64', packedStrides(shape)],
      UNIQUE_ID: ['INT64', [TENSOR_IDS[i]]],
      BYTE_ALIGNMENT: ['INT64', [alignment]],
    });
    return [roles[i], ['BACKEND_DESCRIPTOR', [tensor]]];
  });
  const sliding = made.make('CONVOLUTION', {
    COMP_TYPE: ['DATA_TYPE', [api[`CUDNN_DATA_${worked}`]]],
    CONV_MODE: ['CONVOLUTION_MODE', [api.CUDNN_CROSS_CORRELATION]],
    SPATIAL_DIMS: ['INT64', [2]],
    PRE_PADDINGS: ['INT64', window.padding],
    POST_PADDINGS: ['INT64', window.padding],
    DILATIONS: ['INT64', window.dilation],
    FILTER_STRIDES: ['INT64', window.stride],
  });
  const operation = made.make(
    `OPERATION_CONVOLUTION_${kind}`,
    {
      ...Object.fromEntries(operands),
      CONV_DESC: ['BACKEND_DESCRIPTOR', [sliding]],
      ALPHA: [worked, [1]],
      BETA: [worked, [0]],
    },
    `OPERATION_CONVOLUTION_${stem}`,
  );
  return made.make('OPERATIONGRAPH', {
    OPS: ['BACKEND_DESCRIPTOR', [operation]],
    HANDLE: ['HANDLE', [handle]],
  });
}

/**
 * The configurations that keep the precision asked for, with cuDNN's best guess first.
 * @type {(made: Descriptors, graph: number, convolution: Convolution) => Generator<number>}
 */
function* configurationsFor(made, graph, { dtype, tf32 }) {
  const { api } = made;
  const unwanted = [api.CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS];
  if (dtype === 'float32' && !tf32) unwanted.push(api.CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  for (const mode of [api.CUDNN_HEUR_MODE_A, api.CUDNN_HEUR_MODE_FALLBACK]) {
    const guesses = made.make('ENGINEHEUR', {
      OPERATION_GRAPH: ['BACKEND_DESCRIPTOR', [graph]],
      MODE: ['HEUR_MODE', [mode]],
    });
    /** @param {number[]} room */
    const results = (room) => made.read(guesses, 'ENGINEHEUR_RESULTS', 'BACKEND_DESCRIPTOR', room);
    const blanks = Array.from({ length: results([]).count }, () => made.blank('ENGINECFG'));
    for (const configuration of results(blanks).values) {
      const [engine] = made.read(configuration, 'ENGINECFG_ENGINE', 'BACKEND_DESCRIPTOR', [
        made.blank('ENGINE'),
      ]).values;
      const notes = made.read(
        engine,
        'ENGINE_NUMERICAL_NOTE',
        'NUMERICAL_NOTE',
        Array(MAX_NOTES).fill(0),
      );
      if (!notes.values.some((note) => unwanted.includes(note))) yield configuration;
    }
  }
}

/** @type {(made: Descriptors, handle: number, convolution: Convolution) => { plan: number, bytes: number } | undefined} */
function choosePlan(made, handle, convolution) {
  let smallest;
  for (const configuration of configurationsFor(
    made,
    describeGraph(made, handle, convolution),
    convolution,
  )) {
    try {
      const plan = made.make('EXECUTION_PLAN', {
        HANDLE: ['HANDLE', [handle]],
        ENGINE_CONFIG: ['BACKEND_DESCRIPTOR', [configuration]],
      });
      const [bytes] = made.read(plan, 'EXECUTION_PLAN_WORKSPACE_SIZE', 'INT64', [0]).values;
      if (!smallest || bytes < smallest.bytes) smallest = { plan, bytes };
      if (bytes <= MODEST_WORKSPACE_BYTES) break;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
  return smallest;
}

/** @type {(api: Api, handle: number, convolution: Convolution) => Plan | undefined} */
function planConvolution(api, handle, convolution) {
  const made = new Descriptors(api);
  let chosen;
  try {
    chosen = choosePlan(made, handle, convolution);
  } catch (error) {
    if (!isRefusal(error)) throw error;
  } finally {
    if (!chosen) made.destroy();
  }
  if (!chosen) return undefined;
  const { plan, bytes } = chosen;
  const packs = new Descriptors(api);
  // A loop gets the same blocks from the allocator again and again.
  let last = { key: '', pointers: 0 };
  return {
    workspaceBytes: bytes,
    destroy: () => [packs, made].forEach((each) => each.destroy()),
    run(addresses, workspace, stream) {
      const key = `${addresses} ${workspace}`;
      if (key !== last.key) {
        packs.destroy();
        last.key = '';
        const pointers = packs.make('VARIANT_PACK', {
          UNIQUE_IDS: ['INT64', TENSOR_IDS],
          DATA_POINTERS: ['VOID_PTR', addresses],
          WORKSPACE: ['VOID_PTR', [workspace]],
        });
        last = { key, pointers };
      }
      api.cudnnSetStream(handle, stream);
      api.cudnnBackendExecute(handle, plan, last.pointers);
    },
  };
}

/**
 * @param {Call} call
 * @param {Convolution} convolution
 * @param {Tensor[]} tensors in the direction's order
 * @returns {boolean} false if cuDNN has no plan for it
 */
const runConvolution = (call, convolution, tensors) =>
  cudnn.run(call, convolution, planConvolution, tensors);

exports.runConvolution = runConvolution;
