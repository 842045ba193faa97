'use strict';

// A GL binding that is not ours, for making objects and checking what they hold.

const assert = require('node:assert/strict');
const koffi = require('koffi');

const GL = {
  TEXTURE_2D: 0x0de1,
  TEXTURE_3D: 0x806f,
  RENDERBUFFER: 0x8d41,
  UNSIGNED_BYTE: 0x1401,
  FLOAT: 0x1406,
  RED: 0x1903,
  RGBA: 0x1908,
  RGBA8: 0x8058,
  R32F: 0x822e,
  DYNAMIC_DRAW: 0x88e8,
  ARRAY_BUFFER: 0x8892,
  FRAMEBUFFER: 0x8d40,
  COLOR_ATTACHMENT0: 0x8ce0,
  COLOR_BUFFER_BIT: 0x4000,
  VERTEX_ARRAY: 0x8074,
  TRIANGLES: 4,
};

function bind(libraryName, prototypes) {
  const library = koffi.load(libraryName);
  return Object.fromEntries(
    prototypes.map((prototype) => [/(\w+)\(/.exec(prototype)[1], library.func(prototype)]),
  );
}

/** `libraryName` is libOpenGL.so.0 for EGL, or libGL.so.1 for GLX. */
function loadGl(libraryName = 'libOpenGL.so.0') {
  const gl = bind(libraryName, [
    'void glCreateBuffers(int, void *)',
    'void glNamedBufferData(uint, intptr_t, const void *, uint)',
    'void glGetNamedBufferSubData(uint, intptr_t, intptr_t, void *)',
    'void glCreateTextures(uint, int, void *)',
    'void glTextureStorage2D(uint, int, uint, int, int)',
    'void glTextureStorage3D(uint, int, uint, int, int, int)',
    'void glTextureSubImage2D(uint, int, int, int, int, int, uint, uint, const void *)',
    'void glGetTextureImage(uint, int, uint, uint, int, void *)',
    'void glCreateRenderbuffers(int, void *)',
    'void glNamedRenderbufferStorage(uint, uint, int, int)',
    'void glCreateFramebuffers(int, void *)',
    'void glNamedFramebufferRenderbuffer(uint, uint, uint, uint)',
    'void glBindFramebuffer(uint, uint)',
    'void glBindBuffer(uint, uint)',
    'void glViewport(int, int, int, int)',
    'void glClearColor(float, float, float, float)',
    'void glClear(uint)',
    'void glColor3f(float, float, float)',
    'void glEnableClientState(uint)',
    'void glVertexPointer(int, uint, int, uintptr_t)',
    'void glDrawArrays(uint, int, int)',
    'void glReadPixels(int, int, int, int, uint, uint, void *)',
    'uint glGetError()',
  ]);
  const create = (make, ...args) => {
    const name = new Uint32Array(1);
    make(...args, 1, name);
    return name[0];
  };
  return {
    ...gl,
    createBuffer(data) {
      const name = create(gl.glCreateBuffers);
      if (data) gl.glNamedBufferData(name, data.byteLength, data, GL.DYNAMIC_DRAW);
      return name;
    },
    readBuffer(name, target) {
      gl.glGetNamedBufferSubData(name, 0, target.byteLength, target);
      return target;
    },
    createTexture: (target) => create(gl.glCreateTextures, target),
    /** Makes an RGBA renderbuffer, and directs drawing and reading to it. */
    createCanvas(width, height) {
      const storage = create(gl.glCreateRenderbuffers);
      const framebuffer = create(gl.glCreateFramebuffers);
      gl.glNamedRenderbufferStorage(storage, GL.RGBA8, width, height);
      gl.glNamedFramebufferRenderbuffer(
        framebuffer,
        GL.COLOR_ATTACHMENT0,
        GL.RENDERBUFFER,
        storage,
      );
      gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer);
      gl.glViewport(0, 0, width, height);
      return storage;
    },
    readCanvas(width, height) {
      const pixels = new Uint8Array(width * height * 4);
      gl.glReadPixels(0, 0, width, height, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
      assert.equal(gl.glGetError(), 0);
      return pixels;
    },
  };
}

/** Makes a GLX context current, on a window of the X display in DISPLAY. */
function createGlxContext() {
  const x = bind('libX11.so.6', [
    'void *XOpenDisplay(const char *)',
    'ulong XDefaultRootWindow(void *)',
    'ulong XCreateColormap(void *, ulong, void *, int)',
    'ulong XCreateWindow(void *, ulong, int, int, uint, uint, uint, int, uint, void *, ulong, void *)',
  ]);
  const glx = bind('libGL.so.1', [
    'void *glXChooseVisual(void *, int, const void *)',
    'void *glXCreateContext(void *, void *, void *, int)',
    'int glXMakeContextCurrent(void *, ulong, ulong, void *)',
    'void *glXGetCurrentContext()',
  ]);
  const [GLX_RGBA, GLX_DOUBLEBUFFER, BORDER_AND_COLORMAP, INPUT_OUTPUT] = [4, 5, 0x2008, 1];
  const display = x.XOpenDisplay(null);
  assert.ok(display, 'XOpenDisplay');
  const info = glx.glXChooseVisual(display, 0, Int32Array.of(GLX_RGBA, GLX_DOUBLEBUFFER, 0));
  assert.ok(info, 'glXChooseVisual');
  const { visual, depth } = koffi.decode(
    info,
    koffi.struct({ visual: 'void *', id: 'ulong', screen: 'int', depth: 'int' }),
  );

  const root = x.XDefaultRootWindow(display);
  // An XSetWindowAttributes, whose thirteenth word is the colormap.
  const attributes = new BigUint64Array(14).with(
    12,
    BigInt(x.XCreateColormap(display, root, visual, 0)),
  );
  const surface = x.XCreateWindow(
    display,
    root,
    0,
    0,
    4,
    4,
    0,
    depth,
    INPUT_OUTPUT,
    visual,
    BORDER_AND_COLORMAP,
    attributes,
  );
  const context = glx.glXCreateContext(display, info, null, 1);
  const makeCurrent = () =>
    assert.ok(glx.glXMakeContextCurrent(display, surface, surface, context));
  makeCurrent();
  return {
    makeCurrent,
    release: () => glx.glXMakeContextCurrent(display, 0, 0, null),
    isCurrent: () => glx.glXGetCurrentContext() !== null,
  };
}

const COLOR_LETTERS = {
  '0,0,0': '.',
  '255,0,0': 'R',
  '0,255,0': 'G',
  '0,0,255': 'B',
  '255,255,255': 'W',
  '255,255,0': 'Y',
};

/** RGBA pixels as rows of letters, so that a test can show the picture that it expects. */
function sketch(pixels, width) {
  const letters = Array.from(
    { length: pixels.length / 4 },
    (_, i) => COLOR_LETTERS[pixels.subarray(4 * i, 4 * i + 3).join()] ?? '?',
  );
  return letters.join('').match(new RegExp(`.{${width}}`, 'g'));
}

module.exports = { GL, createGlxContext, loadGl, sketch };
