'use strict';

// The operators' kernels: one for each instance of a template in kernels/.

const path = require('node:path');
const { LazyKernel } = require('../../internal');
const constants = require('./constants');

const FOLDER = path.join(__dirname, 'kernels');
const HEADERS = {
  'constants.cuh': Object.entries(constants)
    .map(([name, value]) => `constexpr int ${name} = ${value};\n`)
    .join(''),
};

/**
 * The messages for the checks in each template that has any.
 * @type {Record<string, ((value: number, length: number) => string)[] | undefined>}
 */
const CHECKS = {
  gather: [(index, length) => `Index ${index} is out of bounds for an axis of ${length} elements`],
  cross_entropy: [(label, classes) => `The label ${label} is not one of ${classes} classes`],
};

/** @param {string} instance */
const optionsFor = (instance) => ({
  headers: HEADERS,
  // The headers for these types take most of a compile's time.
  defines: /__half|bfloat16/.test(instance) ? { HAS_SMALL_FLOATS: 1 } : {},
  checks: CHECKS[instance.slice(0, instance.indexOf('<'))],
});

/**
 * @param {string} file in kernels/, without its extension
 * @param {string} instance such as 'softmax<float, __half>'
 */
function kernelFor(file, instance) {
  return LazyKernel.inFile(`${FOLDER}/${file}.cu`, instance, optionsFor);
}

exports.kernelFor = kernelFor;
