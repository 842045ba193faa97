'use strict';

// Lets an add-on's object, such as a tensor, be passed wherever an array can.

const { isObject } = require('../util/check');

/**
 * The key of a method that gives the CUDAArray which holds just the object's elements, in order. If
 * there is none it throws, and its one argument is how that error names the object.
 */
const AS_ARRAY = Symbol('asArray');

/**
 * The array that an argument stands for, or else the argument itself.
 * @param {unknown} value
 * @param {string} name
 * @returns {any}
 */
const arrayOf = (value, name) =>
  isObject(value) && AS_ARRAY in value ? value[AS_ARRAY](name) : value;

exports.AS_ARRAY = AS_ARRAY;
exports.arrayOf = arrayOf;
