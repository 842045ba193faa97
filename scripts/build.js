'use strict';

// Builds the addon and the emulator, unless they were built from these same sources.

const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '..');
const STAMP = path.join(ROOT, 'build/sources.sha256');
const PRODUCTS = ['cudajs.node', 'libcudajs-emulator.so'];
const TOOLS = { make: 'make', python3: 'python3', [process.env.CXX ?? 'g++']: 'g++' };

/** Contents rather than times, which copying a checkout does not keep. */
function hashSources() {
  const hash = createHash('sha256');
  const files = ['scripts/api', 'src'].flatMap((folder) =>
    fs
      .readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => path.extname(name))
      .map((name) => `${folder}/${name}`),
  );
  const others = ['binding.gyp', 'lib/raw/c-type.js', 'bench/baseline.c'];
  for (const file of [...others, ...files.sort()]) {
    if (!fs.existsSync(path.join(ROOT, file))) continue;
    hash.update(file).update(fs.readFileSync(path.join(ROOT, file)));
  }
  return hash.digest('hex');
}

function isBuilt() {
  const files = [STAMP, ...PRODUCTS.map((name) => path.join(ROOT, 'build/Release', name))];
  return files.every(fs.existsSync) && fs.readFileSync(STAMP, 'utf8') === hashSources();
}

function missingPackages() {
  return Object.entries(TOOLS)
    .filter(([command]) => spawnSync(`${command} --version`, { shell: true }).status !== 0)
    .map(([, name]) => name);
}

/** Throws an error that holds the compiler's output. */
function build() {
  const args = ['configure', 'build', '--jobs=max', '--loglevel=warn'];
  // Most Node installs carry their own headers, which saves downloading them.
  const prefix = path.join(process.execPath, '../..');
  if (fs.existsSync(path.join(prefix, 'include/node/node_api.h'))) args.push(`--nodedir=${prefix}`);

  // npm puts its own node-gyp on the PATH of every script.
  const result = spawnSync('node-gyp', args, { cwd: ROOT, encoding: 'utf8' });
  if (result.error) throw new Error('node-gyp was not found. Run this as `npm run build`.');
  if (result.status !== 0) {
    const missing = missingPackages().join(' ');
    const advice = missing ? `Install what is missing: apt install ${missing}` : '';
    throw new Error(`${result.stderr}\ncudajs did not build. ${advice}`);
  }
  fs.writeFileSync(STAMP, hashSources());
}

if (require.main === module && process.platform === 'linux' && !isBuilt()) {
  try {
    build();
  } catch (error) {
    console.error(/** @type {Error} */ (error).message);
    process.exitCode = 1;
  }
}

module.exports = { ROOT, build, isBuilt };
