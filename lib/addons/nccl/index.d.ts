import type { ArrayOrTensor, CUDAStream, DeviceOptions } from '../../../index.js';

/** What the ranks find each other by. It is plain JSON, and serves for one communicator. */
export interface UniqueId {
  /** Of this format. */
  version: 1;
  /** Tells it from an IPC handle. */
  kind: 'nccl';
  /** NCCL's 128. */
  bytes: number[];
}

/** How long to wait for the other ranks. Giving up ends the communicator. */
export interface WaitOptions {
  /** In milliseconds. It defaults to the one given on joining, and that to five minutes. */
  timeout?: number;
  /** Gives up, and rejects with its reason. */
  signal?: AbortSignal;
}

/** Options of every collective. */
export interface CallOptions extends WaitOptions {
  /** Runs it on this stream, after what is queued there. The default is the communicator's own. */
  stream?: CUDAStream;
}

/** The option of the reductions. */
export interface Reducing {
  /** The default is `'sum'`. */
  op?: 'sum' | 'product' | 'max' | 'min' | 'mean';
}

/** The option of what starts or ends in one rank. */
export interface Rooted {
  /** The default is 0. */
  root?: number;
}

/** The option of what works in place by default. */
export interface Into {
  /** Takes the result. */
  out?: ArrayOrTensor;
}

/** The calls that a group takes. They mean what a communicator's do. */
export interface Group {
  /** As `Communicator#allReduce`. */
  allReduce(array: ArrayOrTensor, options?: Reducing & Into): void;
  /** As `Communicator#broadcast`. */
  broadcast(array: ArrayOrTensor, options?: Rooted): void;
  /** As `Communicator#reduce`. */
  reduce(array: ArrayOrTensor, options?: Reducing & Rooted & Into): void;
  /** As `Communicator#allGather`. */
  allGather(array: ArrayOrTensor, out: ArrayOrTensor): void;
  /** As `Communicator#reduceScatter`. */
  reduceScatter(array: ArrayOrTensor, out: ArrayOrTensor, options?: Reducing): void;
  /** As `Communicator#send`. */
  send(array: ArrayOrTensor, peer: number): void;
  /** As `Communicator#recv`. */
  recv(array: ArrayOrTensor, peer: number): void;
}

/** One rank of a set of GPUs. Every rank makes the same collective calls, in the same order. */
export class Communicator {
  private constructor();
  /** Resolves once every rank has joined with this id. */
  static join(
    options: {
      id: UniqueId | string | ArrayBufferView | ArrayBufferLike;
      rank: number;
      worldSize: number;
    } & DeviceOptions &
      WaitOptions,
  ): Promise<Communicator>;
  /** Joins by `RANK`, `WORLD_SIZE`, `MASTER_ADDR` and `MASTER_PORT`. The device defaults to `LOCAL_RANK`. */
  static fromEnvironment(options?: DeviceOptions & WaitOptions): Promise<Communicator>;
  /** From 0. */
  readonly rank: number;
  /** How many ranks there are. */
  readonly worldSize: number;
  /** The ordinal of this rank's GPU. */
  readonly device: number;
  /** True too once it has failed. */
  readonly disposed: boolean;
  /** Reduces every rank's array, and gives each the result. */
  allReduce(array: ArrayOrTensor, options?: Reducing & Into & CallOptions): Promise<void>;
  /** Copies the root's array into every other's. */
  broadcast(array: ArrayOrTensor, options?: Rooted & CallOptions): Promise<void>;
  /** Reduces every rank's array, and gives only the root the result. */
  reduce(array: ArrayOrTensor, options?: Reducing & Rooted & Into & CallOptions): Promise<void>;
  /** Fills `out` with every rank's array, in order. */
  allGather(array: ArrayOrTensor, out: ArrayOrTensor, options?: CallOptions): Promise<void>;
  /** Reduces every rank's array, and gives each its own equal share of the result. */
  reduceScatter(
    array: ArrayOrTensor,
    out: ArrayOrTensor,
    options?: Reducing & CallOptions,
  ): Promise<void>;
  /** Sends to a peer's `recv`. */
  send(array: ArrayOrTensor, peer: number, options?: CallOptions): Promise<void>;
  /** Receives a peer's `send`. */
  recv(array: ArrayOrTensor, peer: number, options?: CallOptions): Promise<void>;
  /** Runs the calls that `fn` makes all at once, as ranks that both send and receive must. */
  group(fn: (group: Group) => void, options?: CallOptions): Promise<void>;
  /** Finishes the calls made so far, and leaves. */
  close(): Promise<void>;
  /** Leaves at once. Calls that have not finished reject. */
  dispose(): void;
  /** As `dispose`. */
  [Symbol.dispose](): void;
}

/** Makes an id. This process has to live until the ranks have joined. */
export function createUniqueId(): UniqueId;
