'use strict';

// A host reference is a JavaScript object that the addon keeps alive for as long as the GPU may
// touch the memory behind it.

/** @import { Native } from './native' */
/** @typedef {{ source: object, onRelease?: () => void }} HostReference */

/**
 * Lets go of the references that the addon no longer needs.
 * @param {Native} native
 */
function dropReleasedReferences(native) {
  for (let released; (released = native.takeReleasedReference());) {
    /** @type {Partial<HostReference>} */ (released).onRelease?.();
  }
}

exports.dropReleasedReferences = dropReleasedReferences;
