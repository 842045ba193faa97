'use strict';

// Which work the bytes of a buffer came from, for as long as that work has failed or may yet fail.

const { capturing } = require('../device/capturing');
const { collectReports } = require('../device/work');
const { addWork } = require('./report-pages');

/** @import { Explain, Work } from '../device/work' */
/**
 * A range of a buffer, and the work that wrote it.
 * @typedef {object} Origin
 * @property {number} start
 * @property {number} end
 * @property {Work} work
 * @property {boolean} isResult whether the range is nothing but that work's result, as after a copy or
 *   an operator. If so, a failure lasts until the range is overwritten. An array that a user's kernel
 *   changed in place is instead like one that a function changed before it threw: once reading it has
 *   thrown, it can be looked at
 * @property {boolean} isDismissed
 */
/** @typedef {{ storage: { origins: Origin[] | undefined }, byteOffset: number, byteLength: number }} Range */
/**
 * @typedef {object} Queued
 * @property {number} device
 * @property {number | undefined} streamId 0 for the default stream, or undefined if the call blocked
 * @property {boolean} makesResults whether its targets are results, as Origin explains
 * @property {Explain[]} [checks]
 */

/** @type {readonly Origin[]} */
const NO_ORIGINS = Object.freeze([]);

/** @param {Origin} origin */
const isOpen = ({ work, isDismissed }) => !isDismissed && !work.hasSucceeded;

/**
 * @param {Range} range
 * @returns {readonly Origin[]}
 */
function originsOf({ storage, byteOffset, byteLength }) {
  if (!storage.origins || byteLength === 0) return NO_ORIGINS;
  if (!storage.origins.every(isOpen)) keepOnly(storage, storage.origins.filter(isOpen));
  const end = byteOffset + byteLength;
  return storage.origins?.filter((each) => each.start < end && byteOffset < each.end) ?? NO_ORIGINS;
}

/** @type {(storage: Range['storage'], origins: Origin[]) => void} */
function keepOnly(storage, origins) {
  storage.origins = origins.length > 0 ? origins : undefined;
}

/** @param {number | undefined} streamId */
const captureOf = (streamId) =>
  capturing.current?.recorderId === streamId ? capturing.current : undefined;

/**
 * Says that every byte of a range is being replaced, so that where it came from no longer matters.
 * @param {Range} range
 * @param {number | undefined} streamId
 */
function forgetOrigins(range, streamId) {
  const capture = captureOf(streamId);
  if (capture) return capture.noteOverwrite(range);
  const { storage, byteOffset: start, byteLength } = range;
  if (!storage.origins || byteLength === 0) return;
  const end = start + byteLength;
  keepOnly(
    storage,
    storage.origins.flatMap((origin) => {
      if (origin.end <= start || end <= origin.start) return [origin];
      const rest = [
        { ...origin, end: start },
        { ...origin, start: end },
      ];
      return rest.filter((part) => part.start < part.end);
    }),
  );
}

/**
 * Adds to `parents` the work that a range came from.
 * @param {Work[]} parents
 * @param {Range} range
 * @param {boolean} isRewritten whether the work writes the range
 */
function addParents(parents, { storage, byteOffset, byteLength }, isRewritten) {
  if (!storage.origins || byteLength === 0) return;
  for (const origin of storage.origins) {
    const { start, end, work, isResult } = origin;
    if (start >= byteOffset + byteLength || byteOffset >= end || !isOpen(origin)) continue;
    // The error has been seen, and the array is being used for another try.
    if (isRewritten && !isResult && work.failure?.firstThrow) origin.isDismissed = true;
    else if (!parents.includes(work)) parents.push(work);
  }
}

/**
 * @param {Range} range
 * @param {Work} work
 * @param {boolean} isResult
 */
function addOrigin({ storage, byteOffset: start, byteLength }, work, isResult) {
  if (byteLength === 0) return;
  const end = start + byteLength;
  const origins = [{ start, end, work, isResult, isDismissed: false }];
  for (const old of storage.origins ?? NO_ORIGINS) {
    // Without this, a loop that updates one array would give it an origin for every step.
    const isImplied =
      start <= old.start &&
      old.end <= end &&
      (isResult || !old.isResult) &&
      (work.failure !== undefined || work.parents.includes(old.work));
    if (isOpen(old) && !isImplied) origins.push(old);
  }
  storage.origins = origins;
}

/**
 * Records that work was queued which computes `targets` from `sources`.
 * @param {readonly Range[]} sources
 * @param {readonly Range[]} targets
 * @param {Queued} queued
 */
function recordWork(sources, targets, { device, streamId, makesResults, checks }) {
  const capture = captureOf(streamId);
  if (capture) return capture.noteWork(sources, targets, makesResults);
  /** @type {Work[]} */
  const parents = [];
  for (const source of sources) addParents(parents, source, false);
  // Unless their origins were forgotten first, some of the targets' bytes may stay as they are.
  for (const target of targets) addParents(parents, target, true);
  if (parents.length === 0 && !checks) return;
  const work = addWork(device, streamId, parents, checks);
  for (const target of targets) addOrigin(target, work, makesResults);
}

/**
 * Records that every byte of `target` was replaced by bytes with these origins.
 * @param {Range} target
 * @param {readonly Origin[]} origins
 * @param {number} device
 * @param {number | undefined} streamId
 */
function replaceOrigins(target, origins, device, streamId) {
  forgetOrigins(target, streamId);
  if (origins.length === 0) return;
  const parents = origins.map(({ work }) => work);
  addOrigin(target, addWork(device, streamId, parents), true);
}

/**
 * The failure behind some origins, whose work must have finished.
 * @param {readonly Origin[]} origins
 */
function failureAmong(origins) {
  if (origins.length === 0) return undefined;
  collectReports();
  return origins.findLast(({ work }) => work.failure)?.work.failure;
}

/**
 * What every read does once the work behind its origins has finished.
 * @param {readonly Origin[]} origins
 */
function throwIfAnyFailed(origins) {
  const failure = failureAmong(origins);
  for (const origin of origins) {
    origin.work.failure?.markThrown();
    if (!origin.work.failure || !origin.isResult) origin.isDismissed = true;
  }
  if (failure) throw failure.toError();
}

/**
 * The same without a wait, so that work which has yet to report is left open.
 * @param {readonly Origin[]} origins
 */
function throwIfKnownToHaveFailed(origins) {
  if (failureAmong(origins)) throwIfAnyFailed(origins.filter(({ work }) => work.failure));
}

exports.addOrigin = addOrigin;
exports.addParents = addParents;
exports.captureOf = captureOf;
exports.failureAmong = failureAmong;
exports.forgetOrigins = forgetOrigins;
exports.originsOf = originsOf;
exports.recordWork = recordWork;
exports.replaceOrigins = replaceOrigins;
exports.throwIfAnyFailed = throwIfAnyFailed;
exports.throwIfKnownToHaveFailed = throwIfKnownToHaveFailed;
