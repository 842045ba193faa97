'use strict';

// Simulates waves, draws them, and writes a video that ffmpeg reads. Only the finished frames leave
// the GPU: node examples/video [OUT.y4m] [FRAMES] [WIDTH] [HEIGHT]

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Float32Buffer, Uint8Buffer, compile } = require('cudajs');
const { Renderer, convertColor } = require('cudajs/gl');

const STEPS_PER_FRAME = 4;
const WATER = `#version 330
  in vec2 uv;
  uniform sampler2D image;
  out vec4 color;
  void main() {
    color = vec4(vec3(0.05, 0.25, 0.45) + 3.0 * texture(image, uv).r, 1.0);
  }`;

const [out = 'waves.y4m', ...numbers] = process.argv.slice(2);
const [frames = 240, width = 640, height = 360] = numbers.map(Number);

/** @param {Float32Array} surface */
const volumeOf = (surface) => surface.reduce((a, b) => a + b);

async function main() {
  const drop = Float32Array.from({ length: width * height }, (_, i) =>
    Math.exp(-(((i % width) - width / 3) ** 2 + (Math.floor(i / width) - height / 2) ** 2) / 50),
  );
  let [now, before] = [new Float32Buffer(drop), new Float32Buffer(drop)];
  const step = compile(fs.readFileSync(`${__dirname}/waves.cu`, 'utf8')).kernel('step');
  const renderer = new Renderer({ width, height });
  const rgba = new Uint8Buffer(4 * width * height);

  const file = await fs.promises.open(out, 'w');
  await file.write(`YUV4MPEG2 W${width} H${height} F30:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n`);
  const middleLumas = new Set();
  for (let frame = 0; frame < frames; frame++) {
    for (let i = 0; i < STEPS_PER_FRAME; i++) {
      step.launch({ threads: [width, height] }, now, before, width, height);
      [now, before] = [before, now];
    }
    renderer.drawImage(now, { shaders: { fragment: WATER } }).readFrame({ out: rgba });
    const planes = convertColor(rgba, { width, height, from: 'rgba', to: 'i420' });
    const bytes = await planes.toArrayAsync();
    planes.dispose();
    await file.writev([Buffer.from('FRAME\n'), bytes]);
    middleLumas.add(bytes[Math.floor(height / 2) * width + Math.floor(width / 3)]);
  }
  await file.close();

  assert.ok(
    Math.abs(volumeOf(now.toArray()) / volumeOf(drop) - 1) < 0.01,
    'The water is conserved',
  );
  assert.ok(frames < 3 || middleLumas.size > 1, 'The picture moves');
  console.log(`Wrote ${frames} frames. To encode them: ffmpeg -i ${out} waves.mp4`);
}

main();
