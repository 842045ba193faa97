'use strict';

// The second process: opens the shared points, draws them, saves a PNG, and writes to the array.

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

/** @param {{ points: string, uploaded: string, look: Look, picture: string }} job */
async function draw({ look: { blend, pointSize, ...camera }, picture, ...handles }) {
  const points = cuda.Float32Buffer.fromIpcHandle(handles.points);
  const uploaded = cuda.CUDAEvent.fromIpcHandle(handles.uploaded);
  const stream = new cuda.CUDAStream({ device: points.device }).wait(uploaded);

  // Drawing copies the array, device to device, into a GL buffer that is registered with CUDA.
  const renderer = new Renderer({ width: WIDTH, height: HEIGHT, device: points.device });
  renderer.clear([0.012, 0.014, 0.035]).drawPoints(points, {
    layout: { position: 3, color: 3 },
    shaders: { vertex },
    uniforms: { ...camera, aspect: WIDTH / HEIGHT },
    depthTest: blend === 'none',
    blend,
    pointSize,
    stream,
  });
  const png = new PNG({ width: WIDTH, height: HEIGHT });
  png.data.set(renderer.readPixels());
  fs.writeFileSync(picture, PNG.sync.write(png, { colorType: 2 }));

  const wrote = process.pid;
  await stream.fill(points, wrote).finished();
  points.dispose();
  uploaded.dispose();
  return { renderer: renderer.glRenderer, wrote };
}

process.once('message', async (job) => {
  const reply = await draw(/** @type {any} */ (job)).catch((error) => ({ error: error.message }));
  process.send?.(reply);
});
