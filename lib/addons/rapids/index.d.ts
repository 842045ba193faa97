import * as cuda from '../../../index';

export {
  CUDAArray as MemoryView,
  CUDABuffer as Memory,
  DeviceFlags,
  DeviceMemory,
  ManagedMemory,
  PinnedMemory,
  clampRange,
  setDefaultAllocator,
} from '../../../index';

/** Anything that has bytes, on the host or on a device. */
export type MemoryData =
  | cuda.ArrayOrTensor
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
    source: readonly Value[] | MemoryData,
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
  /** Makes one, as the old package did. */
  new (
    source?: number | Iterable<Value> | ArrayLike<Value> | MemoryData,
    byteOffset?: number,
    length?: number,
  ): View;
  /** Copies values, converting each. */
  from(values: Iterable<Value> | ArrayLike<Value> | cuda.TensorOf<Value & (number | bigint)>): View;
  /** Copies what `map` makes of each value. */
  from<T>(values: Iterable<T> | ArrayLike<T>, map: (value: T, index: number) => Value): View;
  /** Its instances' members. */
  readonly prototype: View;
  /** What `toArray()` returns. */
  readonly TypedArray: HostClass;
  /** The size of one element. */
  readonly BYTES_PER_ELEMENT: number;
  /** The class itself. */
  readonly [Symbol.species]: this;
}

/** An array of int8 values. */
export type Int8Buffer = ViewMembers<number, Int8ArrayConstructor> & cuda.Int8Buffer;
/** Makes one. */
export const Int8Buffer: MemoryViewConstructor<Int8Buffer, number, Int8ArrayConstructor>;
/** An array of int16 values. */
export type Int16Buffer = ViewMembers<number, Int16ArrayConstructor> & cuda.Int16Buffer;
/** Makes one. */
export const Int16Buffer: MemoryViewConstructor<Int16Buffer, number, Int16ArrayConstructor>;
/** An array of int32 values. */
export type Int32Buffer = ViewMembers<number, Int32ArrayConstructor> & cuda.Int32Buffer;
/** Makes one. */
export const Int32Buffer: MemoryViewConstructor<Int32Buffer, number, Int32ArrayConstructor>;
/** An array of int64 values. */
export type Int64Buffer = ViewMembers<bigint, BigInt64ArrayConstructor> & cuda.Int64Buffer;
/** Makes one. */
export const Int64Buffer: MemoryViewConstructor<Int64Buffer, bigint, BigInt64ArrayConstructor>;
/** An array of uint8 values. */
export type Uint8Buffer = ViewMembers<number, Uint8ArrayConstructor> & cuda.Uint8Buffer;
/** Makes one. */
export const Uint8Buffer: MemoryViewConstructor<Uint8Buffer, number, Uint8ArrayConstructor>;
/** An array of uint8clamped values. */
export type Uint8ClampedBuffer = ViewMembers<number, Uint8ClampedArrayConstructor> &
  cuda.Uint8ClampedBuffer;
/** Makes one. */
export const Uint8ClampedBuffer: MemoryViewConstructor<
  Uint8ClampedBuffer,
  number,
  Uint8ClampedArrayConstructor
>;
/** An array of uint16 values. */
export type Uint16Buffer = ViewMembers<number, Uint16ArrayConstructor> & cuda.Uint16Buffer;
/** Makes one. */
export const Uint16Buffer: MemoryViewConstructor<Uint16Buffer, number, Uint16ArrayConstructor>;
/** An array of uint32 values. */
export type Uint32Buffer = ViewMembers<number, Uint32ArrayConstructor> & cuda.Uint32Buffer;
/** Makes one. */
export const Uint32Buffer: MemoryViewConstructor<Uint32Buffer, number, Uint32ArrayConstructor>;
/** An array of uint64 values. */
export type Uint64Buffer = ViewMembers<bigint, BigUint64ArrayConstructor> & cuda.Uint64Buffer;
/** Makes one. */
export const Uint64Buffer: MemoryViewConstructor<Uint64Buffer, bigint, BigUint64ArrayConstructor>;
/** An array of float32 values. */
export type Float32Buffer = ViewMembers<number, Float32ArrayConstructor> & cuda.Float32Buffer;
/** Makes one. */
export const Float32Buffer: MemoryViewConstructor<Float32Buffer, number, Float32ArrayConstructor>;
/** An array of float64 values. */
export type Float64Buffer = ViewMembers<number, Float64ArrayConstructor> & cuda.Float64Buffer;
/** Makes one. */
export const Float64Buffer: MemoryViewConstructor<Float64Buffer, number, Float64ArrayConstructor>;

/** A whole allocation that was exported. */
export class IpcMemory extends cuda.IpcMemory {
  /** Opens it from the driver's 64 bytes, or from either package's JSON. */
  constructor(handle: ArrayLike<number> | { handle: ArrayLike<number> } | cuda.IpcHandleLike);
}

/** An export, which lasts until its buffer is collected. `toString()` is its JSON. */
export type IpcHandle = cuda.IpcHandle & { readonly byteOffset: number };
/** Exports memory, from an offset. */
export const IpcHandle: new (
  memory: cuda.ForeignMemory | cuda.ArrayOrTensor,
  byteOffset?: number,
) => IpcHandle;

/** A GL buffer, while it is mapped. */
export type MappedGLMemory = cuda.MappedGLMemory;
/** Gives the view of a GL buffer that is mapped. */
export const MappedGLMemory: new (resource: number) => MappedGLMemory;

/** The fields of `cudaDeviceProp`. */
export type DeviceProperties = Omit<cuda.DeviceProperties, 'uuid'> & { uuid: ArrayBuffer };

/** A GPU. */
export type Device = {
  /** The bus number in its PCI address. */
  readonly pciBusId: number;
  /** Every field of `cudaDeviceProp`. */
  getProperties(): DeviceProperties;
  /** Runs `fn` with this device current. */
  callInContext(fn: () => unknown): Device;
} & cuda.CUDADevice;
/** The class of devices. */
export const Device: {
  /** Makes one, as the old package did. */
  new (id?: number, flags?: number): Device;
  /** How many are visible. */
  readonly numDevices: number;
  /** The current one's ordinal. */
  readonly activeDeviceId: number;
};
/** The visible devices. */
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
  /** What CUDA will do with a GL object. */
  readonly GraphicsRegisterFlags: Readonly<{ NONE: 0; READ_ONLY: 1; WRITE_DISCARD: 2 }>;
  /** Makes a stream. */
  create(): number;
  /** Ends a stream, once its work is done. */
  destroy(stream: number): void;
  /** Blocks for a stream, or for the device. */
  synchronize(stream?: number): void;
  /** The current device's bytes. */
  cudaMemGetInfo(): { free: number; total: number };
  /** Copies bytes. With no stream it blocks. */
  cudaMemcpy(
    target: MemoryData | number,
    source: MemoryData | number,
    bytes: number,
    stream?: number,
  ): void;
  /** Sets bytes. With no stream it blocks. */
  cudaMemset(target: MemoryData | number, value: number, bytes: number, stream?: number): void;
  /** Says where memory lies. */
  cudaPointerGetAttributes(
    memory: MemoryData | number,
  ): Record<'type' | 'device' | 'hptr' | 'dptr', number>;
  /** The devices that run the current GL context. */
  cudaGLGetDevices(list?: number): number[];
  /** Registers a GL buffer. */
  cudaGraphicsGLRegisterBuffer(name: number, flags: number): number;
  /** Registers a texture or renderbuffer. */
  cudaGraphicsGLRegisterImage(name: number, target: number, flags: number): number;
  /** Hands resources to CUDA. */
  cudaGraphicsMapResources(resources: readonly number[], stream?: number): void;
  /** Hands resources back to GL. */
  cudaGraphicsUnmapResources(resources: readonly number[], stream?: number): void;
  /** A mapped buffer's memory. */
  cudaGraphicsResourceGetMappedPointer(resource: number): MappedGLMemory;
  /** Describes a mapped image. */
  cudaGraphicsResourceGetMappedArray(resource: number): MappedArray;
  /** Ends a registration. */
  cudaGraphicsUnregisterResource(resource: number): void;
};

/** The old package's calls on the driver. */
export const driver: {
  /** What `cuPointerGetAttribute` can tell. */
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
  /** One attribute of an address. */
  cuPointerGetAttribute(memory: MemoryData | number, attribute: number): number;
};

/** The result has the type of the first argument. */
interface MathFunction {
  /** Works on the first argument's type. */
  (first: number, ...rest: (number | bigint)[]): number;
  /** Works on the first argument's type. */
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

/** The old package's addon. */
export const CUDA: {
  /** The CUDA version whose declarations cudajs has. */
  readonly VERSION: number;
  /** The bytes in an IPC handle. */
  readonly IPC_HANDLE_SIZE: number;
  /** The kinds of an image's channels. */
  readonly ChannelFormatKind: Readonly<{ SIGNED: 0; UNSIGNED: 1; FLOAT: 2; NONE: 3 }>;
  /** Arithmetic on numbers or bigints. */
  readonly Math: Readonly<Record<MathName, MathFunction>>;
  /** The same as the export `runtime`. */
  readonly runtime: typeof runtime;
  /** The same as the export `driver`. */
  readonly driver: typeof driver;
  /** The same as the export `Device`. */
  readonly Device: typeof Device;
  /** The same as the export `DeviceFlags`. */
  readonly DeviceFlags: typeof cuda.DeviceFlags;
  /** The same as the export `DeviceMemory`. */
  readonly DeviceMemory: typeof cuda.DeviceMemory;
  /** The same as the export `PinnedMemory`. */
  readonly PinnedMemory: typeof cuda.PinnedMemory;
  /** The same as the export `ManagedMemory`. */
  readonly ManagedMemory: typeof cuda.ManagedMemory;
  /** The same as the export `IpcMemory`. */
  readonly IpcMemory: typeof IpcMemory;
  /** The same as the export `IpcHandle`. */
  readonly IpcHandle: typeof IpcHandle;
  /** The same as the export `MappedGLMemory`. */
  readonly MappedGLMemory: typeof MappedGLMemory;
  /** The driver's CUDA version, such as 13000. */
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
/** The same as `CUDA`. */
export const addon: typeof CUDA;

/** Whether it is an `ArrayBuffer` or a `SharedArrayBuffer`. */
export function isArrayBufferLike(x: unknown): x is ArrayBufferLike;
/** Whether it is a view of a buffer, on the host or a device. */
export function isArrayBufferView(x: unknown): x is ArrayBufferView;
/** Whether it is an object with a `length`. */
export function isArrayLike(x: unknown): x is ArrayLike<unknown>;
/** Whether it is an async iterable. */
export function isAsyncIterable(x: unknown): x is AsyncIterable<unknown>;
/** Whether it is a bigint. */
export function isBigInt(x: unknown): x is bigint;
/** Whether it is a boolean. */
export function isBoolean(x: unknown): x is boolean;
/** Whether it is a function. */
export function isFunction(x: unknown): x is Function;
/** Whether it is an iterable object. */
export function isIterable(x: unknown): x is Iterable<unknown>;
/** Whether it is a step of an iterator. */
export function isIteratorResult(x: unknown): x is IteratorResult<unknown>;
/** Whether it is an object with `ptr` and `byteLength`. */
export function isMemoryLike(x: unknown): x is cuda.ForeignMemory;
/** Whether it is a number. */
export function isNumber(x: unknown): x is number;
/** Whether it is an object or a function. */
export function isObject(x: unknown): x is object;
/** Whether it is a thenable. */
export function isPromise(x: unknown): x is PromiseLike<unknown>;
