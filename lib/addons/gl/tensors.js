'use strict';

// What a tensor's shape says of the image or the vertices that it holds.

const { check } = require('../../internal');

const { AS_ARRAY, isObject } = check;

/**
 * @param {unknown} value
 * @returns {readonly number[] | undefined} undefined unless it is a tensor
 */
const shapeOf = (value) => (isObject(value) && AS_ARRAY in value ? value.shape : undefined);

/**
 * An image's size, which a tensor of two or three axes gives itself. Options that say otherwise are
 * refused, since they suggest that its axes are in another order.
 * @param {string} name
 * @param {unknown} image
 * @param {Readonly<Record<string, unknown>>} options
 * @returns {{ width?: unknown, height?: unknown }}
 */
function sizeOfImage(name, image, options) {
  const shape = shapeOf(image);
  if (!shape || shape.length < 2) return options;
  const [height, width] = shape;
  const agrees = (options.height ?? height) === height && (options.width ?? width) === width;
  if (agrees && shape.length <= 3) return { width, height };
  const advice = agrees ? '' : ', which width and height do not match';
  throw new RangeError(
    `${name} must have the shape [height, width] or [height, width, channels], ` +
      `but has [${shape.join(', ')}]${advice}`,
  );
}

exports.shapeOf = shapeOf;
exports.sizeOfImage = sizeOfImage;
