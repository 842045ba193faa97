'use strict';

// What V8 makes of the hot paths. Nothing here is timed.

const { IS_SANITIZED, inChild, itIf } = require('../support');

describe('V8', () => {
  it('keeps the array classes and JavaScript kernels out of its slow dictionary mode', () =>
    inChild(({ cuda, assert }) => {
      require('node:v8').setFlagsFromString('--allow-natives-syntax');
      const isFast = new Function('object', 'return %HasFastProperties(object)');
      const classes = Object.values(cuda).filter(
        (each) => each.prototype instanceof cuda.CUDAArray,
      );
      const all = [...classes, require('cudajs/jit').kernel((gpu, x) => void (x[gpu.index] = 1))];
      assert.deepEqual(all.map(isFast), Array(14).fill(true));
    }));

  itIf(!IS_SANITIZED, 'an ordinary build')(
    'makes no garbage for a launch, even once a kernel of many parameters has run',
    () =>
      inChild(
        async ({ cuda, assert }) => {
          const module = cuda.compile(`__global__ void few(float *x, float by, int n) {}
          __global__ void many(int a, int b, int c, int d, int e, int f, int g) {}`);
          // Ids grow past a small integer as they are reused.
          for (let i = 0; i < 100; i++)
            cuda.scope(() => Array.from({ length: 8 }, () => new cuda.Float32Buffer(1)).length);
          const [few, many] = [module.kernel('few'), module.kernel('many')];
          const [x, config] = [
            new cuda.Float32Buffer(1),
            { threads: 0, stream: new cuda.CUDAStream() },
          ];
          const used = () => require('node:v8').getHeapStatistics().used_heap_size;
          function bytesForEach() {
            const before = used();
            for (let i = 0; i < 5000; i++) few.launch(config, x, 2, 1);
            return (used() - before) / 5000;
          }
          for (let i = 0; i < 5000; i++) many.launch(config, 1, 2, 3, 4, 5, 6, 7);
          // It is optimized on another thread, at its own pace, and a collection spoils a reading.
          const deadline = Date.now() + 30_000;
          for (
            let clean = 0, bytes;
            clean < 50;
            clean = bytes >= 0 && bytes < 1 ? clean + 1 : bytes < 0 ? clean : 0
          ) {
            assert.ok(Date.now() < deadline, `A launch makes ${bytes} bytes`);
            bytes = bytesForEach();
          }
        },
        // Coverage keeps V8 from optimizing.
        { env: { NODE_V8_COVERAGE: '' } },
      ),
  );
});
