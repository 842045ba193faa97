'use strict';

// Reaching memory that another process, or OpenGL, owns.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const cuda = require('cudajs');
const { createContext, registerBuffer, withMapped } = require('cudajs/gl');
const koffi = require('koffi');
const c = require('../baseline');
const { MIB, assertSame, atLeast, race, randomBytes } = require('../measure');

/** @import { Row } from '../measure' */

const { Uint8Buffer, driver } = cuda;
const GL_DYNAMIC_DRAW = 0x88e8;
const HANDLES = 16;
const EXPORTER = `const { Uint8Buffer } = require('cudajs');
  const exportOne = () => new Uint8Buffer(${256 * MIB}).fill(7).getIpcHandle();
  process.send((globalThis.handles = Array.from({ length: ${HANDLES} }, exportOne)));
  process.on('message', () => {});`;

/** @returns {AsyncGenerator<Row>} */
async function* ipc() {
  const exporter = spawn(process.execPath, ['-e', EXPORTER], {
    cwd: __dirname,
    stdio: ['ignore', 1, 2, 'ipc'],
  });
  try {
    const [handles] = /** @type {[cuda.IpcHandleJSON[]]} */ (await once(exporter, 'message'));
    const bytes = handles.map(({ handle }) => Uint8Array.from(handle));
    const addresses = handles.map(() => new BigUint64Array(new ArrayBuffer(8)));
    /** @type {cuda.Uint8Buffer[]} */
    let opened = [];
    // The mappings have to be gone, or the driver would only count one more opening.
    const before = () => {
      for (const address of addresses) {
        if (address[0]) driver.cuIpcCloseMemHandle(address[0]);
        address[0] = 0n;
      }
      for (const array of opened) array.dispose();
      cuda.trimMemory();
      // Whoever ran last, each contender follows the same two calls.
      driver.cuIpcCloseMemHandle(
        driver.cuIpcOpenMemHandle(bytes[0], driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
      );
    };
    /** @param {cuda.Uint8Buffer[]} arrays */
    const expectSevens = (arrays) =>
      assert.deepEqual(
        arrays.map((array) => array[0]),
        Array(HANDLES).fill(7),
      );
    /** @param {(...args: unknown[]) => void} open */
    const inC = (open) => ({
      before,
      run: () => bytes.forEach((handle, i) => open(handle, addresses[i])),
      check: () =>
        expectSevens(
          addresses.map(([ptr]) => new Uint8Buffer({ ptr: Number(ptr), byteLength: 1 })),
        ),
    });
    yield {
      name: 'Open an IPC handle, 256 MiB',
      samples: await race(
        {
          cudajs: {
            before,
            run: () => (opened = handles.map((handle) => Uint8Buffer.fromIpcHandle(handle))),
            check: () => expectSevens(opened),
          },
          C: inC(c.openHandle),
          'C, asking for the size': inC(c.openAndMeasure),
        },
        { operations: HANDLES, warmUps: 10 },
      ),
      targets: [atLeast(0.9, 'C')],
    };
    before();
  } finally {
    exporter.kill();
  }
}

/** @returns {AsyncGenerator<Row>} */
async function* opengl() {
  const context = createContext();
  const gl = koffi.load('libOpenGL.so.0');
  const [source, names, count] = [randomBytes(80 * MIB), new Uint32Array(1), 10];
  const seen = new Uint8Array(source.length);
  gl.func('void glCreateBuffers(int, void *)')(1, names);
  gl.func('void glNamedBufferData(uint, intptr_t, void *, uint)')(
    names[0],
    source.length,
    null,
    GL_DYNAMIC_DRAW,
  );
  const readBack = gl.func('void glGetNamedBufferSubData(uint, intptr_t, intptr_t, void *)');

  const [array, stream] = [new Uint8Buffer(source), new cuda.CUDAStream()];
  const resource = registerBuffer(names[0], { access: 'write-discard' });
  const expect = {
    before: () => withMapped([resource], ([memory]) => void new Uint8Buffer(memory).fill(0)),
    check() {
      readBack(names[0], 0, seen.length, seen);
      assertSame(seen, source);
    },
  };
  const copyAll = () => {
    for (let i = 0; i < count; i++) {
      withMapped([resource], ([memory]) => stream.copy(memory, array), { stream });
      stream.synchronize();
    }
  };
  yield {
    name: '80 MiB into a GL buffer',
    samples: await race(
      {
        cudajs: { ...expect, run: copyAll },
        C: {
          ...expect,
          run: () => c.copyIntoGl(resource.handle, array.address, stream.handle, count),
        },
      },
      { operations: count },
    ),
    targets: [atLeast(1 / 1.15, 'C')],
  };
  for (const made of [resource, array, context]) made.dispose();
}

module.exports = { ipc, opengl };
