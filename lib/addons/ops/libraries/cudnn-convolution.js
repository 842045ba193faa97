'use strict';

// Convolutions by cuDNN, on tensors of four axes.

const { describeRegion, runGraph } = require('./cudnn');

/** @import { Epilogue } from '../nodes/layer' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Attributes, Descriptors, Graph, TensorDescription } from './cudnn' */
/**
 * @typedef {object} Convolution
 * @property {keyof typeof DIRECTIONS} direction
 * @property {boolean} tf32
 * @property {Record<'stride' | 'padding' | 'dilation', number[]>} window
 */
/** @typedef {Convolution & { tensors: TensorDescription[], hasRelu: boolean }} Problem */

/** Each one's descriptor, the stem of its attributes, and its tensors with the result first. */
const DIRECTIONS = {
  forward: ['FORWARD', 'FORWARD', 'Y', 'X', 'W'],
  data: ['BACKWARD_DATA', 'BWD_DATA', 'DX', 'DY', 'W'],
  filter: ['BACKWARD_FILTER', 'BWD_FILTER', 'DW', 'DY', 'X'],
};

/** @type {(descriptors: Descriptors, problem: Problem) => Graph} */
function describeGraph(descriptors, { direction, tf32, window, tensors, hasRelu }) {
  const { api } = descriptors;
  const { dtype } = tensors[0];
  const [worked, scaling] = dtype === 'float64' ? [dtype, 'DOUBLE'] : ['float32', 'FLOAT'];
  const [kind, stem, ...roles] = DIRECTIONS[direction];
  const [result, first, second, bias] = tensors.map((tensor) => descriptors.tensor(tensor));

  /** @type {[mode: string, attributes: Attributes][]} */
  const epilogue = [];
  if (bias) epilogue.push(['ADD', { BDESC: bias }]);
  if (hasRelu) epilogue.push(['RELU_FWD', {}]);
  const stages = [
    ...epilogue.map(() => descriptors.tensor({ ...tensors[0], dtype: worked }, 'IS_VIRTUAL')),
    result,
  ];

  const sliding = descriptors.make('CONVOLUTION', {
    COMP_TYPE: descriptors.dataType(worked),
    CONV_MODE: ['CONVOLUTION_MODE', [api.CUDNN_CROSS_CORRELATION]],
    SPATIAL_DIMS: ['INT64', [2]],
    PRE_PADDINGS: ['INT64', window.padding],
    POST_PADDINGS: ['INT64', window.padding],
    DILATIONS: ['INT64', window.dilation],
    FILTER_STRIDES: ['INT64', window.stride],
  });
  const convolution = descriptors.make(
    `OPERATION_CONVOLUTION_${kind}`,
    {
      [roles[0]]: stages[0],
      [roles[1]]: first,
      [roles[2]]: second,
      CONV_DESC: ['BACKEND_DESCRIPTOR', [sliding]],
      ALPHA: [scaling, [1]],
      BETA: [scaling, [0]],
    },
    `OPERATION_CONVOLUTION_${stem}`,
  );
  const following = epilogue.map(([mode, attributes], i) =>
    descriptors.pointwise(
      mode,
      worked,
      { XDESC: stages[i], YDESC: stages[i + 1], ...attributes },
      { NAN_PROPAGATION: ['NAN_PROPOGATION', [api.CUDNN_PROPAGATE_NAN]] },
    ),
  );
  return {
    operations: [convolution, ...following],
    unwanted: ['DOWN_CONVERT_INPUTS', ...(dtype === 'float32' && !tf32 ? ['TENSOR_CORE'] : [])],
    isOptional: epilogue.length > 0,
  };
}

/**
 * @param {Program} program
 * @param {Region[]} regions the result and the two inputs, each as [batch or outputs, channels, height, width]
 * @param {Convolution} convolution
 * @param {Epilogue} epilogue
 * @returns {boolean} false if cuDNN has no engine for it
 */
function convolveByCudnn(program, regions, convolution, { bias, activation }) {
  const all = [...regions];
  if (bias) all.push(bias.with([1, bias.length, 1, 1], [bias.length, 1, bias.length, bias.length]));
  const problem = {
    ...convolution,
    tensors: all.map(describeRegion),
    hasRelu: activation === 'Relu',
  };
  return runGraph(program, problem, describeGraph, all);
}

exports.convolveByCudnn = convolveByCudnn;
