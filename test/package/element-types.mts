// Good code that the typings have to take, with its element types. It is compiled and never run.

import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import * as cuda from 'cudajs';
import { CUDAArray, Float32Buffer, Int64Buffer, createChannel, openChannel } from 'cudajs';
import { Renderer, convertColor } from 'cudajs/gl';
import { Communicator } from 'cudajs/nccl';
import * as rapids from 'cudajs/rapids';

/** Takes a value of exactly this type, and so not one of type `any`. */
declare function is<T>(): <U extends T>(value: U, ...none: 0 extends 1 & U ? [never] : []) => void;
declare const [x, numbers]: [Float32Buffer, CUDAArray<number>];
declare const [renderer, dtype, signal]: [Renderer, cuda.DType, AbortSignal];

// What comes back to the host lies in an ordinary ArrayBuffer.
new Blob([renderer.readPixels(), x.toArray(), await x.toArrayAsync(), cuda.buildModule('')]);
new Blob([x.getIpcHandle().handle, new rapids.Int8Buffer(1).toArray()]);
new ImageData(new cuda.Uint8ClampedBuffer(4).toArray(), 1);
new Response(renderer.readFrame().toArray());
is<ArrayBuffer>()(new Int64Buffer(1).toArray().buffer);
is<number[]>()([...numbers.toArray(), numbers.toArray()[0]]);
is<CUDAArray<number, Float32Array>>()(x);
renderer.drawPoints(x as CUDAArray<number, Float32Array>);

// A channel's frames keep the type that it was given, by class or by name.
const byName = await createChannel({ type: 'float32', length: 1 });
is<Float32Array>()((await byName.acquire()).array.toArray());
is<bigint>()((await (await createChannel({ type: Int64Buffer, length: 1 })).acquire()).array[0]);
is<cuda.Channel<Float32Buffer>>()(
  await createChannel<Float32Buffer>({ type: 'float32', length: 1 }),
);
(await (await createChannel({ type: dtype, length: 1 })).acquire()).array.fill(1);
for await (const { array } of await openChannel('', { type: 'int64' })) is<bigint>()(array[0]);
for await (const { array } of await openChannel('', { type: Float32Buffer }))
  is<number>()(array[0]);
for await (const { array } of await openChannel<Float32Buffer>('')) is<number>()(array[0]);
for await (const { array } of await openChannel('', { latest: true })) is<CUDAArray>()(array);
Readable.from(await openChannel('', { autoDispose: false }));
await byName.close({ signal });
process.on('SIGINT', byName.close.bind(byName));
process.on('exit', byName.close.bind(byName));
// @ts-expect-error: its elements are numbers
(await byName.acquire()).array.fill(1n);

// So do imports and copies.
const bytes = readFileSync('');
is<bigint>()(CUDAArray.fromIpcHandle(bytes, { type: 'int64', length: 1 })[0]);
is<number>()(CUDAArray.fromIpcHandle(bytes, { type: Float32Buffer, length: 1 })[0]);
is<number>()(Float32Buffer.fromIpcHandle(bytes, { length: 1 })[0]);
is<number>()(Float32Buffer.fromIpcHandle(new ArrayBuffer(0))[0]);
is<ArrayBuffer>()(new cuda.PinnedMemory(1).slice().arrayBuffer);
is<ArrayBuffer>()(new cuda.ManagedMemory(1).slice().arrayBuffer);
is<rapids.Int64Buffer>()(rapids.Int64Buffer.from([1], BigInt));
await Communicator.join({ id: bytes, rank: 0, worldSize: 1 });

// A list that is only read may be constant, or made beforehand.
const [names, values, rectangle] = [['a'] as const, [1] as const, [0, 0, 1, 1]];
cuda.compile('', { includePaths: names, flags: names, templates: names });
x.copyFrom(values);
rapids.runtime.cudaGraphicsMapResources(values);
renderer.drawImage(x, { rectangle, uniforms: { flags: [true, false] } });
const out = new cuda.Uint8ClampedBuffer(6);
is<cuda.Uint8ClampedBuffer>()(
  convertColor(out, { width: 2, height: 2, from: 'rgba', to: 'nv12', out }),
);
