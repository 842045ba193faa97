'use strict';

// Opens files for reading, and replaces them only with ones that are whole.

const { randomUUID } = require('node:crypto');
const fs = require('node:fs/promises');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { check } = require('../../internal');
const { Refusal } = require('./refusals');

/** @typedef {{ size: number, readInto(bytes: Uint8Array, position: number): Promise<void> }} Input */
/** @typedef {(bytes: Uint8Array, position: number) => Promise<void>} Write */

const { O_NONBLOCK, O_RDONLY, W_OK } = fs.constants;
const PERMISSIONS = 0o777;

/**
 * @param {unknown} given
 * @returns {string} which stays right if the working folder changes
 */
function checkPath(given) {
  const isUrl = given instanceof URL;
  if (isUrl && given.protocol !== 'file:')
    throw check.typeError('path', 'a file: URL, since nothing is downloaded', given.href);
  const name = isUrl ? fileURLToPath(given) : given;
  if (typeof name !== 'string' || name === '' || name.includes('\0'))
    throw check.typeError('path', 'the path of a file, or its URL', given);
  // Not path.resolve, which would drop a "link/.." where the system follows the link.
  return path.isAbsolute(name) ? name : process.cwd() + path.sep + name;
}

/** @type {(file: string, predicate: string) => Error} */
const fileError = (file, predicate) =>
  Object.assign(new Error(`${file} ${predicate}`), { code: 'ERR_CUDAJS_FILE' });

/** @type {(file: string, status: import('node:fs').Stats) => void} */
function checkRegular(file, status) {
  if (status.isFile()) return;
  throw fileError(file, `is a ${status.isDirectory() ? 'folder' : 'pipe or a device'}, not a file`);
}

/**
 * Lends an open file to `fn`, and puts its path before any Refusal.
 * @template T
 * @param {string} file
 * @param {(input: Input) => Promise<T>} fn
 */
async function withInput(file, fn) {
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  const handle = await fs.open(file, O_RDONLY | O_NONBLOCK);
  /** @type {Input['readInto']} */
  async function readInto(bytes, position) {
    for (let done = 0; done < bytes.length;) {
      const { bytesRead } = await handle.read(bytes, done, bytes.length - done, position + done);
      if (bytesRead === 0) throw new Refusal('was cut short while it was being read');
      done += bytesRead;
    }
  }
  try {
    const status = await handle.stat();
    checkRegular(file, status);
    return await fn({ size: status.size, readInto });
  } catch (error) {
    throw error instanceof Refusal ? fileError(file, error.message) : error;
  } finally {
    await handle.close();
  }
}

/**
 * Some bytes of a file, or as many of them as it has.
 * @type {(input: Input, position: number, length: number) => Promise<Buffer>}
 */
async function readBytes(input, position, length) {
  const bytes = Buffer.alloc(Math.min(length, input.size - position));
  await input.readInto(bytes, position);
  return bytes;
}

/**
 * The file that a path leads to through any links, and its permissions if it exists.
 * @param {string} file
 * @returns {Promise<{ target: string, mode?: number }>}
 */
async function findTarget(file) {
  const status = await fs.stat(file).catch((error) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!status) {
    const folder = await fs.realpath(path.dirname(file));
    return { target: path.join(folder, path.basename(file)) };
  }
  checkRegular(file, status);
  // Renaming would replace even a file that is read-only.
  await fs.access(file, W_OK);
  return { target: await fs.realpath(file), mode: status.mode & PERMISSIONS };
}

/**
 * Has `fn` write a new file beside the old one, whose place it takes once it is on the disk.
 * @param {string} file
 * @param {AbortSignal | undefined} signal
 * @param {(write: Write) => Promise<void>} fn
 */
async function replaceFile(file, signal, fn) {
  const { target, mode } = await findTarget(file);
  const temporary = path.join(path.dirname(target), `.cudajs-${randomUUID()}.tmp`);
  const handle = await fs.open(temporary, 'wx', mode);
  try {
    try {
      if (mode !== undefined) await handle.chmod(mode);
      await fn(async (bytes, position) => {
        for (let done = 0; done < bytes.length;) {
          const result = await handle.write(bytes, done, bytes.length - done, position + done);
          done += result.bytesWritten;
        }
      });
      await handle.datasync();
    } finally {
      await handle.close();
    }
    signal?.throwIfAborted();
    await fs.rename(temporary, target);
  } catch (error) {
    await fs.rm(temporary, { force: true });
    throw error;
  }
}

exports.checkPath = checkPath;
exports.readBytes = readBytes;
exports.replaceFile = replaceFile;
exports.withInput = withInput;
