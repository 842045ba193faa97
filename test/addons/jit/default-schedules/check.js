'use strict';

const assert = require('node:assert/strict');
const { defaultSchedules } = require('../../../../lib/addons/jit/nest/search-space');
const { exampleOf } = require('../bodies');
const { analysisOf, assertNestAgrees, prepareExample, scheduledBy, upload } = require('../support');

/** Other files compile at the same time, and need CPUs too. */
const COMPILED_AT_ONCE = 4;

async function assertAllRight(name) {
  const onHost = exampleOf(name, 37, 150, 11);
  const { plain, ...example } = prepareExample(onHost);
  const all = defaultSchedules(analysisOf(example)).map((steps) => scheduledBy(plain, steps));
  const allowed = all.filter((scheduled) => {
    try {
      return scheduled.launchConfig(...example.args);
    } catch (error) {
      return assert.match(error.message, /bytes of/);
    }
  });
  assert.ok(allowed.length > all.length / 2);

  const runRest = async () => {
    while (allowed.length > 0) {
      // A nest adds to what its arrays hold, so each schedule gets new ones.
      const args = onHost.args.map((arg) => (ArrayBuffer.isView(arg) ? upload(arg) : arg));
      await assertNestAgrees(allowed.shift(), { ...example, args });
    }
  };
  await Promise.all(Array.from({ length: COMPILED_AT_ONCE }, runRest));
}

function describeDefaultSchedules(names) {
  describe('tuning has default schedules that are allowed, and each is right,', function () {
    this.timeout(300_000);
    for (const name of names) it(`for ${name}`, () => assertAllRight(name));
  });
}

module.exports = { describeDefaultSchedules };
