'use strict';

const rapids = require('cudajs/rapids');
const { ANYTHING, choice } = require('../kinds');
const { RENDERBUFFER, names, registered } = require('../own-gl');
const { VALUES, kept } = require('../values');

const { runtime } = rapids;
const live = (register) =>
  registered(register, (handle) => {
    try {
      runtime.cudaGraphicsUnregisterResource(handle);
    } catch (error) {
      // The call under test has unregistered it.
      if (!(error instanceof RangeError)) throw error;
    }
  });
const buffer = live((name) => runtime.cudaGraphicsGLRegisterBuffer(name.buffer, 0));
const image = live((name) => runtime.cudaGraphicsGLRegisterImage(name.image, RENDERBUFFER, 0));
const mapped = (get) => () => {
  const handle = get();
  runtime.cudaGraphicsMapResources([handle]);
  return handle;
};

const BYTES = 'array tensor memory hostArray hostBuffer detached handle';
const kinds = {
  buffer: [() => new ArrayBuffer(16), `${ANYTHING} converts`],
  copied: [() => [], `${BYTES} empty list converts`],
  memory: [VALUES.memory[0], 'array tensor memory hostBuffer'],
  bytes: [VALUES.array[1], BYTES],
  // Whatever the driver does not know is reported as ordinary host memory.
  pointer: [VALUES.memory[0], `${BYTES} zero small huge bigint null`],
  handle: [VALUES.handle[0], 'handle'],
  flags: [0, 'zero !small'],
  choice: [1, 'zero small'],
  // The driver judges these, as the old package had it do.
  attribute: [2, 'zero small negative boolean bigint'],
  list: [1, 'zero small negative wild boolean bigint'],
  frame: [kept(() => new rapids.Uint8Buffer(16)), BYTES],
  stream: [0, 'undefined null zero wild stream !small !huge'],
  ownStream: [() => runtime.create(), ''],
  bufferName: [() => names().buffer, 'small'],
  imageName: [() => names().image, 'small'],
  target: choice(RENDERBUFFER),
  resource: [buffer, ''],
  mappedBuffer: [mapped(buffer), ''],
  mappedImage: [mapped(image), ''],
};

const RANGE = ['converted', 'converted'];

const recipes = {
  'is*': ['anything'],
  'CUDA.Math.*': RANGE,
  'CUDA.getDriverVersion *#getProperties *#getIpcHandle *#toString': [],
  'CUDA.runtime.create CUDA.runtime.cudaMemGetInfo': [],
  Device: ['device?', 'flags?'],
  'Device#callInContext': ['function'],
  DeviceMemory: ['byteLength', { device: 'device?' }],
  IpcMemory: ['handle'],
  IpcHandle: ['memory', 'converted'],
  '*Buffer': ['buffer', ...RANGE],
  '*Buffer#set': ['source', 'converted'],
  '*Buffer#copyFrom *Buffer#copyInto': ['copied', 'converted', ...RANGE],
  '*#slice': RANGE,
  '*.[Symbol.hasInstance]': ['anything'],
  'CUDA.rgbaMirror': ['positive', 'positive', 'choice', 'bytes', 'bytes?'],
  'CUDA.bgraToYCrCb420': ['frame', 'bytes', 'positive', 'positive'],
  'CUDA.driver.cuPointerGetAttribute': ['pointer', 'attribute'],
  'CUDA.runtime.cudaPointerGetAttributes': ['pointer'],
  'CUDA.runtime.cudaMemcpy': ['bytes', 'bytes', 'count', 'stream'],
  'CUDA.runtime.cudaMemset': ['bytes', 'converted', 'count', 'stream'],
  'CUDA.runtime.synchronize': ['stream'],
  'CUDA.runtime.destroy': ['ownStream'],
  'CUDA.runtime.cudaGLGetDevices': ['list?'],
  'CUDA.runtime.cudaGraphicsGLRegisterBuffer': ['bufferName', 'choice?'],
  'CUDA.runtime.cudaGraphicsGLRegisterImage': ['imageName', 'target', 'choice?'],
  'CUDA.runtime.cudaGraphicsMapResources': [['resource'], 'stream'],
  'CUDA.runtime.cudaGraphicsUnmapResources': [['mappedBuffer'], 'stream'],
  'CUDA.runtime.cudaGraphicsUnregisterResource': ['resource'],
  'CUDA.runtime.cudaGraphicsResourceGetMappedPointer MappedGLMemory': ['mappedBuffer'],
  'CUDA.runtime.cudaGraphicsResourceGetMappedArray': ['mappedImage'],
};

const instances = [
  ...Object.keys(rapids)
    .filter((name) => /\dBuffer|ClampedBuffer/.test(name))
    .map((name) => kept(() => new rapids[name](4))),
  kept(() => new rapids.DeviceMemory(16)),
  kept(() => new rapids.Int32Buffer(4).getIpcHandle()),
  () => rapids.devices[0],
];

module.exports = { instances, kinds, recipes };
