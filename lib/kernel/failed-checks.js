'use strict';

// Gives kernels the memory in which they report a failed check.

const fs = require('node:fs');
const { Uint8Buffer } = require('../array/array-types');
const { PinnedMemory } = require('../memory/buffer');
const { unscoped } = require('../native/lifetime');
const { REPORT_BYTES, reports } = require('../native/reports');

/** The CUDA C that writes a report. */
const REPORT_SOURCE = fs.readFileSync(`${__dirname}/report.cuh`, 'utf8');

/** @param {number} device */
function reportArrayOn(device) {
  const known = reports.get(device)?.array;
  if (known && !known.disposed) return known;
  const memory = unscoped(() => new PinnedMemory(REPORT_BYTES, { device }));
  const array = unscoped(() => new Uint8Buffer(memory));
  const words = new Uint32Array(/** @type {ArrayBuffer} */ (memory.arrayBuffer));
  reports.set(device, { array, words });
  return array;
}

exports.REPORT_SOURCE = REPORT_SOURCE;
exports.reportArrayOn = reportArrayOn;
