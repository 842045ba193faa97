'use strict';

// What ranks find each other by. docs/nccl.md describes its JSON.

const { addon, check, libraryOf } = require('../../internal');
const { UNIQUE_ID_BYTES } = require('./abi');

const { checkByteList, checkInteger, checkJson, isObject, typeError } = check;

const FORMAT_VERSION = 1;

function createUniqueId() {
  const bytes = addon().ncclUniqueId(libraryOf('nccl').path);
  return { version: FORMAT_VERSION, kind: 'nccl', bytes: [...bytes] };
}

/** @param {unknown} given */
function parseUniqueId(given) {
  const expected = 'from createUniqueId(), or its JSON';
  const fields = checkJson('id', expected, given);
  if (!isObject(fields) || fields.kind !== 'nccl') throw typeError('id', expected, given);
  if (checkInteger('id.version', fields.version, 1) > FORMAT_VERSION) {
    throw new RangeError(
      `The id has format ${fields.version}, and this cudajs reads up to ${FORMAT_VERSION}. ` +
        'Upgrade cudajs in this process',
    );
  }
  return checkByteList('id.bytes', fields.bytes, UNIQUE_ID_BYTES);
}

exports.createUniqueId = createUniqueId;
exports.parseUniqueId = parseUniqueId;
