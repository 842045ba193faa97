'use strict';

const { disposedError } = require('../util/check');
const { statusError } = require('../util/error');
const { Failure } = require('./abi');

/**
 * Builds every error that the addon throws.
 * @param {number} kind a Failure
 * @param {string} detail
 * @param {string} call
 * @param {number} status
 * @param {boolean} fatal
 * @param {string} code
 */
function makeError(kind, detail, call, status, fatal, code) {
  if (kind === Failure.TYPE) return new TypeError(detail);
  if (kind === Failure.RANGE) return new RangeError(detail);
  if (kind === Failure.DISPOSED) return disposedError(detail);
  if (kind === Failure.CODED) return Object.assign(new Error(detail), { code });
  return statusError(require('../../build/api/enums.json').CUresult, detail, call, status, fatal);
}

exports.makeError = makeError;
