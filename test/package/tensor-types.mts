// What the typings have to know of tensors. It is compiled and never run.

import * as cuda from 'cudajs';
import { Float32Buffer, Int64Buffer } from 'cudajs';
import { Renderer, convertColor, mirror } from 'cudajs/gl';
import { type KernelArray, kernel } from 'cudajs/jit';
import type { Communicator } from 'cudajs/nccl';
import { type ListOf, Tensor, argmax } from 'cudajs/ops';
import * as rapids from 'cudajs/rapids';

/** Takes a value of exactly this type, and so not one of type `any`. */
declare function is<T>(): <U extends T>(value: U, ...none: 0 extends 1 & U ? [never] : []) => void;
declare const [array, stream, renderer]: [Float32Buffer, cuda.CUDAStream, Renderer];
declare const [compiled, comm]: [cuda.CUDAKernel, Communicator];

const x = new Tensor(array, [2, 2]);
const positions = argmax(x);
const unknown = Tensor.fromIpcHandle(x.getIpcHandle());

is<number>()(x.item());
is<number>()(new Tensor(x, [4]).item());
is<bigint>()(await positions.itemAsync());
is<ListOf<bigint>>()(positions.toList());

for (const each of [x, unknown]) {
  array.set(each);
  await array.copyFrom(each).copyInto(each).setAsync(each);
  stream.copy(each, each).fill(each, 0).use(each);
  compiled.launch({ threads: 1 }, each);
  kernel((gpu, values: KernelArray) => values[0])(each);
  renderer.drawImage(each).drawPoints(each, { attributes: { each }, transform: each });
  await comm.allReduce(each, { out: each });
  new rapids.Float32Buffer(each).copyInto(each);
}
is<Float32Buffer>()(new Float32Buffer(x));
is<Float32Buffer>()(Float32Buffer.from(x));
is<Float32Buffer>()(Float32Buffer.from(positions, (value) => Number(value + 1n)));
is<typeof x>()(mirror(x, { flip: 'both' }));
is<typeof x>()(renderer.readFrame({ out: x }));
is<cuda.Uint8Buffer>()(convertColor(x, { from: 'rgba', to: 'nv12' }));

// @ts-expect-error: its elements are numbers
new Int64Buffer(4).set(x);
// @ts-expect-error: its elements are bigints
renderer.drawImage(positions);
// @ts-expect-error: an array has no size of its own
mirror(array, { flip: 'both' });
