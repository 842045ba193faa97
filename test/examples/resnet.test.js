'use strict';

const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { PNG } = require('pngjs');
const { ROOT, hasLibrary, hasPythonModule, itIf, noise, useFolder } = require('../support');

const hasBoth = hasLibrary('cuBLASLt') && hasLibrary('cuDNN');
const run = (name, ...args) =>
  spawnSync(process.execPath, [`${ROOT}/examples/${name}`, ...args], { encoding: 'utf8' });

describe('the example', () => {
  const file = useFolder();

  function assertRunsOn(script, ...args) {
    execFileSync('python3', [`${ROOT}/examples/resnet/${script}`, ...args, file('weights')]);
    const compared = run('resnet', file('weights'));
    assert.match(compared.stdout, /match the sample's to \d\.\de-[5-9]/, compared.stderr);
    const png = Object.assign(new PNG({ width: 30, height: 20 }), { data: noise(2400) });
    const classified = run('resnet', file('weights'), file('picture.png', PNG.sync.write(png)));
    assert.match(classified.stdout, /^(Class \d+: [\d.]+%\n){5}$/, classified.stderr);
  }

  itIf(
    hasBoth && ['torchvision', 'safetensors'].every(hasPythonModule),
    'cuBLASLt, cuDNN and torchvision',
  )('of ResNet-18 matches torchvision, and classifies a picture', () =>
    assertRunsOn('export.py', '--random'),
  );

  itIf(['numpy', 'safetensors'].every(hasPythonModule), 'NumPy and safetensors')(
    'of ResNet-18 matches NumPy at a small size, and classifies a picture',
    () => assertRunsOn('small.py'),
  );

  it('of ResNet-18 explains a file that is cut short, or holds another model', () => {
    const header = JSON.stringify({
      'sample.input': { dtype: 'F32', shape: [2], data_offsets: [0, 8] },
    });
    const bytes = Buffer.concat([
      new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer),
      Buffer.from(header),
      Buffer.alloc(8),
    ]);
    for (const [length, message] of [
      [3, /not a whole/],
      [-4, /not a whole/],
      [undefined, /no sample/],
    ]) {
      const { status, stderr } = run('resnet', file('weights', bytes.subarray(0, length)));
      assert.equal(status, 1);
      assert.match(stderr, message);
    }
  });
});
