'use strict';

// Draws a CUDA array through GL calls that are not cudajs's: here koffi, on libEGL and libOpenGL.
// Any binding will do that hands out the driver's own GL names: node examples/own-gl

const assert = require('node:assert/strict');
const koffi = require('koffi');
const { Float32Buffer } = require('cudajs');
const { registerBuffer, withMapped } = require('cudajs/gl');

const SIZE = 64;
const [EGL_PLATFORM_DEVICE, EGL_OPENGL_API] = [0x313f, 0x30a2];
const [ARRAY_BUFFER, STREAM_DRAW, FRAMEBUFFER, RENDERBUFFER, COLOR_ATTACHMENT0] = [
  0x8892, 0x88e0, 0x8d40, 0x8d41, 0x8ce0,
];
const [RGBA, RGBA8, UNSIGNED_BYTE, FLOAT, VERTEX_ARRAY, TRIANGLES, COLOR_BUFFER_BIT] = [
  0x1908, 0x8058, 0x1401, 0x1406, 0x8074, 4, 0x4000,
];

const egl = koffi.load('libEGL.so.1');
const findFunction = egl.func('void *eglGetProcAddress(const char *)');

/** @type {(prototype: string, ...args: unknown[]) => any} */
const call = (prototype, ...args) =>
  koffi.call(findFunction(/\w+(?=\()/.exec(prototype)?.[0]), koffi.proto(prototype), ...args);

/** @param {string} kind */
function create(kind) {
  const name = new Uint32Array(1);
  call(`void glCreate${kind}s(int, void *)`, 1, name);
  return name[0];
}

// A headless context, on the first device.
const [device, count] = [new BigUint64Array(1), new Int32Array(1)];
call('uint eglQueryDevicesEXT(int, void *, void *)', 1, device, count);
const display = call(
  'void *eglGetPlatformDisplayEXT(uint, uint64_t, void *)',
  EGL_PLATFORM_DEVICE,
  device[0],
  null,
);
call('uint eglInitialize(void *, void *, void *)', display, null, null);
call('uint eglBindAPI(uint)', EGL_OPENGL_API);
const context = call(
  'void *eglCreateContext(void *, void *, void *, void *)',
  display,
  null,
  null,
  null,
);
assert.ok(
  context &&
    call('uint eglMakeCurrent(void *, void *, void *, void *)', display, null, null, context),
  'No EGL context',
);

const canvas = create('Renderbuffer');
call('void glNamedRenderbufferStorage(uint, uint, int, int)', canvas, RGBA8, SIZE, SIZE);
call('void glBindFramebuffer(uint, uint)', FRAMEBUFFER, create('Framebuffer'));
call(
  'void glFramebufferRenderbuffer(uint, uint, uint, uint)',
  FRAMEBUFFER,
  COLOR_ATTACHMENT0,
  RENDERBUFFER,
  canvas,
);
call('void glViewport(int, int, int, int)', 0, 0, SIZE, SIZE);

const triangle = new Float32Buffer([-1, -1, 1, -1, -1, 1]);
const name = create('Buffer');
call('void glBindBuffer(uint, uint)', ARRAY_BUFFER, name);
call(
  'void glBufferData(uint, intptr_t, void *, uint)',
  ARRAY_BUFFER,
  triangle.byteLength,
  null,
  STREAM_DRAW,
);

// All that cudajs does: the vertices go from the array to the GL buffer without leaving the GPU.
const resource = registerBuffer(name, { access: 'write-discard' });
withMapped([resource], ([memory]) => new Float32Buffer(memory).set(triangle));

call('void glClear(uint)', COLOR_BUFFER_BIT);
call('void glEnableClientState(uint)', VERTEX_ARRAY);
call('void glVertexPointer(int, uint, int, void *)', 2, FLOAT, 0, null);
call('void glDrawArrays(uint, int, int)', TRIANGLES, 0, 3);
const pixels = new Uint32Array(SIZE * SIZE);
call(
  'void glReadPixels(int, int, int, int, uint, uint, void *)',
  0,
  0,
  SIZE,
  SIZE,
  RGBA,
  UNSIGNED_BYTE,
  pixels,
);
resource.dispose();

const lit = pixels.filter(Boolean).length;
assert.ok(Math.abs(lit - pixels.length / 2) <= SIZE);
console.log(`The triangle covers ${lit} of ${pixels.length} pixels`);
