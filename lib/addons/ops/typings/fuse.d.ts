/** What a fused function does for some arguments. */
export interface Explanation {
  /** A line for each kernel or library call, in order. */
  steps: string[];
  /** The memory that a call needs beside its results. */
  temporaryBytes: number;
}

/** The members of a fused function. */
export interface Fused<Args extends unknown[]> {
  /** Traces and compiles for these arguments, so that the first call does not have to. */
  prepare(...args: Args): Promise<void>;
  /** Says what a call with these arguments would run, and runs nothing. */
  explain(...args: Args): Explanation;
  /** Whether it has been disposed. */
  readonly disposed: boolean;
  /** Frees its plans, and lets go of the tensors that they use. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}

/** Runs a function of tensors as a few fused kernels. It is traced once for each signature of its arguments. */
export function fuse<Fn extends (...args: any[]) => unknown>(fn: Fn): Fn & Fused<Parameters<Fn>>;
