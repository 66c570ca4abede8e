// IQueue through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { it } = require('node:test');
const { connect, until } = require('./support');

it('a queue serves waiting takes in order, and tells its listeners', { timeout: 60000 }, async () => {
  const client = await connect();
  try {
    const queue = await client.getQueue(`node-${randomUUID()}`);
    const heard = [];
    await queue.addItemListener({ itemRemoved: (event) => heard.push(event.item) }, true);
    assert.equal(await queue.poll(50), null);
    const items = Array.from({ length: 50 }, (_, i) => `item-${i}`);
    const takes = items.map(() => queue.take());
    await Promise.all(items.map((item) => queue.put(item)));

    assert.deepEqual(await Promise.all(takes), items);
    await until(() => heard.length === items.length);
    assert.deepEqual(heard, items);
    assert.equal(await queue.isEmpty(), true);
    await queue.destroy();
  } finally {
    await client.shutdown();
  }
});
