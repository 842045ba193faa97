'use strict';

const assert = require('node:assert/strict');
const { startChild, startWorker } = require('./processes');

for (const [kind, start, stop] of [
  ['child', startChild, 'kill'],
  ['Worker', startWorker, 'terminate'],
]) {
  describe(`a test’s ${kind}`, () => {
    it('passes when its function finishes, or says that it ends early', async () => {
      const echo = start(async ({ send, receive }) => send((await receive()) + 1));
      echo.send(1);
      await echo.done;
      assert.equal(await echo.receive(), 2);
      await start(({ exit }) => new Promise(exit)).done;
    });

    it('fails when its promise never settles, or it exits without saying so', async () => {
      for (const fn of [() => new Promise(() => {}), () => process.exit(0)])
        await assert.rejects(start(fn).done, /ended before its function did/);
    });

    it('fails when it throws, even after its function has finished', async () => {
      for (const fn of [
        async ({ assert }) => assert.fail('on purpose'),
        ({ assert }) => void setImmediate(() => assert.fail('on purpose')),
      ]) {
        await assert.rejects(start(fn).done, /on purpose/);
      }
    });

    it('cannot be waited on for a message that it never sent', () =>
      assert.rejects(start(() => {}).receive(), /no more messages/));

    it('can be stopped only while it runs', async () => {
      const running = start(({ send, receive }) => (send('running'), receive()));
      await running.receive();
      await running[stop]();
      const ended = start(() => {});
      await ended.done;
      await assert.rejects(ended[stop](), /had ended/);
    });
  });
}
