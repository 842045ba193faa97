'use strict';

// Returns what was dropped without being disposed, after each of the runtime's own collections.

/** @import { Native } from './native' */

let hasWarned = false;

/** @param {Native} native */
function warnOfStrandedExport(native) {
  const bytes = hasWarned ? 0 : native.strandedBytes();
  if (bytes === 0) return;
  hasWarned = true;
  process.emitWarning(
    `An IpcHandle was dropped without close(), and is all that holds a buffer of ${bytes} bytes. ` +
      'That memory stays allocated until the process ends.',
    { code: 'CUDAJS_UNCLOSED_EXPORT' },
  );
}

// One short-lived object stands in for a finalizer on every resource, which would cost more than
// allocating does.
/** @type {FinalizationRegistry<Native>} */
const sentinels = new FinalizationRegistry((native) => {
  native.sweep();
  warnOfStrandedExport(native);
  sweepAfterCollections(native);
});

/** @param {Native} native */
function sweepAfterCollections(native) {
  sentinels.register({}, native);
}

exports.sweepAfterCollections = sweepAfterCollections;
