'use strict';

// A live view of a galaxy that a kernel moves, watched over loopback by another process.

const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const cuda = require('cudajs');
const { decode } = require('cudajs/image');
const { createViewer } = require('cudajs/view');
const { VALUES_PER_POINT, makeGalaxy } = require('../../examples/share-and-render/points');
const { watchDelay } = require('../delay');

/** @import { Row } from '../measure' */

const [STARS, COPIES] = [1_000_000, 10];
const [WIDTH, HEIGHT] = [1920, 1080];
const [WARM_UP_SECONDS, SECONDS] = [2, 5];
const TARGET_RATE = 60;
const ORBIT = `${__dirname}/../../examples/share-and-render/orbit.cu`;

/** Gives a function that moves the points. They are copies of one galaxy, each turned a little. */
function makeScene() {
  const orbit = cuda.compile(fs.readFileSync(ORBIT, 'utf8')).kernel('orbit');
  const values = makeGalaxy(STARS).points.map((value, i) =>
    i % VALUES_PER_POINT < 3 ? value : value / 4,
  );
  const galaxy = new cuda.Float32Buffer(values);
  const [points, moved] = [0, 1].map(() => new cuda.Float32Buffer(COPIES * galaxy.length));
  for (let i = 0; i < COPIES; i++) {
    orbit.launch({ threads: STARS }, points.subarray(i * galaxy.length), galaxy, STARS, i / 50, 0);
  }
  const count = COPIES * STARS;
  /** @param {number} radians */
  const move = (radians) => {
    orbit.launch({ threads: count }, moved, points, count, radians, 0);
    return moved;
  };
  return { move, dispose: () => [galaxy, points, moved].forEach((array) => array.dispose()) };
}

/** @type {(times: number[], start: number) => number[]} how many fall in each second */
const countBySecond = (times, start) =>
  Array.from(
    { length: SECONDS },
    (_, i) => times.filter((time) => Math.floor((time - start) / 1000) === i).length,
  );

/** @returns {AsyncGenerator<Row>} */
async function* view() {
  const scene = makeScene();
  const viewer = await createViewer({
    mode: 'browser',
    width: WIDTH,
    height: HEIGHT,
    camera: { up: 'z', elevation: 0.5, distance: 2 },
    // At the target's own rate, the result could only ever fall short of it.
    frameRate: 2 * TARGET_RATE,
    quiet: true,
  });
  const watcher = fork(`${__dirname}/../view-watcher.js`, [String(viewer.url)], {
    serialization: 'advanced',
  });
  await once(watcher, 'message');
  const report = once(watcher, 'message');

  const start = Date.now() + 1000 * WARM_UP_SECONDS;
  const drawn = [];
  let stop;
  let delays;
  for await (const { time, transform } of viewer) {
    const now = Date.now();
    if (now >= start + 1000 * SECONDS) {
      delays = stop?.('Meanwhile', { withPercentile: true });
      break;
    }
    if (now >= start) stop ??= watchDelay();
    drawn.push(now);
    const options = { layout: { position: 3, color: 3 }, transform };
    viewer.renderer.clear().drawPoints(scene.move(time / 5), { ...options, blend: 'add' });
  }
  scene.dispose();

  const [{ arrivals, last }] = await report;
  const picture = await decode(last);
  const pixels = await picture.toArrayAsync();
  assert.deepEqual(picture.shape, [HEIGHT, WIDTH, 3]);
  assert.ok(
    pixels[3 * (WIDTH * (HEIGHT / 2) + WIDTH / 2)] > 128 && pixels[0] < 50,
    'No galaxy came',
  );
  picture.dispose();
  assert.ok(delays, 'No frame was drawn after warming up');

  const rate = { unit: 'frames a second', atLeast: TARGET_RATE };
  yield {
    name: 'Ten million points at 1080p, drawn',
    values: countBySecond(drawn, start),
    ...rate,
  };
  yield {
    name: 'The same, received by another process',
    values: countBySecond(arrivals, start),
    ...rate,
  };
  yield* delays;
}

module.exports = { view };
