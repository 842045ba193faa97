'use strict';

// Built modules on disk. Whatever goes wrong here costs only a recompile.

const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { version } = require('../../package.json');
const { system } = require('../util/system');
const { IncludeScan, includeFoldersOf } = require('./compile-includes');
const { FORMAT_VERSION, decodeModule, encodeModule } = require('./module-format');
const { PRELUDE } = require('./prelude');

/** @import { Target } from '../device/compatibility' */
/** @import { Request } from './compile-request' */
/** @import { BuiltModule } from './module-format' */
/** @import { Compiler } from './nvrtc-search' */

const DEFAULT_MEGABYTES = 256;
/** Entries, and the half-written ones of a process that died. Other files are left alone. */
const OWN_FILE = /^[\da-f]{64}\.cudajs/;
/**
 * A full cache has thousands of entries, and listing them takes longer than a compilation. So eviction
 * leaves this much of the limit free, and a process does not look again until it has written as much.
 */
const SPARE_SHARE = 0.1;
/** @type {Map<string, number>} bytes, by folder */
const writtenSinceEviction = new Map();

/**
 * @template T
 * @param {() => T} fn
 */
function orNothing(fn) {
  try {
    return fn();
  } catch {
    return undefined;
  }
}

/** @type {<T>(work: Generator<void, T>) => Generator<void, T | undefined>} */
function* resultOrNothing(work) {
  try {
    return yield* work;
  } catch {
    return undefined;
  }
}

function limitBytes() {
  const setting = process.env.CUDAJS_CACHE_MB;
  const megabytes = setting ? Number(setting) : DEFAULT_MEGABYTES;
  if (megabytes >= 0) return megabytes * 2 ** 20;
  throw new RangeError(`CUDAJS_CACHE_MB must be a number of 0 or more, but got '${setting}'`);
}

/** The cache holds code that will run, so one that anyone else can write to is not used. */
function privateFolder() {
  const folder = process.env.CUDAJS_CACHE_DIR || system.cacheFolder();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return system.isPrivate(folder) ? folder : undefined;
}

const cacheFolder = () => (limitBytes() > 0 ? orNothing(privateFolder) : undefined);

/**
 * @param {Request} request
 * @param {Target} target
 * @param {Compiler} compiler
 * @returns {Generator<void, string | undefined>} the entry's path, or undefined if this cannot be cached
 */
function* entryFor(request, target, compiler) {
  const folder = cacheFolder();
  const scan = folder ? yield* resultOrNothing(IncludeScan.of(request)) : undefined;
  if (!folder || !scan?.isComplete) return undefined;
  const inputs = [version, FORMAT_VERSION, PRELUDE, compiler.identity, target, request];
  const hash = createHash('sha256').update(JSON.stringify(inputs));
  for (const [file, bytes] of scan.files) hash.update(`\0${file}\0${bytes.length}\0`).update(bytes);
  // Links can change which of the same files an include means.
  hash.update(JSON.stringify(Array.from(scan.meanings.values(), (files) => [...files])));
  return path.join(folder, `${hash.digest('hex')}.cudajs`);
}

/**
 * @param {import('./nvrtc-run').LinkRun} run
 * @param {unknown} description all else that the linked module depends on
 */
function entryForLink({ target, inputs }, description) {
  const folder = cacheFolder();
  if (!folder) return undefined;
  const hash = createHash('sha256').update(
    JSON.stringify([version, FORMAT_VERSION, target, description]),
  );
  for (const { bytes } of inputs) hash.update(`\0${bytes.length}\0`).update(bytes);
  return path.join(folder, `${hash.digest('hex')}.cudajs`);
}

/**
 * The toolkit's headers are too many to read for each hit, so the key leaves out what they include.
 * That is sound unless they find a file in one of the user's folders, which are searched first.
 * @param {Request} request
 * @param {Compiler} compiler
 */
function* toolkitIncludesUserFile(request, { includePaths }) {
  if (includeFoldersOf(request.flags).length === 0) return false;
  const own = yield* IncludeScan.of(request);
  const all = yield* IncludeScan.of(request, includePaths);
  const toolkit = includePaths.map((folder) => fs.realpathSync.native(folder) + path.sep);
  return [...all.files.keys()].some(
    (file) => !own.files.has(file) && !toolkit.some((folder) => file.startsWith(folder)),
  );
}

/**
 * Whether what has just been compiled may be stored under the key that was worked out beforehand.
 * An included file may have been saved meanwhile.
 * @param {string} entry
 * @param {Request} request
 * @param {Target} target
 * @param {Compiler} compiler
 */
function* keyStillFits(entry, request, target, compiler) {
  if (entry !== (yield* entryFor(request, target, compiler))) return false;
  return (yield* resultOrNothing(toolkitIncludesUserFile(request, compiler))) === false;
}

/** @param {string | undefined} entry */
function readEntry(entry) {
  if (!entry) return undefined;
  const built = orNothing(() => decodeModule(fs.readFileSync(entry)));
  // Eviction goes by this time.
  if (built) orNothing(() => fs.utimesSync(entry, new Date(), new Date()));
  return built;
}

/**
 * Removes the entries that were used longest ago.
 * @param {string} folder
 * @param {number} room for those that stay, in bytes
 */
function* evict(folder, room) {
  const entries = [];
  for (const name of fs.readdirSync(folder).filter((each) => OWN_FILE.test(each))) {
    const file = path.join(folder, name);
    const status = orNothing(() => fs.statSync(file));
    if (status) entries.push({ file, size: status.size, usedAt: status.mtimeMs });
    yield;
  }
  for (const { file, size } of entries.sort((a, b) => b.usedAt - a.usedAt)) {
    if ((room -= size) >= 0) continue;
    fs.rmSync(file, { force: true });
    yield;
  }
}

/**
 * @param {string} file
 * @param {string | Buffer} contents
 */
function writeAtomically(file, contents) {
  const draft = `${file}.${randomUUID()}`;
  orNothing(() => {
    fs.writeFileSync(draft, contents, { mode: 0o600, flag: 'wx' });
    fs.renameSync(draft, file);
  });
  orNothing(() => fs.rmSync(draft, { force: true }));
}

/**
 * @param {string} entry
 * @param {BuiltModule} built
 */
function* writeEntry(entry, built) {
  const [bytes, folder, limit] = [encodeModule(built), path.dirname(entry), limitBytes()];
  writeAtomically(entry, bytes);
  const written = (writtenSinceEviction.get(folder) ?? Infinity) + bytes.length;
  const isDue = written > SPARE_SHARE * limit;
  writtenSinceEviction.set(folder, isDue ? 0 : written);
  if (isDue) yield* resultOrNothing(evict(folder, (1 - SPARE_SHARE) * limit));
}

/**
 * A text file in the cache's folder, for something else that can be worked out again if it is lost.
 * @param {string} name
 * @returns {{ read(): string | undefined, write(text: string): void } | undefined} undefined if the
 *   cache is off
 */
function cacheFile(name) {
  const folder = cacheFolder();
  if (!folder) return undefined;
  const file = path.join(folder, name);
  return {
    read: () => orNothing(() => fs.readFileSync(file, 'utf8')),
    write: (text) => writeAtomically(file, text),
  };
}

exports.cacheFile = cacheFile;
exports.entryFor = entryFor;
exports.entryForLink = entryForLink;
exports.keyStillFits = keyStillFits;
exports.readEntry = readEntry;
exports.writeEntry = writeEntry;
