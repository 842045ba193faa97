'use strict';

const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const cuda = require('cudajs');
const {
  createContext,
  mapResources,
  registerBuffer,
  registerImage,
  unmapResources,
  withMapped,
} = require('cudajs/gl');
const {
  DISPOSED,
  assertSameBytes,
  assertValues,
  inChild,
  itIf,
  noise,
  stall,
} = require('../../support');
const { GL, loadGl, sketch } = require('../../support/gl');

const { CUDAStream, Float32Buffer, Int32Buffer, Uint8Buffer } = cuda;

describe('GL interop', () => {
  let context;
  let gl;
  before(() => {
    context = createContext();
    gl = loadGl();
  });
  after(() => context?.dispose());

  const registered = (values, options) => {
    const name = gl.createBuffer(Int32Array.from(values));
    return {
      resource: registerBuffer(name, options),
      read: () => [...gl.readBuffer(name, new Int32Array(values.length))],
    };
  };

  it('makes a context on the CUDA device’s GPU', () => {
    assert.equal(context.device, 0);
    assert.match(context.version, /^4\.[56]/);
    if (!cuda.isEmulated())
      assert.ok(context.renderer.startsWith(cuda.devices[0].name), context.renderer);
  });

  it('reads and writes a batch of buffers', () => {
    const [a, b] = [registered([1, 2, 3]), registered([0, 0], { access: 'write-discard' })];
    const result = withMapped([a.resource, b.resource], ([first, second]) => {
      assert.ok(first instanceof cuda.MappedGLMemory && a.resource.mapped);
      assert.deepEqual([first.byteLength, second.byteLength], [12, 8]);
      new Int32Buffer(second).copyFrom(new Int32Buffer(first), 1);
      new Int32Buffer(first)[0] = 9;
      assert.throws(
        () => new Int32Buffer(first).getIpcHandle(),
        /MappedGLMemory cannot be exported/,
      );
      return 'result';
    });
    assert.deepEqual(
      [result, a.read(), b.read(), a.resource.mapped],
      ['result', [9, 2, 3], [2, 3], false],
    );
    assert.equal(
      withMapped([], (views) => views.length),
      0,
    );
  });

  it('hands GL the work queued on any stream before the unmap', () => {
    const { resource, read } = registered([0, 0]);
    const [stream, other] = [new CUDAStream(), new CUDAStream()];
    const array = new Int32Buffer(mapResources([resource], { stream })[0]);
    const mapped = new cuda.CUDAEvent();
    stream.fill(array.subarray(0, 1), 4).record(mapped);
    stall(other.wait(mapped), 100).fill(array.subarray(1), 5);
    unmapResources([resource], { stream });
    assert.deepEqual(read(), [4, 5]);
  });

  it('ends views at unmap, also after a throw', async () => {
    const { resource } = registered([1]);
    let view;
    let copy;
    const failing = ([memory]) => {
      view = new Int32Buffer(memory);
      copy = view.toArrayAsync();
      throw new Error('inside');
    };
    assert.throws(() => withMapped([resource], failing), /inside/);
    await assert.rejects(copy, /unmapped/);
    withMapped([resource], () => assert.throws(() => view[0], DISPOSED));
    assert.throws(() => withMapped([resource], async () => {}), /must not return a promise/);
    assert.equal(resource.mapped, false);
  });

  it('unmaps a resource that is disposed while mapped', () => {
    const { resource, read } = registered([0]);
    withMapped([resource], ([memory]) => {
      stall(new CUDAStream(), 30).fill(new Int32Buffer(memory), 6);
      resource.dispose();
      assert.equal(memory.disposed, true);
    });
    assert.deepEqual(read(), [6]);
    assert.throws(() => mapResources([resource]), DISPOSED);
  });

  it('copies to and from a texture', () => {
    const pixels = noise(5 * 3 * 4);
    const texture = gl.createTexture(GL.TEXTURE_2D);
    gl.glTextureStorage2D(texture, 1, GL.RGBA8, 5, 3);
    gl.glTextureSubImage2D(texture, 0, 0, 0, 5, 3, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
    const array = new Uint8Buffer(pixels.length + 1).subarray(1);
    const image = withMapped([registerImage(texture, GL.TEXTURE_2D)], ([image]) => {
      assert.deepEqual(
        [image.width, image.height, image.depth, image.channels, image.bytesPerPixel],
        [5, 3, 1, 4, 4],
      );
      assert.throws(
        () => image.copyInto(array.subarray(1)),
        /must have the image's 60 bytes, but has 59/,
      );
      return image.copyInto(array).copyFrom(new Uint8Buffer(noise(60, 2)));
    });
    assertSameBytes(array.toArray(), pixels);
    gl.glGetTextureImage(texture, 0, GL.RGBA, GL.UNSIGNED_BYTE, 60, pixels);
    assertSameBytes(pixels, noise(60, 2));
    assert.throws(() => image.copyInto(array), DISPOSED);
  });

  it('copies into a 3D float texture, on a stream', () => {
    const values = Float32Array.from({ length: 24 }, (_, i) => i / 4);
    const texture = gl.createTexture(GL.TEXTURE_3D);
    gl.glTextureStorage3D(texture, 1, GL.R32F, 2, 3, 4);
    const stream = stall(new CUDAStream(), 30);
    withMapped(
      [registerImage(texture, GL.TEXTURE_3D)],
      ([image]) => image.copyFrom(new Float32Buffer(values), { stream }),
      { stream },
    );
    const found = new Float32Array(24);
    gl.glGetTextureImage(texture, 0, GL.RED, GL.FLOAT, 96, found);
    assert.deepEqual(found, values);
  });

  it('copies to and from a renderbuffer', () => {
    const canvas = registerImage(gl.createCanvas(2, 1), GL.RENDERBUFFER);
    gl.glClearColor(1, 0, 0, 1);
    gl.glClear(GL.COLOR_BUFFER_BIT);
    const array = new Uint8Buffer(8);
    withMapped([canvas], ([image]) =>
      image.copyInto(array).copyFrom(new Uint8Buffer([0, 255, 0, 255, 0, 0, 255, 255])),
    );
    assertValues(array, [255, 0, 0, 255, 255, 0, 0, 255]);
    assert.deepEqual(sketch(gl.readCanvas(2, 1), 2), ['GB']);
  });

  it('explains bad names and bad batches', () => {
    assert.throws(() => registerBuffer(98765), /98765 must name a buffer that has storage/);
    assert.throws(() => registerBuffer(gl.createBuffer()), /must name a buffer that has storage/);
    assert.throws(() => registerImage(98765, GL.TEXTURE_2D), /must name an image/);
    assert.throws(() => registerImage(1, GL.ARRAY_BUFFER), /target must be GL's TEXTURE_2D/);
    assert.throws(() => registerBuffer({}), /name must be a number/);
    assert.throws(() => registerBuffer(1, { access: 'rw' }), /access must be one of/);
    gl.glGetError();

    const { resource } = registered([1]);
    assert.throws(() => mapResources(resource), /resources must be an array/);
    assert.throws(() => mapResources([resource, resource]), /must not repeat/);
    assert.throws(() => unmapResources([resource]), /is not mapped/);
    withMapped([resource], () => assert.throws(() => mapResources([resource]), /already mapped/));
  });

  it('finds its own context again, and says when there is none', () => {
    const { resource, read } = registered([1]);
    createContext().dispose();
    assert.throws(() => registerBuffer(1), {
      code: 'ERR_CUDAJS_GL',
      message: /No GL context is current/,
    });
    withMapped([resource], ([memory]) => new Int32Buffer(memory).fill(2));
    context.makeCurrent();
    assert.deepEqual(read(), [2]);
  });

  it('names the packages to install when EGL has no device', () =>
    inChild(
      ({ assert }) =>
        assert.throws(() => require('cudajs/gl').createContext(), /libnvidia-gl.*libegl-mesa0/),
      {
        env: { __EGL_VENDOR_LIBRARY_FILENAMES: '/nowhere.json' },
      },
    ));
});

describe('a GLX context that is not ours', () => {
  const hasXvfb = !spawnSync('Xvfb', ['-help']).error;

  itIf(hasXvfb, 'Xvfb, from the xvfb package')(
    'draws a triangle that CUDA wrote, unless EGL came first',
    async () => {
      const server = spawn(
        'Xvfb',
        ['-displayfd', '3', '-nolisten', 'tcp', '-screen', '0', '64x64x24'],
        { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] },
      );
      try {
        const [display] = await once(server.stdio[3], 'data');
        const env = { DISPLAY: `:${parseInt(display)}` };
        if (!cuda.isEmulated()) env.__GLX_VENDOR_LIBRARY_NAME = 'nvidia';
        await inChild(
          ({ cuda, assert }) => {
            const { Renderer, registerBuffer, withMapped } = require('cudajs/gl');
            const { GL, createGlxContext, loadGl, sketch } = require('./test/support/gl');
            const glx = createGlxContext();
            const gl = loadGl('libGL.so.1');
            const name = gl.createBuffer(new Float32Array(6));
            const resource = registerBuffer(name);
            const triangle = new cuda.Float32Buffer([-1, -1, 1.1, -1, -1, 1.1]);
            withMapped([resource], ([memory]) => new cuda.Float32Buffer(memory).set(triangle));

            assert.throws(
              () => new Renderer({ width: 1, height: 1 }),
              /not with both, and GLX came first/,
            );
            assert.ok(glx.isCurrent());

            gl.createCanvas(4, 4);
            gl.glClear(GL.COLOR_BUFFER_BIT);
            gl.glColor3f(0, 1, 0);
            gl.glBindBuffer(GL.ARRAY_BUFFER, name);
            gl.glEnableClientState(GL.VERTEX_ARRAY);
            gl.glVertexPointer(2, GL.FLOAT, 0, 0);
            gl.glDrawArrays(GL.TRIANGLES, 0, 3);
            assert.deepEqual(sketch(gl.readCanvas(4, 4), 4), ['GGGG', 'GGG.', 'GG..', 'G...']);

            glx.release();
            assert.throws(
              () => withMapped([resource], () => {}),
              /context in which the resource was registered is not current/,
            );
            resource.dispose();
            glx.makeCurrent();
            withMapped([registerBuffer(name)], ([memory]) =>
              assert.equal(new cuda.Float32Buffer(memory)[0], -1),
            );
          },
          { env },
        );
        await inChild(
          ({ assert }) => {
            const { Renderer, registerBuffer } = require('cudajs/gl');
            const { createGlxContext, sketch } = require('./test/support/gl');
            const glx = createGlxContext();
            // A Renderer has an EGL context of its own, and must put this one back.
            assert.deepEqual(
              sketch(new Renderer({ width: 1, height: 1 }).clear([0, 0, 1]).readPixels(), 1),
              ['B'],
            );
            assert.ok(glx.isCurrent());
            assert.throws(() => registerBuffer(1), /not with both, and EGL came first/);
          },
          { env },
        );
      } finally {
        server.kill();
      }
    },
  );
});
