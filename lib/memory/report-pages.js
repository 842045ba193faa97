'use strict';

// Hands out the pinned memory in which launches report failed checks, and takes it back.

const { REPORT_BYTES } = require('../device/report');
const { REPORTS_PER_PAGE, Work, forgetSuccesses, watchPage } = require('../device/work');
const { addon } = require('../native/addon');

/** @import { Explain, Page } from '../device/work' */
/** @typedef {Page & { device: number }} DevicePage */

/** How many finished pages to keep. Freeing pinned memory is slow, and so is allocating it. */
const MOST_SPARE_PAGES = 16;

/**
 * By device, the page that the next launch reports to.
 * @type {(DevicePage | undefined)[]}
 */
const currentPages = [];
/** @type {DevicePage[]} */
let sparePages = [];
let workSinceTidying = 0;

/** @param {number} device */
function takePage(device) {
  const index = sparePages.findIndex((page) => page.device === device);
  const [spare] = index < 0 ? [] : sparePages.splice(index, 1);
  if (spare && addon().isLive(spare.memoryId)) return spare;
  if (spare) addon().release(spare.memoryId);

  /** @type {DevicePage} */
  const page = { device, memoryId: 0, words: new Uint32Array(0), users: [], waitId: 0 };
  page.memoryId = addon().allocatePinned(page, device, REPORTS_PER_PAGE * REPORT_BYTES);
  page.words = new Uint32Array(addon().hostView(page.memoryId));
  return page;
}

/** Stops using the current pages, so that they can be waited for, and reuses those that are done. */
function turnPages() {
  workSinceTidying = 0;
  currentPages.length = 0;
  sparePages = [.../** @type {DevicePage[]} */ (forgetSuccesses()), ...sparePages];
  for (const page of sparePages.splice(MOST_SPARE_PAGES)) addon().release(page.memoryId);
}

/**
 * The page that the next checked launch on a device reports to, at the place after its `users`.
 * @param {number} device
 */
function pageFor(device) {
  const known = currentPages[device];
  if (known) return known;
  const page = Object.assign(takePage(device), { users: [], waitId: 0 });
  page.words.fill(0);
  watchPage(page);
  return (currentPages[device] = page);
}

/**
 * The same, at the cost of a call into C, for when a reset may have taken the current page away.
 * @param {number} device
 */
function livePageFor(device) {
  if (!addon().isLive(pageFor(device).memoryId)) turnPages();
  return pageFor(device);
}

/**
 * Records work that has just been queued.
 * @param {number} device
 * @param {number | undefined} streamId
 * @param {readonly Work[]} parents
 * @param {Explain[]} [checks] given if it was handed the next place on `pageFor(device)`
 */
function addWork(device, streamId, parents, checks) {
  const work = new Work(device, streamId, parents, checks);
  if (checks) pageFor(device).users.push(work);
  if (++workSinceTidying >= REPORTS_PER_PAGE) turnPages();
  return work;
}

exports.addWork = addWork;
exports.livePageFor = livePageFor;
exports.pageFor = pageFor;
