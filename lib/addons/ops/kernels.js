'use strict';

// Compiles each instance of a kernel template when it is first needed.

const fs = require('node:fs');
const path = require('node:path');
const { compile } = require('../../compiler/compile');
const { unscoped } = require('../../native/lifetime');

/** @import { CUDAKernel } from '../../kernel/kernel' */

/** As in kernels/elements.cuh. */
const BLOCK = 256;
const FOLDER = path.join(__dirname, 'kernels');

/** @type {Map<string, CUDAKernel>} */
const loaded = new Map();

/**
 * @param {string} file
 * @param {string[]} instances
 * @returns {[source: string, options: object]}
 */
function compileArguments(file, instances) {
  const name = path.join(FOLDER, `${file}.cu`);
  // Their headers take most of a compile's time.
  const defines = /__half|bfloat16/.test(instances.join()) ? { HAS_SMALL_FLOATS: 1 } : {};
  const headers = {
    'fault.cuh': fs.readFileSync(path.join(__dirname, '../../kernel/report.cuh'), 'utf8'),
  };
  return [fs.readFileSync(name, 'utf8'), { name, defines, headers, templates: instances }];
}

/**
 * @param {string} file
 * @param {string} instance such as 'softmax<float, __half>'
 * @param {number} device
 */
function kernelFor(file, instance, device) {
  const key = `${device} ${instance}`;
  let kernel = loaded.get(key);
  if (!kernel || kernel.disposed) {
    const [source, options] = compileArguments(file, [instance]);
    kernel = unscoped(() => compile(source, { ...options, device })).kernel(instance);
    loaded.set(key, kernel);
  }
  return kernel;
}

exports.BLOCK = BLOCK;
exports.compileArguments = compileArguments;
exports.kernelFor = kernelFor;
