'use strict';

// Gets rank 0's unique id to the others, from the variables that launchers set.

const { once } = require('node:events');
const net = require('node:net');
const { scheduler } = require('node:timers/promises');
const { check } = require('../../internal');
const { ncclError } = require('./error');

const { checkInteger, rangeError } = check;

/** @typedef {{ rank: number, worldSize: number, device?: number, host: string, port: number }} Job */

const RETRY_MILLISECONDS = 100;
const MAX_MESSAGE_LENGTH = 2 ** 12;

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

/** @type {(job: Job, signal: AbortSignal) => Promise<string>} empty if nobody answered */
async function readMessage({ host, port }, signal) {
  let text = '';
  try {
    for await (const part of net.connect({ host, port, signal })) {
      if ((text += part).length > MAX_MESSAGE_LENGTH) break;
    }
    return text;
  } catch {
    return '';
  }
}

/**
 * Asks until rank 0 has started.
 * @param {Job} job
 * @param {AbortSignal} signal
 */
async function fetchId(job, signal) {
  let text;
  while (!(text = await readMessage(job, signal)))
    await scheduler.wait(RETRY_MILLISECONDS, { signal });
  let id;
  try {
    id = JSON.parse(text);
  } catch {
    // Reported below, with any other stranger's answer.
  }
  if (id?.kind !== 'nccl')
    throw ncclError(`What answers on ${job.host}:${job.port} is not cudajs's rank 0`);
  if (id.worldSize !== job.worldSize)
    throw ncclError(`WORLD_SIZE is ${job.worldSize} here, but ${id.worldSize} in rank 0`);
  return id;
}

exports.fetchId = fetchId;
exports.offerId = offerId;
exports.readEnvironment = readEnvironment;
