'use strict';

// Each test has its other half, of the same name, in python/halves.py.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const cuda = require('cudajs');
const {
  ROOT,
  assertValues,
  hasPythonModule,
  hold,
  itIf,
  letGo,
  pythonRuns,
} = require('../support');

const { CUDAArray, CUDAEvent, CUDAStream, Float32Buffer, Int32Buffer } = cuda;
const ENV = { ...process.env, PYTHONPATH: `${ROOT}/python`, PYTHONDONTWRITEBYTECODE: '1' };

const itWithPython = itIf(
  pythonRuns('import sys; assert sys.version_info >= (3, 10)'),
  'Python 3.10',
);
const itWith = (module) =>
  itIf(!cuda.isEmulated() && hasPythonModule(module), `a GPU and ${module}`);

/** Runs `talk` beside a Python half, which has to end well. */
async function withPython(half, talk) {
  const child = spawn('python3', [`${__dirname}/halves.py`, ...half.split(' ')], {
    env: ENV,
  });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const ended = once(child, 'close').then(([status]) =>
    assert.deepEqual([status, errors], [0, '']),
  );
  ended.catch(() => {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const handles = [];
  try {
    await talk({
      send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
      receive: () => lines.next().then(({ value }) => (value ? JSON.parse(value) : ended)),
      share: (source, options) => handles[handles.push(source.getIpcHandle(options)) - 1],
    });
    child.stdin.end();
    await ended;
  } finally {
    child.kill();
    handles.forEach((handle) => handle.close());
  }
}

describe('Python', () => {
  itWithPython('opens a view, with its shape, and writes to it', async () => {
    const array = Int32Buffer.from({ length: 8 }, (_, i) => i);
    await withPython('opens_a_view', ({ send, share }) =>
      send(share(array.subarray(1, 7), { shape: [2, 3] })),
    );
    assertValues(array, [0, -1, -2, -3, -4, -5, -6, 7]);
  });

  itWithPython('describes every type to both protocols', () =>
    withPython('describes_types', ({ send, share }) =>
      send(
        Object.values(cuda)
          .filter((Class) => Class.prototype instanceof CUDAArray)
          .map((Class) => share(new Class(3))),
      ),
    ),
  );

  itWithPython('keeps the memory open for as long as DLPack has lent it', () =>
    withPython('lends', ({ send, share }) => send(share(new Int32Buffer([5, 6])))),
  );

  itWithPython('keeps the memory open for a copy, and refuses a pickle', () =>
    withPython('copies', ({ send, share }) => send(share(new Int32Buffer([5, 6])))),
  );

  itWithPython('refuses malformed handles, by field', () =>
    withPython('refuses_handles', ({ send, share }) => send(share(new Int32Buffer(4)))),
  );

  itWithPython('exports an array at an offset, and holds it until the export is closed', () =>
    withPython('exports', async ({ send, receive }) => {
      const handle = await receive();
      assert.deepEqual([handle.byteOffset, handle.shape], [512, [2, 2]]);
      const array = Int32Buffer.fromIpcHandle(handle);
      assertValues(array, [1, 2, 3, 4]);
      array.fill(9, 2).dispose();
      send('written');
    }),
  );

  itWithPython('says why an array cannot be exported', () =>
    withPython('refuses_arrays', () => {}),
  );

  itWithPython('passes events both ways', () =>
    withPython('passes_events', async ({ send, receive, share }) => {
      const [array, written] = [new Int32Buffer(2), new CUDAEvent({ interprocess: true })];
      const handles = [share(array), share(written)];
      hold(new CUDAStream()).fill(array, 5).record(written);
      send(handles);
      const answered = CUDAEvent.fromIpcHandle(await receive());
      assert.equal(answered.query(), false);
      letGo();
      await answered.finished();
      assertValues(array, [5, 6]);
      answered.dispose();
      send('seen');
    }),
  );

  for (const library of ['torch', 'cupy']) {
    itWith(library)(`shares both ways with ${library}`, () =>
      withPython(`shares_with ${library}`, async ({ send, receive, share }) => {
        const ours = new Float32Buffer([1, 2, 3, 4]);
        send(share(ours, { shape: [2, 2] }));
        const theirs = Float32Buffer.fromIpcHandle(await receive());
        assertValues(ours, [3, 5, 7, 9]);
        assertValues(theirs, [7, 8, 9]);
        theirs.fill(-1).dispose();
        send('written');
      }),
    );
  }

  itWith('numba')('shares both ways with numba', () =>
    withPython('shares_with_numba', async ({ send, receive, share }) => {
      const ours = new Float32Buffer([1, 2]);
      send(share(ours));
      const theirs = Float32Buffer.fromIpcHandle(await receive());
      assertValues(ours, [3, 4]);
      assertValues(theirs, [3, 4]);
      theirs.fill(-1).dispose();
      send('written');
    }),
  );
});
