'use strict';

// A Renderer's shaders and their inputs.

const { addon, check } = require('../../internal');

const {
  arrayOf,
  checkInteger,
  checkOptions,
  checkString,
  isObject,
  isPlainObject,
  rangeError,
  typeError,
} = check;

/** @import { ProgramInput } from '../../internal' */

const CACHED_PROGRAMS = 64;

const GEOMETRY_SHADERS = {
  vertex: `#version 450 core
in vec4 position;
in vec4 color;
uniform mat4 transform;
uniform float pointSize;
out vec4 vertexColor;
void main() {
  gl_Position = transform * position;
  gl_PointSize = pointSize;
  vertexColor = color;
}`,
  fragment: `#version 450 core
in vec4 vertexColor;
out vec4 pixel;
void main() { pixel = vertexColor; }`,
};

const IMAGE_SHADERS = {
  vertex: `#version 450 core
uniform vec4 corners;
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(mix(corners.xy, corners.zw, uv), 0, 1);
}`,
  fragment: `#version 450 core
uniform sampler2D image;
in vec2 uv;
out vec4 pixel;
void main() { pixel = texture(image, uv); }`,
};

/**
 * How many floats each of GLSL's types takes. 0 is for an int or a bool.
 * @type {Record<number, number | undefined>}
 */
const COMPONENTS = {
  0x1404: 0, // int
  0x8b56: 0, // bool
  0x1406: 1, // float
  0x8b50: 2, // vec2
  0x8b51: 3, // vec3
  0x8b52: 4, // vec4
  0x8b5b: 9, // mat3
  0x8b5c: 16, // mat4
};
const SAMPLER_2D = 0x8b5e;
const IMAGE_UNIT = 0;

/**
 * @param {string} name
 * @param {unknown} value a number, a boolean or an array-like of them
 * @param {number[]} lengths
 * @returns {number[]}
 */
function checkNumbers(name, value, ...lengths) {
  const list = /** @type {ArrayLike<unknown>} */ (isObject(value) ? arrayOf(value, name) : [value]);
  const numbers = lengths.includes(list.length) ? Array.from(list) : [undefined];
  if (numbers.every((item) => typeof item === 'boolean' || Number.isFinite(item))) {
    return numbers.map(Number);
  }
  const expected = lengths[0] === 1 ? 'a finite number' : `${lengths.join(' or ')} finite numbers`;
  throw typeError(name, expected, value);
}

/**
 * The values of a uniform as GL takes them. One that would change on the way is refused.
 * @param {string} name
 * @param {unknown} value
 * @param {number} components
 * @param {number} length
 */
function checkUniform(name, value, components, length) {
  const numbers = checkNumbers(name, value, Math.max(components, 1) * length);
  /** @param {number} i */
  const nameAt = (i) => (numbers.length > 1 ? `${name}[${i}]` : name);
  if (components === 0) {
    return Int32Array.from(numbers, (x, i) => checkInteger(nameAt(i), x, -(2 ** 31), 2 ** 31 - 1));
  }
  const floats = Float32Array.from(numbers);
  const i = floats.findIndex((x) => !Number.isFinite(x));
  if (i >= 0) throw rangeError(nameAt(i), 'within the range of a 32-bit float', numbers[i]);
  return floats;
}

class Program {
  /**
   * @param {number} contextId
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(contextId, vertex, fragment) {
    const { name, attributes, uniforms } = addon().glCreateProgram(contextId, vertex, fragment);
    this.contextId = contextId;
    this.name = name;
    this.attributes = new Map(Object.entries(attributes));
    /** @type {Map<string, ProgramInput>} */
    this.uniforms = new Map(
      Object.entries(uniforms).map(([key, input]) => [key.replace(/\[0\]$/, ''), input]),
    );
  }

  /** GL would fill any other input with the bits of floats, or from an earlier draw's arrays. */
  checkAttributes() {
    for (const [name, { type, length }] of this.attributes) {
      const components = COMPONENTS[type];
      if (!components || components > 4 || length > 1 || name.endsWith(']')) {
        throw new TypeError(
          `The vertex shader's input ${name} must be a float, vec2, vec3 or vec4`,
        );
      }
    }
  }

  /**
   * A draw has one image at most, which every sampler would read. So a sampler has to be the only
   * one, or be named `image`, or be given that image's texture unit to show that this is meant.
   * @param {string} name
   * @param {unknown} value
   * @param {boolean} hasImage
   */
  #checkSampler(name, value, hasImage) {
    const samplers = [...this.uniforms.values()].filter(({ type }) => type === SAMPLER_2D);
    const isSingle = this.uniforms.get(name)?.length === 1;
    const isUsual = isSingle && (samplers.length === 1 || name === 'image');
    if (value === IMAGE_UNIT || (value === undefined && hasImage && isUsual)) return;
    throw new TypeError(
      hasImage
        ? `uniform ${name} cannot have an image of its own. A sampler2D reads the pixels of ` +
            'drawImage(), so draw each image with a call of its own, and combine them with blend'
        : `uniform ${name} has no image to read. Only drawImage() gives a sampler2D one`,
    );
  }

  /**
   * Sets every uniform that the shaders use, so that none keeps a value from an earlier draw.
   * @param {Record<string, unknown>} builtIn values that the shaders need not use
   * @param {unknown} uniforms
   * @param {boolean} hasImage
   */
  setUniforms(builtIn, uniforms, hasImage) {
    const given = uniforms === undefined ? {} : uniforms;
    if (!isPlainObject(given)) throw typeError('uniforms', 'a plain object', given);
    const unknown = Object.keys(given).find((name) => !this.uniforms.has(name));
    if (unknown !== undefined) throw new TypeError(`The shaders use no uniform named '${unknown}'`);

    for (const [name, { location, type, length }] of this.uniforms) {
      const value = Object.hasOwn(given, name) ? given[name] : builtIn[name];
      const components = type === SAMPLER_2D ? 0 : COMPONENTS[type];
      if (components === undefined) {
        throw new TypeError(`uniform ${name} must be a float, vec, mat3, mat4, int or bool`);
      }
      if (type === SAMPLER_2D) this.#checkSampler(name, value, hasImage);
      const values =
        type === SAMPLER_2D
          ? new Int32Array(length).fill(IMAGE_UNIT)
          : checkUniform(`uniforms.${name}`, value, components, length);
      addon().glSetUniform(this.contextId, this.name, location, components, values);
    }
  }
}

class ProgramCache {
  /** @type {Map<string, Program>} */
  #programs = new Map();
  #contextId;

  /** @param {number} contextId */
  constructor(contextId) {
    this.#contextId = contextId;
  }

  /**
   * @param {{ vertex: string, fragment: string }} defaults
   * @param {unknown} shaders the user's own, for either stage or both
   */
  get(defaults, shaders) {
    const given = checkOptions(shaders, ['vertex', 'fragment'], 'shaders');
    const [vertex, fragment] = /** @type {const} */ (['vertex', 'fragment']).map((stage) =>
      // GLSL refuses a byte-order mark.
      checkString(`shaders.${stage}`, given[stage] ?? defaults[stage]).replace(/^\uFEFF/, ''),
    );
    const key = `${vertex}\0${fragment}`;
    const program = this.#programs.get(key) ?? new Program(this.#contextId, vertex, fragment);
    this.#programs.delete(key);
    this.#programs.set(key, program);
    if (this.#programs.size > CACHED_PROGRAMS) {
      const [[oldestKey, oldest]] = this.#programs;
      addon().glDeleteProgram(this.#contextId, oldest.name);
      this.#programs.delete(oldestKey);
    }
    program.checkAttributes();
    return program;
  }
}

exports.GEOMETRY_SHADERS = GEOMETRY_SHADERS;
exports.IMAGE_SHADERS = IMAGE_SHADERS;
exports.ProgramCache = ProgramCache;
exports.checkNumbers = checkNumbers;
