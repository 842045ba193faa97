'use strict';

// GL interop and the two image helpers. The old package names a GL resource by a number.

const {
  CUDADevice,
  MappedGLMemory: MappedMemory,
  Uint8Buffer,
  devices,
  driver,
  scope,
} = require('../..');
const { check, unscoped } = require('../../internal');
const gl = require('../gl');
const { checkBytes } = require('./bytes');
const { streamOf } = require('./streams');

const { checkInteger, rangeError, typeError } = check;

const GraphicsRegisterFlags = Object.freeze({ NONE: 0, READ_ONLY: 1, WRITE_DISCARD: 2 });
const ChannelFormatKind = Object.freeze({ SIGNED: 0, UNSIGNED: 1, FLOAT: 2, NONE: 3 });
const ACCESS_BY_FLAGS = ['read-write', 'read-only', 'write-discard'];
const FLIPS_BY_AXIS = /** @type {const} */ (['vertical', 'horizontal', 'both']);

/**
 * By handle, from registering to unregistering.
 * @type {Map<unknown, { resource: any, view?: any }>}
 */
const entries = new Map();

/** @param {unknown} handle */
function entryOf(handle) {
  const entry = entries.get(handle);
  if (!entry) throw rangeError('resource', 'one that is registered', handle);
  return entry;
}

/**
 * @param {unknown} handle
 * @param {Function} Class
 * @param {string} kind
 * @returns {any}
 */
function mappedView(handle, Class, kind) {
  const { view } = entryOf(handle);
  if (view && !view.disposed && view instanceof Class) return view;
  throw rangeError('resource', `${kind} that is mapped`, handle);
}

/**
 * @param {unknown} flags
 * @param {(options: object) => any} registerWith
 */
function register(flags, registerWith) {
  const access = ACCESS_BY_FLAGS[checkInteger('flags', flags ?? 0, 0, ACCESS_BY_FLAGS.length - 1)];
  const resource = unscoped(() => registerWith({ access }));
  entries.set(resource.handle, { resource });
  return resource.handle;
}

/** @param {unknown} handles */
function entriesOf(handles) {
  if (!Array.isArray(handles)) throw typeError('resources', 'an array', handles);
  return handles.map(entryOf);
}

/** @param {unknown} handle */
function describeImage(handle) {
  const image = mappedView(handle, gl.MappedGLImage, 'an image');
  const { width, height, depth, byteLength, channels, bytesPerPixel } = image;
  const { ary, Format } = devices[entryOf(handle).resource.device].callInContext(() => {
    const array = driver.cuGraphicsSubResourceGetMappedArray(handle, 0, 0);
    return { ary: array, ...driver.cuArray3DGetDescriptor(array) };
  });
  const [x, y, z, w] = [0, 1, 2, 3].map((i) => (i < channels ? (8 * bytesPerPixel) / channels : 0));
  const integerKind = Format < driver.CU_AD_FORMAT_SIGNED_INT8 ? 'UNSIGNED' : 'SIGNED';
  return {
    ary,
    width,
    height,
    depth,
    byteLength,
    bytesPerElement: bytesPerPixel,
    channelFormatX: x,
    channelFormatY: y,
    channelFormatZ: z,
    channelFormatW: w,
    channelFormatKind: ChannelFormatKind[Format < driver.CU_AD_FORMAT_HALF ? integerKind : 'FLOAT'],
  };
}

/** @param {unknown} handle */
const mappedMemory = (handle) => mappedView(handle, MappedMemory, 'a buffer');

/** @param {unknown} handle */
function MappedGLMemory(handle) {
  return mappedMemory(handle);
}
MappedGLMemory.prototype = MappedMemory.prototype;

/** @type {Record<string, (...args: any[]) => unknown>} */
const graphicsCalls = {
  cudaGLGetDevices(list) {
    const { pCudaDeviceCount, pCudaDevices } = CUDADevice.current.callInContext(() =>
      driver.cuGLGetDevices(devices.length, list || driver.CU_GL_DEVICE_LIST_ALL),
    );
    return pCudaDevices.slice(0, pCudaDeviceCount);
  },
  cudaGraphicsGLRegisterBuffer: (name, flags) =>
    register(flags, (options) => gl.registerBuffer(name, options)),
  cudaGraphicsGLRegisterImage: (name, target, flags) =>
    register(flags, (options) => gl.registerImage(name, target, options)),
  cudaGraphicsMapResources(handles, stream) {
    const batch = entriesOf(handles);
    const views = gl.mapResources(
      batch.map(({ resource }) => resource),
      { stream: streamOf(stream) },
    );
    batch.forEach((entry, i) => (entry.view = views[i]));
  },
  cudaGraphicsUnmapResources(handles, stream) {
    gl.unmapResources(
      entriesOf(handles).map(({ resource }) => resource),
      { stream: streamOf(stream) },
    );
  },
  cudaGraphicsResourceGetMappedPointer: mappedMemory,
  cudaGraphicsResourceGetMappedArray: describeImage,
  cudaGraphicsUnregisterResource(handle) {
    entryOf(handle).resource.dispose();
    entries.delete(handle);
  },
};

/** @type {(width: unknown, height: unknown) => { width: number, height: number }} */
const checkSize = (width, height) => ({
  width: checkInteger('width', width, 1),
  height: checkInteger('height', height, 1),
});

/** @type {(width: unknown, height: unknown, axis: unknown, source: unknown, target?: unknown) => void} */
function rgbaMirror(width, height, axis, source, target = source) {
  const size = checkSize(width, height);
  const flip = FLIPS_BY_AXIS[checkInteger('axis', axis, 0, FLIPS_BY_AXIS.length - 1)];
  const bytes = 4 * size.width * size.height;
  gl.mirror(checkBytes('source', source, bytes), {
    ...size,
    flip,
    out: checkBytes('target', target, bytes),
  });
}

/** @type {(target: unknown, source: unknown, width: unknown, height: unknown) => void} */
function bgraToYCrCb420(target, source, width, height) {
  const size = checkSize(width, height);
  const luma = size.width * size.height;
  const chroma = Math.ceil(size.width / 2) * Math.ceil(size.height / 2);
  const out = checkBytes('target', target, luma + 2 * chroma);
  gl.convertColor(checkBytes('source', source, 4 * luma), {
    ...size,
    from: 'bgra',
    to: 'i420',
    out,
  });
  // I420 has Cb first.
  scope(() => {
    const blue = new Uint8Buffer(out.subarray(luma, luma + chroma), { device: out.device });
    out.copyWithin(luma, luma + chroma).set(blue, luma + chroma);
  });
}

exports.ChannelFormatKind = ChannelFormatKind;
exports.GraphicsRegisterFlags = GraphicsRegisterFlags;
exports.MappedGLMemory = MappedGLMemory;
exports.bgraToYCrCb420 = bgraToYCrCb420;
exports.graphicsCalls = graphicsCalls;
exports.rgbaMirror = rgbaMirror;
