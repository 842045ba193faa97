'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const cuda = require('cudajs');
const { compileWithToolkit, findIncludeFolder } = require('../../scripts/api/toolkit');
const { inChild, itIf, useFolder } = require('../support');

/** A profiler that prints. It is built on NVTX's own header, and so checks our side of the ABI. */
const PROFILER = `#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static int push(const char *name) { return dprintf(1, "push %s\\n", name); }
static int pop(void) { return dprintf(1, "pop\\n"); }
static nvtxRangeId_t start(const char *name) { dprintf(1, "start %s\\n", name); return ~0ULL; }
static void end(nvtxRangeId_t id) { dprintf(1, "end %d\\n", id == ~0ULL); }
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get) {
  const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
  const NvtxExportTableVersionInfo *info = get(NVTX_ETID_VERSIONINFO);
  NvtxFunctionTable table;
  unsigned size;
  if (callbacks->struct_size < sizeof *callbacks || info->version != NVTX_VERSION) return 0;
  info->SetInjectionNvtxVersion(NVTX_VERSION);
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) || size < NVTX_CBID_CORE_SIZE) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start;
  *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end;
  return 1;
}`;

describe('range', () => {
  const file = useFolder();

  it('only calls fn when no profiler is attached, or one that cannot be loaded', async () => {
    await inChild(({ cuda, assert }) => {
      assert.equal(
        cuda.range('free', () => 5),
        5,
      );
      assert.doesNotMatch(Object.keys(require.cache).join(), /cudajs\.node/);
    });
    await inChild(
      ({ cuda, assert }) =>
        assert.equal(
          cuda.range('free', () => 5),
          5,
        ),
      { env: { NVTX_INJECTION64_PATH: '/nowhere.so' } },
    );
    assert.throws(() => cuda.range(() => {}), /name must be a string/);
  });

  itIf(fs.existsSync(`${findIncludeFolder()}/nvtx3/nvToolsExt.h`), 'NVTX’s headers')(
    'tells a profiler of nested, failed and promised work',
    async () => {
      compileWithToolkit('cc', PROFILER, {
        output: file('profiler.so'),
        flags: ['-shared', '-fPIC'],
      });
      const output = await inChild(
        async ({ cuda: { range }, assert }) => {
          assert.throws(() => range('outer', () => range('inner', () => assert.fail())));
          assert.equal(await range('later', async () => 7), 7);
        },
        { env: { NVTX_INJECTION64_PATH: file('profiler.so') } },
      );
      assert.equal(
        output,
        'push outer\npush inner\npop\npop\npush later\npop\nstart later\nend 1\n',
      );
    },
  );
});
