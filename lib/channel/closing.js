'use strict';

const { checkCloseOptions, checkSignal } = require('../util/check');

/** @import { Lifetime } from '../native/lifetime' */

/**
 * Closes either end of a channel. A signal ends only the wait, even one that has already aborted:
 * an end that stayed open would keep its process alive.
 * @param {{ lifetime: Lifetime, closing: Promise<void> | undefined }} end
 * @param {unknown} options
 */
async function closeEnd(end, options) {
  const given = checkCloseOptions(options, ['signal']).signal;
  const signal = given instanceof AbortSignal ? given : checkSignal(given);
  end.lifetime.end();
  signal?.throwIfAborted();
  await new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    end.closing?.finally(() => signal?.removeEventListener('abort', abort)).then(resolve, reject);
  });
}

exports.closeEnd = closeEnd;
