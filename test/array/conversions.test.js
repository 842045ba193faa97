'use strict';

// What the language and Node make of an array, and what an array makes of odd arguments.

const assert = require('node:assert/strict');
const { MessageChannel } = require('node:worker_threads');
const vm = require('node:vm');
const cuda = require('cudajs');
const { sum } = require('cudajs/ops');
const rapids = require('cudajs/rapids');
const { assertValues } = require('../support');

const { BFloat16Buffer, Float16Buffer, Int32Buffer } = cuda;

const MAKERS = {
  'an array': (values) => new Int32Buffer(values),
  'a view': (values) => new Int32Buffer([values[0] * 3, ...values]).subarray(1),
  'a buffer': (values) => new Int32Buffer(values).buffer,
  'a tensor': (values) => sum(new Int32Buffer(values)),
  "one of rapids' arrays": (values) => new rapids.Int32Buffer(values),
};

for (const [name, make] of Object.entries(MAKERS)) {
  describe(name, () => {
    it('is deeply equal to another only if its values are', () => {
      assert.deepEqual(make([1, 2, 3]), make([1, 2, 3]));
      assert.notDeepEqual(make([1, 2, 3]), make([9, 9]));
      assert.notDeepEqual(make([1, 2, 3]), make([1, 2, 4]));
    });

    it('refuses to be cloned or posted', () => {
      const { port1 } = new MessageChannel();
      for (const send of [structuredClone, (value) => port1.postMessage(value)])
        assert.throws(() => send({ inside: make([1]) }), { name: 'DataCloneError' });
      port1.close();
    });

    it('refuses to be turned into JSON, and says what to do', () => {
      assert.throws(() => JSON.stringify([make([1])]), /toArray\(\).*getIpcHandle\(\)/);
    });

    it('does not pass for a number', () => {
      const value = make([1]);
      for (const use of [() => value < 100, () => +value, () => value + 1, () => Math.abs(value)])
        assert.throws(use, { name: 'TypeError', message: /toArray\(\)/ });
      assert.match(`${value}`, /^\[object \w+\]$/);
    });
  });
}

describe('an object where an index goes', () => {
  const INDICES = [
    { valueOf: () => 1 },
    { toString: () => '2' },
    { [Symbol.toPrimitive]: () => -1 },
    {},
  ];
  const values = Int32Array.of(1, 2, 3, 4);

  it('is read as TypedArray reads it', () => {
    for (const Class of [Int32Buffer, rapids.Int32Buffer]) {
      const array = new Class(values);
      for (const index of INDICES) {
        for (const args of [[index], [0, index], [index, 3]])
          assert.deepEqual(array.slice(...args).toArray(), values.slice(...args));
        if (+index < 0) continue;
        for (const buffer of [values.buffer, array.buffer])
          assert.deepEqual(
            new Class(buffer, 4, index).toArray(),
            new Int32Array(values.buffer, 4, index),
          );
      }
    }
  });

  it('is read so by the promised forms too', async () => {
    const array = new Int32Buffer(3);
    await array.setAsync([7], INDICES[0]);
    const host = new Int32Array(3);
    await array.copyIntoAsync(host, INDICES[0]);
    assert.deepEqual([...host], [0, 0, 7]);
  });

  it('is still options if it names any, or comes after the indices', () => {
    const array = new Int32Buffer(values);
    assertValues(array.slice(2, { isolated: true }), [3, 4]);
    assertValues(array.slice(0, 1, {}), [1]);
    assertValues(new Int32Buffer(2, {}), [0, 0]);
    assert.throws(() => array.slice(0, { devise: 0 }), /options has no 'devise'/);
  });
});

describe('an array of 16-bit floats', () => {
  it('copies its bytes to and from a buffer', async () => {
    for (const [Class, one] of [
      [Float16Buffer, 0x3c00],
      [BFloat16Buffer, 0x3f80],
    ]) {
      const [first, second] = [new Uint16Array(3), new Uint16Array(new SharedArrayBuffer(6))];
      await new Class([1, 1]).copyInto(first.buffer, 1).copyIntoAsync(second.buffer);
      assert.deepEqual([...first, ...second], [0, one, one, one, one, 0]);
      assertValues(new Class(3).copyFrom(first.buffer), [0, 1, 1]);
    }
  });
});

describe('an IPC handle', () => {
  it('opens from the bytes of its JSON, however the file was saved', () => {
    const handle = new Int32Buffer([5, 6]).getIpcHandle();
    const text = JSON.stringify(handle, null, 2);
    const foreign = vm.runInNewContext('Uint8Array');
    for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`]) {
      for (const bytes of [Buffer.from(saved), foreign.from(Buffer.from(saved))]) {
        assertValues(cuda.CUDAArray.fromIpcHandle(bytes), [5, 6]);
        for (const { IpcMemory } of [cuda, rapids])
          assertValues(new Int32Buffer(new IpcMemory(bytes), 0, 2), [5, 6]);
      }
    }
    const wide = Buffer.from(`\uFEFF${text}`, 'utf16le');
    assert.throws(() => Int32Buffer.fromIpcHandle(wide), /Is it UTF-16\?/);
    handle.close();
  });

  it('of an event opens from them too', () => {
    const handle = new cuda.CUDAEvent({ interprocess: true }).getIpcHandle();
    assert.equal(cuda.CUDAEvent.fromIpcHandle(Buffer.from(JSON.stringify(handle))).query(), true);
    handle.close();
  });
});

describe('scope.keep', () => {
  it('takes what a private field holds out of every scope', () => {
    class Owner {
      #parts = cuda.scope.keep({
        view: new Int32Buffer([1, 2]).subarray(1),
        total: sum(new Int32Buffer([3])),
      });
      read = () => [this.#parts.view[0], this.#parts.total.toArray()[0]];
    }
    let other;
    const owner = cuda.scope(() => cuda.scope(() => ((other = new Int32Buffer(1)), new Owner())));
    assert.deepEqual(owner.read(), [2, 3n]);
    assert.equal(other.disposed, true);
  });
});
