'use strict';

// The functions of baseline.c and floors.c, which throw if the driver refuses.

const assert = require('node:assert/strict');
const path = require('node:path');
const koffi = require('koffi');

const DRIVER = process.env.CUDAJS_DRIVER || 'libcuda.so.1';
const FILE = path.join(__dirname, '../build/Release/libcudajs-baseline.so');
const library = koffi.load(FILE);
const addon = { exports: /** @type {Record<string, (...args: number[]) => void>} */ ({}) };
process.dlopen(addon, FILE);

/** @type {(name: string, parameters: string) => (...args: unknown[]) => void} */
function bind(name, parameters) {
  const call = library.func(`int ${name}(${parameters.replace(/\bword\b/g, 'uintptr_t')})`);
  return (...args) => assert.equal(call(...args), 0, name);
}

bind('open_driver', 'const char *')(DRIVER);

module.exports = {
  DRIVER,
  /** These are called through Node-API, as cudajs's own functions are. */
  bare: addon.exports,
  copy: bind('copy', 'word, word, word, word, int'),
  copyIntoGl: bind('copy_into_gl', 'word, word, word, int'),
  download: bind('download', 'void *, word, word, int'),
  fill: bind('fill', 'word, int, word, word, int'),
  giveFrames: bind('give_frames', 'word, word, word, word, word, int, int'),
  launch: bind('launch', 'word, word, word, word, float, int, int, int'),
  ncclAllReduce: bind('nccl_all_reduce', 'word, word, word, word, int'),
  ncclJoin: bind('nccl_join', 'const char *, const void *, int'),
  ncclLeave: bind('nccl_leave', ''),
  openAndMeasure: bind('open_and_measure', 'const void *, void *'),
  openHandle: bind('open_handle', 'const void *, void *'),
  replay: bind('replay', 'word, word, int'),
  roundTrip: bind('round_trip', 'word, word, word, float, int, void *, const void *, int'),
  stageBlindly: bind('stage_blindly', 'word, const void *, word, word, word, int'),
  takeFrames: bind('take_frames', 'word, word, word, word, word, int, int'),
  upload: bind('upload', 'word, const void *, word, int'),
  uploadAndWait: bind('upload_and_wait', 'word, const void *, word, int'),
};
