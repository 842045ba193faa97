'use strict';

// What a kernel finds wrong cannot be thrown by its launch, so the next wait throws it.

/** @type {(() => void) | undefined} */
let check;

/** @param {() => void} throwIfAny */
exports.afterWaits = (throwIfAny) => void (check = throwIfAny);
exports.throwLateError = () => check?.();
