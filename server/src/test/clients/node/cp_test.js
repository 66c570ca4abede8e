// The CP structures through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { it } = require('node:test');
const { connect } = require('./support');

function itOnTwoClients(name, test) {
  it(name, { timeout: 60000 }, async () => {
    const clients = await Promise.all([connect(), connect()]);
    try {
      await test(...clients.map((client) => client.getCPSubsystem()));
    } finally {
      await Promise.all(clients.map((client) => client.shutdown()));
    }
  });
}

itOnTwoClients('atomic values are shared', async (cp, other) => {
  const number = await cp.getAtomicLong('node@scripts');
  await Promise.all(Array.from({ length: 100 }, () => number.incrementAndGet()));
  assert.equal(await (await other.getAtomicLong('node@scripts')).compareAndSet(100, -1), true);
  assert.equal((await number.get()).toNumber(), -1);
  await number.destroy();

  const reference = await cp.getAtomicReference('node');
  if (process.env.ON_HAZELCAST === 'true') {
    // This client serializes null, and Hazelcast's member does not take that for the null of a new reference.
    await reference.clear();
  }
  assert.equal(await reference.isNull(), true);
  assert.equal(await reference.compareAndSet(null, 'a'), true);
  assert.equal(await (await other.getAtomicReference('node')).getAndSet('b'), 'a');
  assert.equal(await reference.contains('b'), true);
});

itOnTwoClients('a lock has one holder at a time, with rising fences', async (cp, other) => {
  const locks = await Promise.all([cp.getLock('node'), other.getLock('node')]);
  const first = await locks[0].lock();
  assert.equal(await locks[1].tryLock(50), undefined);
  assert.equal(await locks[1].isLocked(), true);
  const fences = [first];
  const turns = Array.from({ length: 20 }, async (_, i) => {
    const fence = await locks[i % 2].lock();
    assert.ok(fence.greaterThan(fences.at(-1)));
    fences.push(fence);
    await locks[i % 2].unlock(fence);
  });
  await locks[0].unlock(first);
  await Promise.all(turns);
  assert.equal(await locks[0].isLocked(), false);
});

itOnTwoClients('semaphores wait for permits, with sessions and without', async (cp, other) => {
  for (const name of ['node', 'jdk-node']) {
    const [semaphore, same] = await Promise.all([cp.getSemaphore(name), other.getSemaphore(name)]);
    assert.equal(await semaphore.init(2), true);
    assert.equal(await semaphore.drainPermits(), 2);
    assert.equal(await same.tryAcquire(1, 50), false);
    const waiting = same.acquire(2);
    await semaphore.release(2);
    await waiting;
    await same.increasePermits(3);
    assert.equal(await semaphore.availablePermits(), 3);
  }
});

itOnTwoClients('a latch opens at zero', async (cp, other) => {
  const [latch, same] = await Promise.all([cp.getCountDownLatch('node'), other.getCountDownLatch('node')]);
  assert.equal(await latch.trySetCount(2), true);
  const waiting = same.await(30000);
  await latch.countDown();
  assert.equal(await latch.await(50), false);
  await latch.countDown();
  assert.equal(await waiting, true);
});
