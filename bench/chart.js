'use strict';

// Draws copy rate against size, as SVG.

const { median } = require('./report');

/** @import { Comparison, Row } from './measure' */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 340, 50, 570, 36, 305];
const [FIRST_POWER, LAST_POWER] = [12, 30];
const SERIES = [
  { work: '`set`', contender: 'cudajs', label: 'set', color: '#1a66c2', dashes: '' },
  { work: '`copyInto`', contender: 'cudajs', label: 'copyInto', color: '#c2551a', dashes: '' },
  { work: '`set`', contender: 'C', label: 'cuMemcpyHtoD', color: '#1a66c2', dashes: '5 4' },
  { work: '`copyInto`', contender: 'C', label: 'cuMemcpyDtoH', color: '#c2551a', dashes: '5 4' },
];

/** @type {(x: number, y: number, text: string | number, anchor?: string) => string} */
const label = (x, y, text, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;

/** @type {(rows: Row[], device: string) => string} */
function drawChart(rows, device) {
  const sweep = /** @type {Comparison[]} */ (
    rows.filter(({ name }) => /^`(set|copyInto)`, \d+ \w+$/.test(name))
  );
  const curves = SERIES.map(({ work, contender }) =>
    sweep
      .filter(({ name, bytes = 0 }) => name.startsWith(work) && bytes >= 2 ** FIRST_POWER)
      .map(({ bytes = 0, samples }) => [
        Math.log2(bytes),
        bytes / median(samples[contender]) / 1e9,
      ]),
  );
  const most = Math.ceil(Math.max(1, ...curves.flat().map(([, rate]) => rate)) / 10) * 10;
  /** @param {number} power */
  const xOf = (power) =>
    Math.round(LEFT + ((power - FIRST_POWER) / (LAST_POWER - FIRST_POWER)) * (RIGHT - LEFT));
  /** @param {number} rate */
  const yOf = (rate) => Math.round(BOTTOM - (rate / most) * (BOTTOM - TOP));

  const parts = [label(LEFT, 20, `GB/s between an ordinary typed array and an ${device}`)];
  for (let rate = 0; rate <= most; rate += 10) {
    parts.push(
      `<path d="M${LEFT} ${yOf(rate)}H${RIGHT}" stroke="#ddd"/>`,
      label(LEFT - 8, yOf(rate) + 4, rate, 'end'),
    );
  }
  for (let power = FIRST_POWER; power <= LAST_POWER; power += 2) {
    parts.push(
      label(
        xOf(power),
        BOTTOM + 20,
        `${2 ** (power % 10)} ${' KMG'[Math.floor(power / 10)]}iB`,
        'middle',
      ),
    );
  }
  SERIES.forEach(({ label: text, color, dashes }, i) => {
    const style = `fill="none" stroke="${color}" stroke-width="2" stroke-dasharray="${dashes || 'none'}"`;
    const points = curves[i].map(([power, rate]) => `${xOf(power)},${yOf(rate)}`);
    const y = TOP + 20 * i;
    parts.push(
      `<polyline points="${points.join(' ')}" ${style}/>`,
      `<path d="M${RIGHT + 14} ${y}h24" ${style}/>`,
      label(RIGHT + 44, y + 4, text),
    );
  });
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12">\n` +
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>\n${parts.join('\n')}\n</svg>\n`
  );
}

module.exports = { drawChart };
