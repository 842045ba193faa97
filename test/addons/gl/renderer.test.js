'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { Renderer } = require('cudajs/gl');
const { DISPOSED, assertSameBytes, inChild, inWorker, noise, stall } = require('../../support');
const { sketch } = require('../../support/gl');

const { CUDAStream, Float16Buffer, Float32Buffer, Uint16Buffer, Uint32Buffer, Uint8Buffer } = cuda;

/** The centre of a pixel of the 4 × 4 frame, counted from the top left. */
const at = (x, y) => [(x + 0.5) / 2 - 1, 1 - (y + 0.5) / 2];
const FLAT = { layout: { position: 2 } };

describe('Renderer', () => {
  let renderer;
  before(() => (renderer = new Renderer({ width: 4, height: 4 })));
  beforeEach(() => renderer.clear());
  after(() => renderer?.dispose());

  const assertFrame = (...rows) => assert.deepEqual(sketch(renderer.readPixels(), 4), rows);

  it('clears', () => {
    assert.deepEqual(
      [...renderer.clear([1, 0.2, 0, 0.4]).readPixels().subarray(0, 4)],
      [255, 51, 0, 102],
    );
  });

  it('draws points, coloured in each of the three ways', () => {
    renderer.drawPoints(new Float32Buffer([...at(0, 0), 0]));
    renderer.drawPoints(new Float32Buffer([...at(3, 0), 1, 0, 0, ...at(1, 2), 0, 1, 0]), {
      layout: { position: 2, color: 3 },
    });
    renderer.drawPoints(new Float16Buffer(at(3, 3)), {
      ...FLAT,
      attributes: { color: new Uint8Buffer([0, 0, 255, 255]) },
    });
    renderer.drawPoints(new Float32Buffer(at(0, 3)), { ...FLAT, color: [1, 1, 0] });
    assertFrame('W..R', '....', '.G..', 'Y..B');
  });

  it('transforms and sizes points', () => {
    const transform = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.5, 0.5, 0, 1];
    renderer.drawPoints(new Float32Buffer(3), { transform, pointSize: 2 });
    assertFrame('..WW', '..WW', '....', '....');
  });

  it('draws lines', () => {
    renderer.drawLines(new Float32Buffer([-2, at(0, 1)[1], 2, at(0, 1)[1]]), {
      ...FLAT,
      color: [1, 0, 0],
    });
    assertFrame('....', 'RRRR', '....', '....');
  });

  it('draws indexed triangles, nearest first with depthTest', () => {
    const quad = (right, z) => new Float32Buffer([-1, -1, z, right, -1, z, -1, 1, z, right, 1, z]);
    renderer.drawTriangles(quad(0, -0.5), {
      indices: new Uint16Buffer([0, 1, 2, 2, 1, 3]),
      color: [0, 1, 0],
      depthTest: true,
    });
    renderer.drawTriangles(quad(0.5, 0.5), {
      indices: new Uint32Buffer([0, 1, 2, 2, 1, 3]),
      color: [1, 0, 0],
      depthTest: true,
    });
    assertFrame('GGR.', 'GGR.', 'GGR.', 'GGR.');
  });

  it('survives indices outside the vertices', () => {
    renderer.drawTriangles(new Float32Buffer(9), { indices: new Uint32Buffer([0, 1e6, 4e9]) });
    renderer.clear().drawPoints(new Float32Buffer(at(1, 1)), FLAT);
    assertFrame('....', '.W..', '....', '....');
  });

  it('adds up points too faint for a byte, and blends by alpha', () => {
    const points = new Float32Buffer(Array(2000).fill(at(0, 0)).flat());
    renderer.drawPoints(points, { ...FLAT, color: [0.0001, 0, 0], blend: 'add' });
    renderer.drawPoints(points.subarray(0, 2), {
      ...FLAT,
      color: [0.2, 1, 0, 0.4],
      blend: 'alpha',
    });
    assert.deepEqual([...renderer.readPixels().subarray(0, 4)], [51, 102, 0, 255]);
  });

  it('gives an image back exactly, on the host and on the device', () => {
    const pixels = noise(64);
    renderer.drawImage(new Uint8Buffer(pixels));
    assertSameBytes(renderer.readPixels(), pixels);
    assertSameBytes(renderer.readFrame().toArray(), pixels);
    const out = new Uint8Buffer(64);
    assert.equal(renderer.readFrame({ out, stream: new CUDAStream() }), out);
    assertSameBytes(out.toArray(), pixels);
  });

  it('places RGB and grey images', () => {
    renderer.drawImage(new Uint8Buffer([255, 0, 0, 0, 255, 0]), {
      width: 1,
      height: 2,
      rectangle: [0, 0, 2, 2],
    });
    renderer.drawImage(new Float32Buffer([0, 1]), { width: 2, height: 1, rectangle: [2, 3, 2, 1] });
    assertFrame('RR..', 'GG..', '....', '...W');
  });

  it('runs the user’s GLSL', () => {
    const shaders = {
      vertex: `#version 330 core
        in vec2 place; uniform vec2 shift; uniform int scale;
        void main() { gl_Position = vec4(place * scale + shift, 0, 1); gl_PointSize = 1; }`,
      fragment: `#version 330 core
        uniform vec3 tints[2]; out vec4 pixel;
        void main() { pixel = vec4(tints[0] + tints[1], 1); }`,
    };
    const uniforms = { shift: at(2, 1), scale: 2, tints: [1, 0, 0, 0, 1, 0] };
    const options = { layout: { place: 2 }, shaders };
    const point = new Float32Buffer([0.25, 0]);
    renderer.drawPoints(point, { ...options, uniforms });
    assertFrame('....', '...Y', '....', '....');

    assert.throws(() => renderer.drawPoints(point, options), /uniforms\.\w+ must be/);
    assert.throws(
      () => renderer.drawPoints(point, { ...options, uniforms: { ...uniforms, typo: 1 } }),
      /no uniform named 'typo'/,
    );
    assert.throws(
      () => renderer.drawPoints(point, { ...FLAT, shaders, uniforms }),
      /reads 'place'/,
    );
    assert.throws(
      () =>
        renderer.drawPoints(point, {
          ...FLAT,
          shaders: { fragment: '#version 330\nvoid main() { nonsense; }' },
        }),
      {
        code: 'ERR_CUDAJS_GL',
        message: /fragment shader did not compile[^]*nonsense/,
      },
    );
  });

  it('draws what queued work has yet to write', () => {
    for (const options of [FLAT, { ...FLAT, stream: new CUDAStream() }]) {
      const points = new Float32Buffer([9, 9]);
      stall(new CUDAStream(), 50).copy(points, new Float32Buffer(at(2, 2)));
      renderer.clear().drawPoints(points, options);
      assertFrame('....', '....', '..W.', '....');
    }
  });

  it('refuses bad input, and draws nothing', () => {
    const six = new Float32Buffer(6);
    assert.throws(() => renderer.drawPoints(new Float32Array(3)), /vertices must be a CUDAArray/);
    assert.throws(
      () => renderer.drawPoints(new cuda.Float64Buffer(3)),
      /vertices must be an array of float32/,
    );
    assert.throws(
      () => renderer.drawPoints(six.subarray(1)),
      /multiple of the layout's 3 values, but got 5/,
    );
    assert.throws(() => renderer.drawTriangles(six), /multiple of 3/);
    assert.throws(
      () => renderer.drawPoints(six, { attributes: { color: new Float32Buffer(5) } }),
      /1 to 4 times the 2 vertices/,
    );
    assert.throws(
      () => renderer.drawPoints(six, { transform: [1] }),
      /transform must be 16 finite numbers/,
    );
    assert.throws(() => renderer.drawPoints(six, { size: 2 }), /options has no 'size'/);
    assert.throws(() => renderer.drawImage(six), /pixels.length must be 1 to 4 times 4 × 4/);
    assert.throws(() => renderer.readFrame({ out: new Uint8Buffer(3) }), /out.length must be 64/);
    assert.throws(() => new Renderer({ width: 0, height: 1 }), /width must be an integer from 1/);
    renderer.drawPoints(new Float32Buffer(0));
    assertFrame('....', '....', '....', '....');
  });

  it('outlives a scope that it drew in, and ends with its own', () => {
    cuda.scope(() =>
      renderer.drawPoints(new Float32Buffer(Array(9000).fill(at(0, 0)).flat()), FLAT),
    );
    renderer.drawPoints(new Float32Buffer(at(1, 0)), FLAT);
    assertFrame('WW..', '....', '....', '....');
    let inner;
    cuda.scope(() => void (inner = new Renderer({ width: 1, height: 1 })).readPixels());
    assert.throws(() => inner.clear(), DISPOSED);
  });

  it('works in a Worker that never disposes it', () =>
    inWorker(({ cuda, assert }) => {
      const { Renderer } = require('cudajs/gl');
      const own = new Renderer({ width: 1, height: 1 }).drawImage(new cuda.Uint8Buffer([7]));
      assert.deepEqual([...own.readPixels()], [7, 7, 7, 255]);
    }));

  it('throws after a device reset, and a new one works', () =>
    inChild(({ cuda, assert }) => {
      const { Renderer } = require('cudajs/gl');
      const draw = (target) => target.drawImage(new cuda.Uint8Buffer([7])).readPixels()[0];
      const old = new Renderer({ width: 1, height: 1 });
      draw(old);
      cuda.devices[0].reset();
      assert.throws(() => draw(old), /reset/);
      old.dispose();
      assert.equal(draw(new Renderer({ width: 1, height: 1 })), 7);
    }));
});
