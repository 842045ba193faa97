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

  it('draws nothing for an index outside the vertices, whatever was drawn before', () => {
    const earlier = new Float32Buffer([...at(0, 0), ...at(1, 0), ...at(2, 0)]);
    const one = new Float32Buffer(at(3, 3));
    for (const Indices of [Uint16Buffer, Uint32Buffer]) {
      renderer.drawPoints(earlier, FLAT).clear();
      renderer.drawPoints(one, { ...FLAT, pointSize: 2, indices: new Indices([1, 2, -1, 60_000]) });
      assertFrame('....', '....', '....', '....');
      renderer.drawPoints(one, { ...FLAT, indices: new Indices([1, 2, 0]) });
      assertFrame('....', '....', '....', '...W');
    }
  });

  it('leaves out the whole of a line or triangle that has such an index, and no other', () => {
    const [top, bottom] = [at(0, 0)[1], at(0, 3)[1]];
    const ends = new Float32Buffer([-2, top, 2, top, -2, bottom, 2, bottom]);
    renderer.drawLines(ends, { ...FLAT, indices: new Uint16Buffer([4, 0, 2, 3, 1, 9]) });
    assertFrame('....', '....', '....', 'WWWW');
    const corners = new Float32Buffer([-1, -1, 0, -1, -1, 1, 0, 1, 1, 1]);
    const indices = new Uint32Buffer([5, 1, 4, 0, 1, 2, 3, 5, 4, 2, 1, 3, 1, 4, 5]);
    renderer.clear().drawTriangles(corners, { ...FLAT, indices });
    assertFrame('WW..', 'WW..', 'WW..', 'WW..');
  });

  it('draws the last vertex that 16 bits can name, and the last of millions of indices', () => {
    const points = new Float32Buffer(2 * 2 ** 16).fill(9);
    points.set([...at(1, 1), ...at(2, 2)], points.length - 4);
    renderer.drawPoints(points, { ...FLAT, indices: new Uint16Buffer([2 ** 16 - 1]) });
    const indices = new Uint32Buffer(3 * 2 ** 20 + 5).fill(2 ** 16);
    indices[indices.length - 1] = 2 ** 16 - 2;
    renderer.drawPoints(points, { ...FLAT, indices });
    assertFrame('....', '.W..', '..W.', '....');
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

  const fragmentOf = (declarations, color) => ({
    fragment: `#version 450 core
      ${declarations}; out vec4 pixel; void main() { pixel = vec4(${color}); }`,
  });

  it('refuses a uniform that GL would alter', () => {
    const draw = (declaration, use, value) =>
      renderer.drawImage(new Uint8Buffer(16), {
        shaders: fragmentOf(`uniform ${declaration}`, use),
        uniforms: { u: value },
      });
    for (const [declaration, use, value, message] of [
      ['int u', 'u', 1.5, /uniforms.u must be an integer from .* but got 1.5/],
      ['int u', 'u', 2 ** 31, /uniforms.u must be an integer/],
      ['int u[2]', 'u[0] + u[1]', [1, 0.5], /uniforms.u\[1\] must be an integer/],
      ['bool u', 'u', 0.5, /uniforms.u must be an integer/],
      ['bool u', 'u', 2 ** 32, /uniforms.u must be an integer/],
      ['vec2 u', 'u, u', [0, 1e39], /uniforms.u\[1\] must be within the range of a 32-bit/],
    ])
      assert.throws(() => draw(declaration, use, value), { name: 'RangeError', message });
    assertFrame('....', '....', '....', '....');
    draw('int u', 'u == -2147483647 - 1', -(2 ** 31));
    assertFrame('WWWW', 'WWWW', 'WWWW', 'WWWW');
    draw('bool u', 'u, 0, 0, 1', true);
    assertFrame('RRRR', 'RRRR', 'RRRR', 'RRRR');
  });

  it('gives its image to one sampler, and refuses the others', () => {
    const white = new Uint8Buffer(16).fill(255);
    const read = (name) => `texture(${name}, vec2(0.5))`;
    const one = fragmentOf('layout(binding = 3) uniform sampler2D own', read('own'));
    const two = fragmentOf('uniform sampler2D image, mask', `${read('image')} * ${read('mask')}`);
    const list = fragmentOf('uniform sampler2D s[2]', `${read('s[0]')} * ${read('s[1]')}`);
    for (const options of [
      { shaders: two, uniforms: { mask: new Uint8Buffer(16) } },
      { shaders: two, uniforms: { mask: 1 } },
      { shaders: two },
      { shaders: list },
      { uniforms: { image: new Uint8Buffer(16) } },
    ])
      assert.throws(() => renderer.drawImage(white, options), /cannot have an image of its own/);
    assert.throws(() => renderer.drawPoints(new Float32Buffer(3), { shaders: one }), /no image/);
    assertFrame('....', '....', '....', '....');
    for (const options of [{ shaders: one }, { shaders: two, uniforms: { mask: 0 } }]) {
      renderer.clear().drawImage(white, options);
      assertFrame('WWWW', 'WWWW', 'WWWW', 'WWWW');
    }
  });

  it('refuses a vertex input that an array of floats cannot fill', () => {
    for (const [input, use] of [
      ['int a', 'a'],
      ['mat4 a', 'a[0] + a[3]'],
      ['float a[2]', 'a[0] + a[1]'],
    ]) {
      const vertex = `#version 450 core
        in ${input}; out vec4 vertexColor; void main() { gl_Position = vertexColor = vec4(${use}); }`;
      assert.throws(
        () => renderer.drawPoints(new Float32Buffer(1), { layout: { a: 1 }, shaders: { vertex } }),
        /input a\S* must be a float, vec2, vec3 or vec4/,
      );
    }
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
