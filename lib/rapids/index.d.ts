import * as cuda from '../../index';

export {
  CUDAArray as MemoryView,
  CUDABuffer as Memory,
  DeviceFlags,
  DeviceMemory,
  ManagedMemory,
  PinnedMemory,
  clampRange,
  setDefaultAllocator,
} from '../../index';

/** Anything that has bytes, on the host or on a device. */
export type MemoryData =
  | cuda.CUDAArray
  | cuda.ForeignMemory
  | ArrayBufferLike
  | { buffer: ArrayBufferLike | cuda.ForeignMemory; byteOffset?: number; byteLength: number };

/** What each array has beyond the main entry's. */
interface ViewMembers<Value, HostClass> {
  /** What `toArray()` returns. */
  readonly TypedArray: HostClass;
  /** Writes as much as fits. A byte array takes a wider array's raw bytes. */
  set(source: ArrayLike<Value> | Iterable<Value> | MemoryData, offset?: number): void;
  /** Copies in as much as fits. */
  copyFrom(
    source: Value[] | MemoryData,
    sourceStart?: number,
    targetStart?: number,
    targetEnd?: number,
  ): this;
  /** Copies out as much as fits. */
  copyInto(
    target: Value[] | MemoryData,
    targetStart?: number,
    sourceStart?: number,
    sourceEnd?: number,
  ): this;
  /** Exports it, until its buffer is collected. */
  getIpcHandle(): IpcHandle;
}

/** The class of one of the arrays. */
export interface MemoryViewConstructor<View, Value, HostClass> {
  new (
    source?: number | Iterable<Value> | ArrayLike<Value> | MemoryData,
    byteOffset?: number,
    length?: number,
  ): View;
  readonly prototype: View;
  readonly TypedArray: HostClass;
  readonly BYTES_PER_ELEMENT: number;
  readonly [Symbol.species]: this;
}

export type Int8Buffer = ViewMembers<number, Int8ArrayConstructor> & cuda.Int8Buffer;
export const Int8Buffer: MemoryViewConstructor<Int8Buffer, number, Int8ArrayConstructor>;
export type Int16Buffer = ViewMembers<number, Int16ArrayConstructor> & cuda.Int16Buffer;
export const Int16Buffer: MemoryViewConstructor<Int16Buffer, number, Int16ArrayConstructor>;
export type Int32Buffer = ViewMembers<number, Int32ArrayConstructor> & cuda.Int32Buffer;
export const Int32Buffer: MemoryViewConstructor<Int32Buffer, number, Int32ArrayConstructor>;
export type Int64Buffer = ViewMembers<bigint, BigInt64ArrayConstructor> & cuda.Int64Buffer;
export const Int64Buffer: MemoryViewConstructor<Int64Buffer, bigint, BigInt64ArrayConstructor>;
export type Uint8Buffer = ViewMembers<number, Uint8ArrayConstructor> & cuda.Uint8Buffer;
export const Uint8Buffer: MemoryViewConstructor<Uint8Buffer, number, Uint8ArrayConstructor>;
export type Uint8ClampedBuffer = ViewMembers<number, Uint8ClampedArrayConstructor> &
  cuda.Uint8ClampedBuffer;
export const Uint8ClampedBuffer: MemoryViewConstructor<
  Uint8ClampedBuffer,
  number,
  Uint8ClampedArrayConstructor
>;
export type Uint16Buffer = ViewMembers<number, Uint16ArrayConstructor> & cuda.Uint16Buffer;
export const Uint16Buffer: MemoryViewConstructor<Uint16Buffer, number, Uint16ArrayConstructor>;
export type Uint32Buffer = ViewMembers<number, Uint32ArrayConstructor> & cuda.Uint32Buffer;
export const Uint32Buffer: MemoryViewConstructor<Uint32Buffer, number, Uint32ArrayConstructor>;
export type Uint64Buffer = ViewMembers<bigint, BigUint64ArrayConstructor> & cuda.Uint64Buffer;
export const Uint64Buffer: MemoryViewConstructor<Uint64Buffer, bigint, BigUint64ArrayConstructor>;
export type Float32Buffer = ViewMembers<number, Float32ArrayConstructor> & cuda.Float32Buffer;
export const Float32Buffer: MemoryViewConstructor<Float32Buffer, number, Float32ArrayConstructor>;
export type Float64Buffer = ViewMembers<number, Float64ArrayConstructor> & cuda.Float64Buffer;
export const Float64Buffer: MemoryViewConstructor<Float64Buffer, number, Float64ArrayConstructor>;

/** A whole allocation that was exported. */
export class IpcMemory extends cuda.IpcMemory {
  /** Opens it from the driver's 64 bytes, or from either package's JSON. */
  constructor(handle: ArrayLike<number> | { handle: ArrayLike<number> } | string);
}

/** An export, which lasts until its buffer is collected. `toString()` is its JSON. */
export type IpcHandle = cuda.IpcHandle & { readonly byteOffset: number };
export const IpcHandle: new (memory: cuda.ForeignMemory, byteOffset?: number) => IpcHandle;

/** A GL buffer, while it is mapped. */
export type MappedGLMemory = cuda.MappedGLMemory;
export const MappedGLMemory: new (resource: number) => MappedGLMemory;

/** The fields of `cudaDeviceProp`. */
export type DeviceProperties = Omit<cuda.DeviceProperties, 'uuid'> & { uuid: ArrayBuffer };

/** A GPU. */
export type Device = {
  readonly pciBusId: number;
  getProperties(): DeviceProperties;
  callInContext(fn: () => unknown): Device;
} & cuda.CUDADevice;
export const Device: {
  new (id?: number, flags?: number): Device;
  readonly numDevices: number;
  readonly activeDeviceId: number;
};
export const devices: ArrayLike<Device> & Iterable<Device>;

/** A mapped image. `ary` is its `CUarray`. */
export type MappedArray = Record<
  | 'ary'
  | 'width'
  | 'height'
  | 'depth'
  | 'byteLength'
  | 'bytesPerElement'
  | `channelFormat${'X' | 'Y' | 'Z' | 'W' | 'Kind'}`,
  number
>;

/** Streams and GL resources are numbers. */
export const runtime: {
  readonly GraphicsRegisterFlags: Readonly<{ NONE: 0; READ_ONLY: 1; WRITE_DISCARD: 2 }>;
  create(): number;
  destroy(stream: number): void;
  synchronize(stream?: number): void;
  cudaMemGetInfo(): { free: number; total: number };
  cudaMemcpy(
    target: MemoryData | number,
    source: MemoryData | number,
    bytes: number,
    stream?: number,
  ): void;
  cudaMemset(target: MemoryData | number, value: number, bytes: number, stream?: number): void;
  cudaPointerGetAttributes(
    memory: MemoryData | number,
  ): Record<'type' | 'device' | 'hptr' | 'dptr', number>;
  cudaGLGetDevices(list?: number): number[];
  cudaGraphicsGLRegisterBuffer(name: number, flags: number): number;
  cudaGraphicsGLRegisterImage(name: number, target: number, flags: number): number;
  cudaGraphicsMapResources(resources: number[], stream?: number): void;
  cudaGraphicsUnmapResources(resources: number[], stream?: number): void;
  cudaGraphicsResourceGetMappedPointer(resource: number): MappedGLMemory;
  cudaGraphicsResourceGetMappedArray(resource: number): MappedArray;
  cudaGraphicsUnregisterResource(resource: number): void;
};

export const driver: {
  readonly PointerAttributes: Readonly<{
    CONTEXT: 1;
    MEMORY_TYPE: 2;
    DEVICE_POINTER: 3;
    HOST_POINTER: 4;
    SYNC_MEMOPS: 6;
    BUFFER_ID: 7;
    IS_MANAGED: 8;
    DEVICE_ORDINAL: 9;
  }>;
  /** `SYNC_MEMOPS` and `IS_MANAGED` are booleans. */
  cuPointerGetAttribute(memory: MemoryData | number, attribute: 6 | 8): boolean;
  cuPointerGetAttribute(memory: MemoryData | number, attribute: number): number;
};

/** The result has the type of the first argument. */
interface MathFunction {
  (first: number, ...rest: (number | bigint)[]): number;
  (first: bigint, ...rest: (number | bigint)[]): bigint;
}
type MathName =
  | 'abs'
  | 'acos'
  | 'asin'
  | 'atan'
  | 'atan2'
  | 'ceil'
  | 'cos'
  | 'exp'
  | 'floor'
  | 'log'
  | 'max'
  | 'min'
  | 'pow'
  | 'round'
  | 'sin'
  | 'sqrt'
  | 'tan';

export const CUDA: {
  readonly VERSION: number;
  readonly IPC_HANDLE_SIZE: number;
  readonly ChannelFormatKind: Readonly<{ SIGNED: 0; UNSIGNED: 1; FLOAT: 2; NONE: 3 }>;
  readonly Math: Readonly<Record<MathName, MathFunction>>;
  readonly runtime: typeof runtime;
  readonly driver: typeof driver;
  readonly Device: typeof Device;
  readonly DeviceFlags: typeof cuda.DeviceFlags;
  readonly DeviceMemory: typeof cuda.DeviceMemory;
  readonly PinnedMemory: typeof cuda.PinnedMemory;
  readonly ManagedMemory: typeof cuda.ManagedMemory;
  readonly IpcMemory: typeof IpcMemory;
  readonly IpcHandle: typeof IpcHandle;
  readonly MappedGLMemory: typeof MappedGLMemory;
  getDriverVersion(): number;
  /** Axis 0 flips top and bottom, 1 left and right, and 2 both. With no target it works in place. */
  rgbaMirror(
    width: number,
    height: number,
    axis: 0 | 1 | 2,
    source: MemoryData,
    target?: MemoryData,
  ): void;
  /** Writes the planes Y, Cr and Cb. */
  bgraToYCrCb420(target: MemoryData, source: MemoryData, width: number, height: number): void;
};
export const addon: typeof CUDA;

export function isArrayBufferLike(x: unknown): x is ArrayBufferLike;
export function isArrayBufferView(x: unknown): x is ArrayBufferView;
export function isArrayLike(x: unknown): x is ArrayLike<unknown>;
export function isAsyncIterable(x: unknown): x is AsyncIterable<unknown>;
export function isBigInt(x: unknown): x is bigint;
export function isBoolean(x: unknown): x is boolean;
export function isFunction(x: unknown): x is Function;
export function isIterable(x: unknown): x is Iterable<unknown>;
export function isIteratorResult(x: unknown): x is IteratorResult<unknown>;
export function isMemoryLike(x: unknown): x is cuda.ForeignMemory;
export function isNumber(x: unknown): x is number;
export function isObject(x: unknown): x is object;
export function isPromise(x: unknown): x is PromiseLike<unknown>;
