'use strict';

// The second process: opens the shared points, draws each frame, saves the last as a PNG, and writes
// to the array.

const fs = require('node:fs');
const { PNG } = require('pngjs');
const cuda = require('cudajs');
const { Renderer } = require('cudajs/gl');

/** @import { Look } from './points' */

const WIDTH = 1280;
const HEIGHT = 640;

const vertex = `#version 450 core
in vec3 position;
in vec3 color;
uniform float tilt, turn, roll, zoom, aspect, pointSize;
out vec4 vertexColor;
mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }
void main() {
  vec3 p = position;
  p.xy = rotation(turn) * p.xy;
  p.yz = rotation(-tilt) * p.yz;
  p.xy = rotation(roll) * p.xy;
  float distance = 1 - 0.25 * p.z;
  gl_Position = vec4(zoom * p.x / aspect, zoom * p.y, -0.25 * p.z, distance);
  gl_PointSize = pointSize;
  vertexColor = vec4(color, 1);
}`;

/** @param {{ points: cuda.IpcHandleJSON, ready: cuda.IpcHandleJSON, look: Look }} job */
function open({ look: { blend, pointSize, ...camera }, ...handles }) {
  const points = cuda.Float32Buffer.fromIpcHandle(handles.points);
  const ready = cuda.CUDAEvent.fromIpcHandle(handles.ready);
  const stream = new cuda.CUDAStream({ device: points.device });
  const renderer = new Renderer({ width: WIDTH, height: HEIGHT, device: points.device });

  async function draw() {
    // Drawing copies the array, device to device, into a GL buffer that is registered with CUDA.
    renderer.clear([0.012, 0.014, 0.035]).drawPoints(points, {
      layout: { position: 3, color: 3 },
      shaders: { vertex },
      uniforms: { ...camera, aspect: WIDTH / HEIGHT },
      depthTest: blend === 'none',
      blend,
      pointSize,
      stream: stream.wait(ready),
    });
    // Only then may the other process move the points again.
    await stream.finished();
    return {};
  }

  /** @param {string} picture */
  async function finish(picture) {
    const png = new PNG({ width: WIDTH, height: HEIGHT });
    png.data.set(renderer.readPixels());
    fs.writeFileSync(picture, PNG.sync.write(png, { colorType: 2 }));

    await stream.fill(points, process.pid).finished();
    points.dispose();
    ready.dispose();
    return { wrote: process.pid };
  }

  return { renderer: renderer.glRenderer, draw, finish };
}

/** @type {ReturnType<typeof open>} */
let view;

/** @param {any} request */
async function answer(request) {
  if (request.open) view = open(request.open);
  if (request.finish) return view.finish(request.finish);
  return request.open ? { renderer: view.renderer } : view.draw();
}

process.on('message', async (/** @type {any} */ request) => {
  const reply = await answer(request).then(
    (result) => ({ result }),
    (error) => ({ error: error.message }),
  );
  const isLast = request.finish || 'error' in reply;
  process.send?.(reply, () => isLast && process.disconnect());
});
