'use strict';

const { DTYPES, check, checkDevice } = require('../../internal');
const { checkPath, withInput } = require('./files');
const { loadTensors } = require('./load');
const { formatHeader, readHeader } = require('./npy-format');
const { saveTensors } = require('./save');
const { checkTensor } = require('./tensors');

const { checkOptions, checkSignal } = check;

/**
 * @param {unknown} path
 * @param {unknown} [options]
 */
async function readNpy(path, options) {
  const file = checkPath(path);
  const given = checkOptions(options, ['device', 'signal']);
  const settings = { device: checkDevice(given.device), signal: checkSignal(given.signal) };
  return withInput(file, async (input) => {
    const [tensor] = await loadTensors(input, [await readHeader(input)], settings);
    return tensor;
  });
}

/**
 * @param {unknown} path
 * @param {unknown} given
 * @param {unknown} [options]
 */
async function writeNpy(path, given, options) {
  const file = checkPath(path);
  const signal = checkSignal(checkOptions(options, ['signal']).signal);
  const tensor = checkTensor('tensor', given);
  const header = formatHeader(DTYPES[tensor.dtype], tensor.shape);
  await saveTensors(file, header, [tensor], { caller: 'writeNpy()', signal });
}

exports.readNpy = readNpy;
exports.writeNpy = writeNpy;
