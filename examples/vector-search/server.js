'use strict';

// POST a JSON array of numbers, and get the rows with the largest dot products.

const fs = require('node:fs');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { CUDAStream, Float32Buffer, compile } = require('cudajs');

const BEST = 5;
const MAX_BODY_BYTES = 2 ** 20;
/** More requests than this wait their turn, which keeps memory flat. */
const AT_ONCE = 4;

/** @param {Float32Array} scores */
function bestOf(scores) {
  /** @type {{ row: number, score: number }[]} */
  const best = [];
  for (let row = 0; row < scores.length; row++) {
    if (best.length === BEST && scores[row] <= best[BEST - 1].score) continue;
    best.push({ row, score: scores[row] });
    best.sort((a, b) => b.score - a.score).splice(BEST);
  }
  return best;
}

/**
 * @param {import('cudajs').Float16Buffer} rows
 * @param {number} width
 */
function createServer(rows, width) {
  const count = rows.length / width;
  const kernel = compile(fs.readFileSync(`${__dirname}/score.cu`, 'utf8')).kernel('score');
  const desks = Array.from({ length: AT_ONCE }, () => ({
    stream: new CUDAStream(),
    query: new Float32Buffer(width),
    scores: new Float32Buffer(count),
    onHost: new Float32Array(count),
    /** @type {Promise<unknown>} */
    free: Promise.resolve(),
  }));
  let served = 0;

  /** @param {number[]} values */
  function search(values) {
    const desk = desks[served++ % AT_ONCE];
    const { stream, query, scores, onHost } = desk;
    const result = desk.free.then(async () => {
      await query.setAsync(values);
      kernel.launch({ threads: 32 * count, block: 256, stream }, rows, query, count, width, scores);
      await scores.copyIntoAsync(onHost);
      return bestOf(onHost);
    });
    desk.free = result.catch(() => {});
    return result;
  }

  return http.createServer(async (request, response) => {
    const isSmall = Number(request.headers['content-length']) <= MAX_BODY_BYTES;
    const values = isSmall ? await json(request).catch(() => undefined) : undefined;
    if (!Array.isArray(values) || values.length !== width || !values.every(Number.isFinite)) {
      response.writeHead(400).end(`POST a JSON array of ${width} numbers\n`);
      return;
    }
    await search(values).then(
      (best) =>
        response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(best)),
      (error) => response.writeHead(500).end(error.message),
    );
  });
}

module.exports = { createServer };
