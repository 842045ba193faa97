import type { DeviceOptions, WaitOptions } from '../../../index.js';
import type { Mask, Tensor, TensorLike } from '../ops/index.js';

/** A file's path, or its `file:` URL. */
export type Path = string | { readonly href: string; readonly protocol: string };

/** Options of the functions that read a file. */
export interface ReadOptions extends DeviceOptions, WaitOptions {}

/** The tensors of a safetensors file, by name. */
export interface TensorMap extends Map<string, Tensor> {
  /** The file's `__metadata__`, which is empty if it has none. */
  readonly metadata: Record<string, string>;
  /** Disposes every tensor that the map holds. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}

/** What is used of a `Vector` of the package apache-arrow. */
export interface ArrowVector {
  /** The number of rows. */
  readonly length: number;
  /** Their type. */
  readonly type: { readonly typeId: number };
  /** The chunks. */
  readonly data: readonly object[];
  /** The values, on the host. */
  toArray(): unknown;
}

/** An Arrow vector on the GPU. */
export interface Column {
  /** One element for each row, or one more axis for each fixed-size list. A null row is zero. */
  readonly values: Tensor;
  /** For each row, 1 if it has a value and 0 if it is null. */
  readonly valid: Mask;
  /** For a dictionary vector, the Arrow vector that `values` are positions in. */
  readonly dictionary: ArrowVector | undefined;
  /** Disposes both tensors. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}

/** Reads a NumPy array into a contiguous tensor. A bool is a uint8, and a complex number a last axis of 2. */
export function readNpy(path: Path, options?: ReadOptions): Promise<Tensor>;
/** Writes a tensor as a NumPy array. If that fails, an older file stays as it was. */
export function writeNpy(path: Path, tensor: TensorLike, options?: WaitOptions): Promise<void>;
/** Reads the tensors of a safetensors file, or only those in `names`. */
export function readSafetensors(
  path: Path,
  options?: ReadOptions & { names?: readonly string[] },
): Promise<TensorMap>;
/** Writes tensors as a safetensors file. If that fails, an older file stays as it was. */
export function writeSafetensors(
  path: Path,
  tensors: ReadonlyMap<string, TensorLike> | Readonly<Record<string, TensorLike>>,
  options?: WaitOptions & { metadata?: Readonly<Record<string, string>> },
): Promise<void>;
/** Copies an Arrow vector to the GPU. It blocks, as an array's constructor does. */
export function fromArrow(vector: ArrowVector, options?: DeviceOptions): Column;
