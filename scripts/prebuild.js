'use strict';

// Makes prebuilds/ for npm pack, with a compiler whose output runs on old systems.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { ROOT, nodeHeaders } = require('./build');

const OLDEST_GLIBC = 28;
const CACHE = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
const TOOLCHAIN = process.env.CUDAJS_TOOLCHAIN || path.join(CACHE, 'cudajs-toolchain');
const CC = `${TOOLCHAIN}/bin/${os.machine()}-conda-linux-gnu-gcc`;

function installToolchain() {
  const platform = process.arch === 'x64' ? 'linux-64' : `linux-${os.machine()}`;
  const args = [
    'create',
    '-y',
    '-q',
    '-p',
    TOOLCHAIN,
    '-c',
    'conda-forge',
    `gcc_${platform}`,
    `sysroot_${platform}=2.${OLDEST_GLIBC}`,
  ];
  try {
    execFileSync('micromamba', args, { stdio: ['ignore', 2, 2] });
  } catch (cause) {
    throw new Error(`Packing needs conda-forge's compiler: micromamba ${args.join(' ')}`, {
      cause,
    });
  }
}

/** @param {string} file */
function checkPortable(file) {
  const versions = fs.readFileSync(file, 'latin1').match(/(?<=GLIBC_2\.)\d+/g) ?? [];
  const newest = Math.max(...versions.map(Number));
  if (newest > OLDEST_GLIBC) throw new Error(`${file} needs glibc 2.${newest}.`);
}

/** @param {string} folder prebuildify starts by deleting build/, so it works on a copy */
async function prebuildIn(folder) {
  for (const name of ['binding.gyp', 'package.json', 'lib', 'scripts', 'src']) {
    fs.cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
  }
  // Linking as C keeps libstdc++ out of what it needs.
  Object.assign(
    process.env,
    { CC, LINK: CC, JOBS: 'max' },
    nodeHeaders() && { npm_config_nodedir: nodeHeaders() },
  );
  const options = {
    cwd: folder,
    napi: true,
    strip: true,
    quiet: true,
    tagLibc: true,
    targets: [process.versions.node],
  };
  await promisify(require('prebuildify'))(options);

  const built = path.join(folder, 'prebuilds', `linux-${process.arch}`);
  for (const name of fs.readdirSync(built)) checkPortable(path.join(built, name));
  fs.cpSync(path.join(folder, 'prebuilds'), path.join(ROOT, 'prebuilds'), { recursive: true });
  fs.cpSync(path.join(folder, 'build/api'), path.join(ROOT, 'build/api'), { recursive: true });
}

if (!fs.existsSync(CC)) installToolchain();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-prebuild-'));
prebuildIn(folder).finally(() => fs.rmSync(folder, { recursive: true }));
