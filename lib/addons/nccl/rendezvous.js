'use strict';

// Gets rank 0's unique id to the others, from the variables that launchers set.

const { once } = require('node:events');
const net = require('node:net');
const { scheduler } = require('node:timers/promises');
const { check } = require('../../internal');
const { ncclError, timeoutError } = require('./error');
const { parseUniqueId } = require('./unique-id');

const { checkInteger, nestsDeeperThan, rangeError } = check;

/** @typedef {{ rank: number, worldSize: number, device?: number, host: string, port: number }} Job */

const RETRY_MILLISECONDS = 100;
/** Rank 0's answer has under 600 bytes, and is 2 deep. */
const MAX_ANSWER_BYTES = 2 ** 12;
const MAX_ANSWER_DEPTH = 32;

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (value) return value;
  throw new TypeError(
    `${name} must be set, as must all of RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT`,
  );
}

/** @type {(name: string, least: number, most: number) => number} */
function integerSetting(name, least, most) {
  const text = setting(name);
  if (!/^\d+$/.test(text)) throw rangeError(name, 'a whole number', text);
  return checkInteger(name, Number(text), least, most);
}

/** @returns {Job} */
function readEnvironment() {
  const worldSize = integerSetting('WORLD_SIZE', 1, 2 ** 31 - 1);
  // torchrun keeps that port for a server of its own.
  const shift = Number(process.env.TORCHELASTIC_USE_AGENT_STORE === 'True');
  return {
    worldSize,
    rank: integerSetting('RANK', 0, worldSize - 1),
    device: process.env.LOCAL_RANK ? integerSetting('LOCAL_RANK', 0, 2 ** 31 - 1) : undefined,
    host: setting('MASTER_ADDR'),
    port: integerSetting('MASTER_PORT', 1, 65535 - shift) + shift,
  };
}

/**
 * Tells the id to whoever connects.
 * @param {Job} job
 * @param {object} id
 * @returns {Promise<() => void>} stops
 */
async function offerId({ host, port, worldSize }, id) {
  const message = JSON.stringify({ ...id, worldSize });
  const server = net.createServer((socket) =>
    socket.on('error', () => {}).end(message, () => socket.destroy()),
  );
  await once(server.listen({ host, port }), 'listening').catch((cause) => {
    throw ncclError(
      `Rank 0 cannot listen on ${host}:${port} (${cause.code}). Check MASTER_ADDR and MASTER_PORT`,
      cause,
    );
  });
  server.on('error', () => {});
  return () => void server.close();
}

/**
 * Stops reading once the answer is past its limit.
 * @param {Job} job
 * @param {AbortSignal} signal
 * @returns {Promise<Buffer>} empty if nobody answered
 */
async function readAnswer({ host, port }, signal) {
  signal.throwIfAborted();
  // Given the signal itself, a socket that fails to connect would leave its listener there.
  const socket = net.connect({ host, port });
  const abort = () => socket.destroy();
  signal.addEventListener('abort', abort);
  const parts = [];
  let length = 0;
  try {
    for await (const part of socket) {
      parts.push(part);
      if ((length += part.length) > MAX_ANSWER_BYTES) break;
    }
    return Buffer.concat(parts);
  } catch {
    return Buffer.alloc(0);
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

/**
 * @param {Job} job
 * @param {Buffer} answer
 */
function parseAnswer({ host, port, worldSize }, answer) {
  /** @param {string} why */
  const stranger = (why) =>
    ncclError(`What answers on ${host}:${port} is not cudajs's rank 0: ${why}. Check MASTER_PORT`);
  if (answer.length > MAX_ANSWER_BYTES) throw stranger(`it sent over ${MAX_ANSWER_BYTES} bytes`);
  const text = answer.toString();
  if (nestsDeeperThan(text, MAX_ANSWER_DEPTH)) {
    throw stranger(`its answer is nested more than ${MAX_ANSWER_DEPTH} deep`);
  }
  let id;
  try {
    id = JSON.parse(text);
  } catch {
    throw stranger('its answer is not JSON');
  }
  if (id?.kind !== 'nccl') throw stranger('its answer is not an id');
  try {
    parseUniqueId(id);
    checkInteger('worldSize', id.worldSize, 1);
  } catch (cause) {
    const problem = /** @type {Error} */ (cause).message;
    throw ncclError(`The id from ${host}:${port} cannot be read: ${problem}`, cause);
  }
  if (id.worldSize !== worldSize)
    throw ncclError(`WORLD_SIZE is ${worldSize} here, but ${id.worldSize} in rank 0`);
  return id;
}

/**
 * Asks until rank 0 has started.
 * @param {Job} job
 * @param {AbortSignal} signal
 */
async function fetchId(job, signal) {
  for (;;) {
    const answer = await readAnswer(job, signal);
    if (answer.length > 0) return parseAnswer(job, answer);
    await scheduler.wait(RETRY_MILLISECONDS, { signal });
  }
}

/**
 * The same, with a limit of time. It leaves nothing on the user's signal, where AbortSignal.any
 * would leave a record of each call.
 * @param {Job} job
 * @param {number} timeout
 * @param {AbortSignal | undefined} signal
 */
async function fetchIdWithin(job, timeout, signal) {
  const controller = new AbortController();
  const abort = () => controller.abort(signal?.reason);
  const late = () =>
    controller.abort(
      timeoutError(`Rank 0 did not answer on ${job.host}:${job.port} in ${timeout} ms`),
    );
  signal?.addEventListener('abort', abort);
  scheduler.wait(timeout, { signal: controller.signal }).then(late, () => {});
  try {
    return await fetchId(job, controller.signal);
  } catch (error) {
    controller.signal.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
    controller.abort();
  }
}

exports.fetchId = fetchId;
exports.fetchIdWithin = fetchIdWithin;
exports.offerId = offerId;
exports.readEnvironment = readEnvironment;
