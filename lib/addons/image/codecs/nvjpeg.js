'use strict';

// JPEG by nvJPEG, which src/image/jpeg.c calls. Where that cannot do the work, these functions give
// nothing, and the CPU's codec takes over.

const { addon, libraryOf, pacing, settle, viewOf } = require('../../../internal');
const { kit } = require('../pixels');

/** @import { Tensor } from '../../ops/tensor' */
/** @import { Size } from './headers' */
/** @typedef {{ id: number }} Codec it owns the addon's */

const warnOfFallback = kit.fallbackWarning('nvJPEG', 'codec on the CPU');
/** Each codec keeps the memory that its largest image took. */
const turns = new pacing.Turns(8);
/** @type {Codec[][]} by device */
const idle = [];
/** This is kept because looking for a library reads many folders. */
let isAbsent = false;

/** @param {string} reason */
function giveUp(reason) {
  isAbsent = true;
  warnOfFallback('cannot be loaded', reason);
}

function findLibrary() {
  try {
    return isAbsent ? undefined : libraryOf('nvjpeg').path;
  } catch (error) {
    if (Object(error).code !== 'ERR_CUDAJS_NO_NVJPEG') throw error;
    giveUp(Object(error).message);
    return undefined;
  }
}

/** @type {(device: number, path: string) => Codec} */
function takeCodec(device, path) {
  for (let codec; (codec = idle[device]?.pop());) {
    if (addon().isLive(codec.id)) return codec;
    // Its device has been reset.
    addon().release(codec.id);
  }
  const codec = { id: 0 };
  codec.id = addon().jpegCreate(codec, device, path);
  return codec;
}

/**
 * @param {'jpegEncode' | 'jpegDecode'} binding
 * @param {Tensor} image packed, with no work queued on it
 * @param {Size} size
 * @param {any} last the binding's last argument
 * @param {AbortSignal | undefined} signal
 */
async function runCodec(binding, { array, device }, { height, width, channels }, last, signal) {
  const path = findLibrary();
  if (!path) return undefined;
  return turns.run(async () => {
    const view = viewOf(array);
    const codec = takeCodec(device, path);
    try {
      const place = /** @type {const} */ ([view.liveId(), view.byteOffset]);
      await settle(addon()[binding](codec.id, ...place, height, width, channels, last));
      const { problem, isUsable, file } = addon().jpegOutcome(codec.id);
      if (problem === undefined) return { file };
      if (isUsable) warnOfFallback(`has refused an image of ${width} × ${height}`, problem);
      else giveUp(problem);
      return undefined;
    } finally {
      (idle[device] ??= []).push(codec);
    }
  }, signal);
}

/** @type {(image: Tensor, size: Size, quality: number, signal?: AbortSignal) => Promise<Buffer | undefined>} */
const encodeByNvjpeg = async (image, size, quality, signal) =>
  (await runCodec('jpegEncode', image, size, quality, signal))?.file;

/** @type {(file: Uint8Array, image: Tensor, size: Size, signal?: AbortSignal) => Promise<boolean>} */
async function decodeByNvjpeg(file, image, size, signal) {
  // nvJPEG has a stream of its own, which must not overtake the memory's last user.
  await settle(addon().waitForMemory(viewOf(image.array).liveId()), signal);
  return (await runCodec('jpegDecode', image, size, file, signal)) !== undefined;
}

exports.decodeByNvjpeg = decodeByNvjpeg;
exports.encodeByNvjpeg = encodeByNvjpeg;
