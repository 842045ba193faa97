'use strict';

// What ranks find each other by. docs/nccl.md describes its JSON.

const { addon } = require('../../native/addon');
const { checkInteger, isObject, typeError } = require('../../util/check');
const { checkHandleBytes, parseJson } = require('../../memory/ipc-format');
const { findOptionalLibrary } = require('../../native/optional-libraries');

const FORMAT_VERSION = 1;
const ID_BYTES = 128;

function createUniqueId() {
  const bytes = addon().ncclUniqueId(findOptionalLibrary('NCCL'));
  return { version: FORMAT_VERSION, kind: 'nccl', bytes: [...bytes] };
}

/** @param {unknown} given */
function parseUniqueId(given) {
  const expected = 'from createUniqueId(), or its JSON';
  const fields = typeof given === 'string' ? parseJson('id', expected, given) : given;
  if (!isObject(fields) || fields.kind !== 'nccl') throw typeError('id', expected, given);
  if (checkInteger('id.version', fields.version, 1) > FORMAT_VERSION) {
    throw new RangeError(
      `The id has format ${fields.version}, and this cudajs reads up to ${FORMAT_VERSION}. ` +
        'Upgrade cudajs in this process',
    );
  }
  return checkHandleBytes('id.bytes', fields.bytes, ID_BYTES);
}

exports.createUniqueId = createUniqueId;
exports.parseUniqueId = parseUniqueId;
