'use strict';

// Works out, from a draw call's arrays, where each vertex attribute lies.

const { check, viewOf } = require('../../internal');
const { shapeOf } = require('./tensors');

const { arrayOf, checkEntries, checkInteger, rangeError, typeError } = check;

/** @import { View } from '../../internal' */
/** @typedef {{ view: View, components: number, stride: number, offset: number }} Attribute */

const MAX_COUNT = 2 ** 31 - 1;

/** @type {Record<string, number | undefined>} */
const GL_TYPES = {
  uint8: 0x1401,
  uint8clamped: 0x1401,
  uint16: 0x1403,
  uint32: 0x1405,
  float16: 0x140b,
  float32: 0x1406,
};
const VALUE_TYPES = ['float32', 'float16', 'uint8', 'uint8clamped', 'uint16'];
const INDEX_TYPES = ['uint32', 'uint16'];

/**
 * @param {string} name
 * @param {unknown} value
 */
function checkDrawable(name, value, types = VALUE_TYPES) {
  const array = arrayOf(value, name);
  const view = viewOf(array, name);
  if (!types.includes(view.type.name)) {
    throw typeError(name, `an array of ${types.join(', ')}`, array);
  }
  view.access(false);
  return view;
}

/** @param {View} view */
const glTypeOf = (view) => /** @type {number} */ (GL_TYPES[view.type.name]);

/**
 * @param {unknown} vertices
 * @param {Readonly<Record<string, unknown>>} options
 * @param {number} corners of one point, line or triangle
 */
function planGeometry(vertices, { layout = { position: 3 }, attributes = {}, indices }, corners) {
  const view = checkDrawable('vertices', vertices);
  const fields = checkEntries('layout', layout).map(
    ([name, size]) => /** @type {const} */ ([name, checkInteger(`layout.${name}`, size, 1, 4)]),
  );
  const width = fields.reduce((sum, [, size]) => sum + size, 0);
  const vertexCount = view.length / width;
  if (!Number.isInteger(vertexCount)) {
    throw rangeError('vertices.length', `a multiple of the layout's ${width} values`, view.length);
  }
  const [, ...row] = shapeOf(vertices) ?? [];
  const rowLength = row.reduce((product, size) => product * size, 1);
  if (row.length > 0 && rowLength % width !== 0) {
    const expected = `a multiple of the layout's ${width} values`;
    throw rangeError('The length of a row of vertices', expected, rowLength);
  }

  /** @type {Map<string, Attribute>} */
  const sources = new Map();
  let offset = 0;
  for (const [name, components] of fields) {
    sources.set(name, { view, components, stride: width * view.type.bytes, offset });
    offset += components * view.type.bytes;
  }
  for (const [name, array] of checkEntries('attributes', attributes)) {
    const own = checkDrawable(`attributes.${name}`, array);
    const components = own.length / vertexCount;
    if (vertexCount > 0 && ![1, 2, 3, 4].includes(components)) {
      const expected = `1 to 4 times the ${vertexCount} vertices`;
      throw rangeError(`attributes.${name}.length`, expected, own.length);
    }
    sources.set(name, { view: own, components, stride: 0, offset: 0 });
  }

  const order = indices === undefined ? undefined : checkDrawable('indices', indices, INDEX_TYPES);
  const count = order?.length ?? vertexCount;
  if (count % corners !== 0 || count > MAX_COUNT) {
    const name = `The number of ${order ? 'indices' : 'vertices'}`;
    throw rangeError(name, `a multiple of ${corners} below 2^31`, count);
  }
  return { sources, order, vertexCount, count: vertexCount > 0 ? count : 0 };
}

exports.checkDrawable = checkDrawable;
exports.glTypeOf = glTypeOf;
exports.planGeometry = planGeometry;
