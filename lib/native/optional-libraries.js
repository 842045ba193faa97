'use strict';

// Finds NVIDIA's libraries that the classes can do without.

const { searchForLibrary } = require('../util/library-search');
const { addon, standIn } = require('./addon');

const NEWEST_CUDA = 13;

/** @param {number} cuda the driver's major version */
const librariesFor = (cuda) => ({
  cuBLASLt: {
    majors: cuda === 12 ? [12] : [13, 12],
    wheel: cuda === 12 ? 'nvidia-cublas-cu12' : 'nvidia-cublas',
    conda: 'libcublas',
  },
  cuDNN: { majors: [9], wheel: `nvidia-cudnn-cu${cuda}`, conda: 'cudnn' },
  NCCL: { majors: [2], wheel: `nvidia-nccl-cu${cuda}`, conda: 'nccl' },
});
const STEMS = { cuBLASLt: 'libcublasLt', cuDNN: 'libcudnn', NCCL: 'libnccl' };

/**
 * Gives the library's path, or says how to install it.
 * @param {keyof typeof STEMS} name
 */
function findOptionalLibrary(name) {
  const cuda = Math.min(Math.floor(addon().driverVersion() / 1000), NEWEST_CUDA);
  const { majors, wheel, conda } = librariesFor(cuda)[name];
  const variable = `CUDAJS_${name.toUpperCase()}`;
  const { library, tried } = searchForLibrary(STEMS[name], variable, (major) =>
    majors.includes(major) ? undefined : `not version ${majors.join(' or ')}`,
  );
  if (library && !standIn()) return library;
  const missing =
    `${name} was not found. Tried:\n${tried}Run pip install ${wheel}, or conda install -c ` +
    `conda-forge ${conda}. ${variable} can name the library or its folder.`;
  const message = [standIn() && `${name} runs only on a real GPU.`, !library && missing];
  throw Object.assign(new Error(message.filter(Boolean).join(' ')), {
    code: `ERR_CUDAJS_NO_${name.toUpperCase()}`,
  });
}

exports.findOptionalLibrary = findOptionalLibrary;
