'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { checkImage } = require('../../lib/kernel/module-image');
const { assertValues, itOnGpu } = require('../support');

const ptxWith = (word) => `// ${word}
.version 8.0
.target sm_75
.address_size 64
.file 1 "/${word}//k.cu"
/* ${word}
   "${word} */
.visible .entry seven(.param .u64 out) {
  .reg .u64 address;
  ld.param.u64 address, [out]; // ${word}
  st.u32 [address], 7;
  ret;
}
`;
const AS_SAVED = [
  Buffer.from(ptxWith('réglé')),
  Buffer.from(ptxWith('réglé'), 'latin1'),
  Buffer.from(`\uFEFF${ptxWith('réglé').replaceAll('\n', '\r\n')}`),
  Buffer.from(ptxWith('r\u2028gl\u2028').replaceAll('\n', '\r')),
];

describe('PTX with characters that the driver refuses', () => {
  it('is handed over as ASCII, with its lines in place', () => {
    for (const bytes of AS_SAVED) {
      assert.equal(checkImage(bytes).image.toString('latin1'), `${ptxWith('r?gl?')}\0`);
    }
  });

  it('is refused by line where one is part of the code', () => {
    assert.throws(() => cuda.loadModule(ptxWith('é').replace('ret;', '\u00a0ret;')), {
      name: 'RangeError',
      message: /line 12 has U\+00A0/,
    });
  });

  itOnGpu('runs', () => {
    for (const bytes of AS_SAVED) {
      const out = new cuda.Int32Buffer(1);
      cuda.loadModule(bytes).kernel('seven').launch({ threads: 1 }, out);
      assertValues(out, [7]);
    }
  });
});
