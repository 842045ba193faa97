'use strict';

// A GL context with a buffer and an image of its own, for recipes that register them.

const gl = require('cudajs/gl');
const { loadGl } = require('../../support/gl');
const { kept } = require('./values');

const RENDERBUFFER = 0x8d41;
const context = kept(() => gl.createContext());
let own;

/** Makes the context current, and returns the names of its objects. */
function names() {
  context().makeCurrent();
  if (!own) {
    const calls = loadGl();
    own = { buffer: calls.createBuffer(new Int32Array(4)), image: calls.createCanvas(2, 2) };
  }
  return own;
}

/** Registers anew each time, since a call may leave a resource mapped or not. */
function registered(register, unregister = (resource) => resource.dispose()) {
  let last;
  return () => {
    const current = names();
    if (last) unregister(last);
    return (last = register(current));
  };
}

module.exports = { RENDERBUFFER, context, names, registered };
