'use strict';

// The layers of neural networks and their gradients, by their public names.

const { elementwise } = require('./operators/arithmetic');
const { convolution } = require('./operators/convolution');
const gelu = require('./operators/gelu');
const loss = require('./operators/loss');
const matmul = require('./operators/matmul');
const normalization = require('./operators/normalization');
const { globalPool, slidingPool } = require('./operators/pooling');
const softmax = require('./operators/softmax');

const [over1, over2, over3] = [1, 2, 3].map((rank) => convolution(rank, false));
const [transposed1, transposed2, transposed3] = [1, 2, 3].map((rank) => convolution(rank, true));
const [slidingMax, slidingAverage] = [slidingPool('max'), slidingPool('average')];
const [globalMax, globalAverage] = [globalPool('max'), globalPool('average')];

exports.relu = elementwise('Relu', 'x');
exports.gelu = gelu.gelu;
exports.reluBackward = elementwise('ReluBackward', 'grad x', 'gradient');
exports.geluBackward = gelu.geluBackward;
exports.sigmoidBackward = elementwise('SigmoidBackward', 'grad y', 'gradient');
exports.tanhBackward = elementwise('TanhBackward', 'grad y', 'gradient');

exports.matmul = matmul.matmul;
exports.matmulBackward = matmul.matmulBackward;
exports.linear = matmul.linear;
exports.linearBackward = matmul.linearBackward;
exports.conv1d = over1.forward;
exports.conv1dBackward = over1.backward;
exports.conv2d = over2.forward;
exports.conv2dBackward = over2.backward;
exports.conv3d = over3.forward;
exports.conv3dBackward = over3.backward;
exports.convTranspose1d = transposed1.forward;
exports.convTranspose1dBackward = transposed1.backward;
exports.convTranspose2d = transposed2.forward;
exports.convTranspose2dBackward = transposed2.backward;
exports.convTranspose3d = transposed3.forward;
exports.convTranspose3dBackward = transposed3.backward;
exports.attention = require('./operators/attention').attention;
exports.softmax = softmax.softmax;
exports.softmaxBackward = softmax.softmaxBackward;
exports.crossEntropy = loss.crossEntropy;
exports.crossEntropyBackward = loss.crossEntropyBackward;
exports.layerNorm = normalization.layerNorm;
exports.layerNormBackward = normalization.layerNormBackward;
exports.rmsNorm = normalization.rmsNorm;
exports.batchNorm = normalization.batchNorm;
exports.batchNormBackward = normalization.batchNormBackward;
exports.maxPool = slidingMax.forward;
exports.maxPoolBackward = slidingMax.backward;
exports.averagePool = slidingAverage.forward;
exports.averagePoolBackward = slidingAverage.backward;
exports.globalMaxPool = globalMax.forward;
exports.globalMaxPoolBackward = globalMax.backward;
exports.globalAveragePool = globalAverage.forward;
exports.globalAveragePoolBackward = globalAverage.backward;
