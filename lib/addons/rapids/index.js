'use strict';

// The names of @rapidsai/cuda. docs/migrating-from-rapids.md lists the differences.

const cuda = require('../..');
const { addon } = require('../../internal');
const { adapt } = require('./arrays');
const { driver, runtime } = require('./calls');
const { Device, devices } = require('./device');
const graphics = require('./graphics');
const { math, predicates } = require('./helpers');
const { DeviceMemory, IpcHandle, IpcMemory } = require('./memory');

const { ChannelFormatKind, MappedGLMemory, bgraToYCrCb420, rgbaMirror } = graphics;
const { DeviceFlags, ManagedMemory, PinnedMemory } = cuda;

const CUDA = Object.freeze({
  get VERSION() {
    return cuda.driver.CUDA_VERSION;
  },
  get IPC_HANDLE_SIZE() {
    return cuda.driver.CU_IPC_HANDLE_SIZE;
  },
  getDriverVersion: () => addon().driverVersion(),
  Math: math,
  ChannelFormatKind,
  Device,
  DeviceFlags,
  DeviceMemory,
  IpcHandle,
  IpcMemory,
  ManagedMemory,
  MappedGLMemory,
  PinnedMemory,
  bgraToYCrCb420,
  driver,
  rgbaMirror,
  runtime,
});

exports.CUDA = CUDA;
exports.addon = CUDA;
exports.driver = driver;
exports.runtime = runtime;
exports.devices = devices;
exports.Device = Device;
exports.DeviceFlags = DeviceFlags;
exports.DeviceMemory = DeviceMemory;
exports.PinnedMemory = PinnedMemory;
exports.ManagedMemory = ManagedMemory;
exports.IpcMemory = IpcMemory;
exports.IpcHandle = IpcHandle;
exports.MappedGLMemory = MappedGLMemory;
exports.Memory = cuda.CUDABuffer;
exports.MemoryView = cuda.CUDAArray;
exports.clampRange = cuda.clampRange;
exports.setDefaultAllocator = cuda.setDefaultAllocator;
exports.Int8Buffer = adapt(cuda.Int8Buffer);
exports.Int16Buffer = adapt(cuda.Int16Buffer);
exports.Int32Buffer = adapt(cuda.Int32Buffer);
exports.Int64Buffer = adapt(cuda.Int64Buffer);
exports.Uint8Buffer = adapt(cuda.Uint8Buffer);
exports.Uint8ClampedBuffer = adapt(cuda.Uint8ClampedBuffer);
exports.Uint16Buffer = adapt(cuda.Uint16Buffer);
exports.Uint32Buffer = adapt(cuda.Uint32Buffer);
exports.Uint64Buffer = adapt(cuda.Uint64Buffer);
exports.Float32Buffer = adapt(cuda.Float32Buffer);
exports.Float64Buffer = adapt(cuda.Float64Buffer);
exports.isArrayBufferLike = predicates.isArrayBufferLike;
exports.isArrayBufferView = predicates.isArrayBufferView;
exports.isArrayLike = predicates.isArrayLike;
exports.isAsyncIterable = predicates.isAsyncIterable;
exports.isBigInt = predicates.isBigInt;
exports.isBoolean = predicates.isBoolean;
exports.isFunction = predicates.isFunction;
exports.isIterable = predicates.isIterable;
exports.isIteratorResult = predicates.isIteratorResult;
exports.isMemoryLike = predicates.isMemoryLike;
exports.isNumber = predicates.isNumber;
exports.isObject = predicates.isObject;
exports.isPromise = predicates.isPromise;
