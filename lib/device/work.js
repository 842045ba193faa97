'use strict';

// A kernel cannot throw. One whose check fails writes a report into pinned memory, long after its
// launch has returned. So each launch that has checks gets a Work, and so does everything that is
// queued on its results while the outcome is still open. A failure spreads from a Work to those that
// were computed from it. Launches that have nothing to do with any check leave no record at all.

const { addon } = require('../native/addon');
const { endsAtOnce, settle } = require('../native/wait');
const { checkOptions, checkSignal } = require('../util/check');
const { hasReport, readReport } = require('./report');

/** @typedef {(value: number, length: number) => Error | string} Explain a text is a RangeError's */
/**
 * Room for the reports of REPORTS_PER_PAGE launches.
 * @typedef {object} Page
 * @property {number} memoryId
 * @property {Uint32Array} words
 * @property {Work[]} users the Work that each report so far belongs to
 * @property {number} waitId once no more launches will use it, the wait for those that did
 */
/**
 * The work that a wait covers: all that was queued on a stream or a device when it began.
 * @typedef {{ device: number, streamIds: number[] | undefined, lastWork: number, lastThrow: number }} Coverage
 */

const REPORTS_PER_PAGE = 256;
/** Enough for the waits that are under way, and a bound for a program that never waits. */
const MOST_REMEMBERED_FAILURES = 1024;

/** @type {readonly Work[]} */
const NO_PARENTS = Object.freeze([]);

let lastWork = 0;
let lastThrow = 0;
/**
 * The work whose outcome is not yet known, oldest first.
 * @type {Work[]}
 */
let open = [];
/** @type {Work[]} */
const failed = [];
/**
 * The pages that launches may still write to.
 * @type {Page[]}
 */
let pagesInUse = [];

class Failure {
  /** Counts the errors thrown in this thread up to its first, or is 0 until that has been thrown. */
  firstThrow = 0;

  /** @param {() => Error | string} describe */
  constructor(describe) {
    this.describe = describe;
  }

  /** A new error each time, so that each caller gets its own stack. */
  toError() {
    const problem = this.describe();
    const error = typeof problem === 'string' ? new RangeError(problem) : problem;
    return Object.assign(error, { code: 'ERR_CUDAJS_KERNEL' });
  }

  markThrown() {
    this.firstThrow ||= ++lastThrow;
  }
}

class Work {
  number = ++lastWork;
  /** @type {Failure | undefined} */
  failure = undefined;
  /** Once it is known to have succeeded, it can be forgotten. */
  hasSucceeded = false;

  /**
   * @param {number} device
   * @param {number | undefined} streamId 0 for the default stream, or undefined if the call blocked
   * @param {readonly Work[]} parents what it was computed from
   * @param {Explain[] | undefined} checks its own, for as long as it may still report one
   */
  constructor(device, streamId, parents, checks) {
    this.device = device;
    this.streamId = streamId;
    this.parents = parents;
    this.checks = checks;
    open.push(this);
    this.inheritFailure();
  }

  /** @param {Failure} failure */
  fail(failure) {
    this.failure = failure;
    this.parents = NO_PARENTS;
    if (failure.firstThrow > 0) return;
    if (failed.push(this) <= MOST_REMEMBERED_FAILURES) return;
    const isStale = (/** @type {Work} */ work) => work.failure?.firstThrow !== 0;
    failed.splice(Math.max(failed.findIndex(isStale), 0), 1);
  }

  inheritFailure() {
    for (const { failure } of this.parents) if (failure) return this.fail(failure);
  }
}

/** Takes in the reports that have been written so far. It makes no call to the GPU. */
function collectReports() {
  if (pagesInUse.length === 0) return;
  let hasFound = false;
  for (const { words, users } of pagesInUse) {
    for (let i = 0; i < users.length; i++) {
      if (!hasReport(words, i)) continue;
      const { failure, checks } = users[i];
      if (failure || !checks) continue;
      const { site, value, length } = readReport(words, i);
      const explain = checks[site - 1];
      users[i].fail(new Failure(() => explain(value, length)));
      hasFound = true;
    }
  }
  if (hasFound) for (const work of open) work.inheritFailure();
}

/** @param {Page} page */
function isFinished(page) {
  try {
    return addon().waitPoll((page.waitId ||= addon().waitForMemory(page.memoryId)));
  } catch (error) {
    // A shortage may pass. After a fault or a reset, nothing more will run.
    return Object(error).code !== 'CUDA_ERROR_OUT_OF_MEMORY';
  }
}

/**
 * Forgets the work that has succeeded, so that the records of a long loop do not pile up. No page
 * that is in use now may be given to another launch until this has returned it.
 * @returns {Page[]} the pages that nothing will write to again
 */
function forgetSuccesses() {
  const done = pagesInUse.filter(isFinished);
  collectReports();
  pagesInUse = pagesInUse.filter((page) => !done.includes(page));
  for (const page of done) {
    for (const work of page.users) work.checks = undefined;
    addon().release(page.waitId);
  }
  for (const work of open) {
    if (work.failure || work.checks || !work.parents.every(hasSucceeded)) continue;
    work.hasSucceeded = true;
    work.parents = NO_PARENTS;
  }
  open = open.filter((work) => !work.hasSucceeded && !work.failure);
  return done;
}

/** @param {Work} work */
const hasSucceeded = (work) => work.hasSucceeded;

/** @param {Page} page */
function watchPage(page) {
  pagesInUse.push(page);
}

/**
 * Call this as a wait begins.
 * @param {number} device
 * @param {number[]} [streamIds] none for all of the device's streams. A default stream has two
 * @returns {Coverage}
 */
const coverageOf = (device, streamIds) => ({ device, streamIds, lastWork, lastThrow });

/**
 * The same work, for a wait that begins now.
 * @param {Coverage} coverage
 */
const renewed = (coverage) => ({ ...coverage, lastThrow });

/**
 * Call this when a wait has ended. It throws the first failure among the work that it covered,
 * unless that had already been thrown when the wait began.
 * @param {Coverage} coverage
 */
function throwIfCoveredFailed(coverage) {
  collectReports();
  if (failed.length === 0) return;
  const { device, streamIds, lastWork, lastThrow } = coverage;
  /** @type {Work | undefined} */
  let first;
  for (const work of failed) {
    const { firstThrow } = /** @type {Failure} */ (work.failure);
    const isCovered =
      work.number <= lastWork &&
      work.device === device &&
      (streamIds === undefined || streamIds.some((id) => id === work.streamId));
    if (!isCovered || (firstThrow > 0 && firstThrow <= lastThrow)) continue;
    work.failure?.markThrown();
    if (!first || work.number < first.number) first = work;
  }
  if (first?.failure) throw first.failure.toError();
}

/**
 * The body of every `finished()` method.
 * @param {unknown} options
 * @param {Coverage | undefined} coverage
 * @param {() => number} startWait
 */
async function finished(options, coverage, startWait) {
  const signal = checkSignal(checkOptions(options, ['signal']).signal);
  const id = startWait();
  // It awaits either way, so that a failure reaches every wait that began along with this one.
  await (!signal && endsAtOnce(id) ? undefined : settle(id, signal));
  if (coverage) throwIfCoveredFailed(coverage);
}

exports.REPORTS_PER_PAGE = REPORTS_PER_PAGE;
exports.Work = Work;
exports.collectReports = collectReports;
exports.coverageOf = coverageOf;
exports.finished = finished;
exports.forgetSuccesses = forgetSuccesses;
exports.renewed = renewed;
exports.throwIfCoveredFailed = throwIfCoveredFailed;
exports.watchPage = watchPage;
