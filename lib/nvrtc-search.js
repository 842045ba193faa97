'use strict';

// Finds NVRTC and its headers by looking at files alone, so that a cached compile never opens it.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { requiredCompiler } = require('./addon');
const { noNvrtcError } = require('./error');

/**
 * @typedef {object} Compiler
 * @property {string} path
 * @property {string} builtins the library that has to be opened first, or ''
 * @property {string[]} includePaths
 * @property {string} identity changes whenever the library or its headers do
 */

const OLDEST_MAJOR = 12;
const LIBRARY = /^libnvrtc\.so\.(\d+)/;
/** One file from each of the header packages, which may be installed apart. */
const HEADER_MARKERS = ['cuda_fp16.h', 'cuda/std/version', 'crt/host_defines.h'];

/** @param {string} folder */
function list(folder) {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

/** @type {(folder: string, pattern: RegExp) => string[]} */
const entriesLike = (folder, pattern) =>
  list(folder)
    .filter((name) => pattern.test(name))
    .sort()
    .reverse()
    .map((name) => path.join(folder, name));

/** @param {string | undefined} value */
const splitPaths = (value) => (value ?? '').split(':').filter(Boolean);

function loaderCacheFolders() {
  try {
    const paths = fs.readFileSync('/etc/ld.so.cache', 'latin1').split('\0');
    return paths.filter((text) => text.includes('/libnvrtc.so.')).map((file) => path.dirname(file));
  } catch {
    return [];
  }
}

/** @param {string | undefined} root */
const toolkitFolders = (root) =>
  root
    ? [
        `${root}/lib64`,
        `${root}/lib`,
        ...entriesLike(`${root}/targets`, /linux/).map((target) => `${target}/lib`),
      ]
    : [];

function wheelFolders() {
  const { VIRTUAL_ENV, CONDA_PREFIX, PATH } = process.env;
  const onPath = splitPaths(PATH).map((folder) => path.dirname(folder));
  return [VIRTUAL_ENV, path.resolve('.venv'), CONDA_PREFIX, `${os.homedir()}/.local`, ...onPath]
    .flatMap((prefix) => (prefix ? entriesLike(`${prefix}/lib`, /^python3/) : []))
    .flatMap((python) => entriesLike(python, /^(site|dist)-packages$/))
    .flatMap((packages) => entriesLike(`${packages}/nvidia`, /^(cu\d+|cuda_nvrtc)$/))
    .map((wheel) => `${wheel}/lib`);
}

/** @returns {Record<string, () => string[]>} */
function places() {
  const { CUDAJS_NVRTC, LD_LIBRARY_PATH, CUDA_HOME, CUDA_PATH, CONDA_PREFIX } = process.env;
  if (CUDAJS_NVRTC) {
    const setting = path.resolve(CUDAJS_NVRTC);
    const isFile = path.basename(setting).startsWith('libnvrtc');
    return {
      CUDAJS_NVRTC: () =>
        isFile ? [path.dirname(setting)] : [setting, ...toolkitFolders(setting)],
    };
  }
  return {
    'the system loader': () => [...splitPaths(LD_LIBRARY_PATH), ...loaderCacheFolders()],
    CUDA_HOME: () => toolkitFolders(CUDA_HOME),
    CUDA_PATH: () => toolkitFolders(CUDA_PATH),
    'the usual toolkit folders': () =>
      ['/usr/local/cuda', '/opt/cuda', ...entriesLike('/usr/local', /^cuda-\d/)].flatMap(
        toolkitFolders,
      ),
    CONDA_PREFIX: () => toolkitFolders(CONDA_PREFIX),
    "NVIDIA's pip wheels": wheelFolders,
  };
}

/** @param {string} file */
function stampOf(file) {
  const { size, mtimeMs } = fs.statSync(file);
  return `${file} ${size} ${mtimeMs}`;
}

/**
 * @param {string} library
 * @returns {Compiler}
 */
function describe(library) {
  const folder = path.dirname(library);
  const candidates = [
    ...[
      '../include',
      '../../include',
      '../../cuda_runtime/include',
      '../../cuda_cccl/include',
      '../../cuda_nvcc/include',
    ].map((relative) => path.join(folder, relative)),
    ...entriesLike(path.join(folder, '../targets'), /linux/).map((target) => `${target}/include`),
  ].flatMap((include) => [include, `${include}/cccl`]);
  const found = HEADER_MARKERS.flatMap((marker) => {
    const include = candidates.find((candidate) => fs.existsSync(path.join(candidate, marker)));
    return include ? [{ include, stamp: stampOf(path.join(include, marker)) }] : [];
  });
  const major = LIBRARY.exec(path.basename(library))?.[1] ?? '';
  return {
    path: library,
    builtins: entriesLike(folder, RegExp(`^libnvrtc-builtins\\.so\\.${major}`))[0] ?? '',
    includePaths: [...new Set(found.map(({ include }) => include))],
    identity: [stampOf(library), ...found.map(({ stamp }) => stamp)].join('\n'),
  };
}

/**
 * @param {number} newestMajor
 * @returns {Compiler}
 */
function search(newestMajor) {
  const named = path.basename(process.env.CUDAJS_NVRTC ?? '');
  const tried = [];
  for (const [place, foldersOf] of Object.entries(places())) {
    const folders = [...new Set(foldersOf())];
    const notes = [folders.join(', ') || 'nothing there'];
    for (const library of folders.flatMap((folder) => entriesLike(folder, LIBRARY))) {
      const name = path.basename(library);
      if (!fs.existsSync(library) || (named.startsWith('libnvrtc') && !name.startsWith(named)))
        continue;
      const major = Number(LIBRARY.exec(name)?.[1]);
      if (major >= OLDEST_MAJOR && major <= newestMajor) return describe(fs.realpathSync(library));
      notes.push(`${name} is ${major < OLDEST_MAJOR ? 'too old' : 'newer than the driver'}`);
    }
    tried.push(`  ${place}: ${notes.join('; ')}\n`);
  }
  const wheels =
    newestMajor === OLDEST_MAJOR
      ? 'cuda-toolkit[nvrtc,cudart,cccl,nvcc]==12.*'
      : 'cuda-toolkit[nvrtc,cudart,cccl,crt]';
  throw noNvrtcError(
    `NVRTC, which compiles kernels, was not found. Tried:\n${tried.join('')}` +
      `Install the CUDA toolkit, or run pip install '${wheels}', or conda install -c conda-forge ` +
      'cuda-nvrtc cuda-cudart-dev. CUDAJS_NVRTC can name the library or its folder.',
  );
}

/** @type {Map<string, Compiler>} */
const found = new Map();

/** @param {number} newestMajor a driver cannot run code from a later major version of CUDA */
function findCompiler(newestMajor) {
  const required = requiredCompiler();
  const key = `${required} ${process.env.CUDAJS_NVRTC} ${newestMajor}`;
  const compiler =
    found.get(key) ??
    (required
      ? { path: required, builtins: '', includePaths: [], identity: stampOf(required) }
      : search(newestMajor));
  found.set(key, compiler);
  return compiler;
}

exports.findCompiler = findCompiler;
