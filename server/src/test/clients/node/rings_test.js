// Ringbuffer, reliable topics and ReplicatedMap through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { connect, until } = require('./support');

function itOn(getter, title, test) {
  it(title, { timeout: 60000 }, async () => {
    const client = await connect();
    try {
      const object = await client[getter](`node-${randomUUID()}`);
      await test(object);
      await object.destroy();
    } finally {
      await client.shutdown();
    }
  });
}

itOn('getRingbuffer', 'a ringbuffer numbers its items, and a read waits for its minimum', async (ring) => {
  assert.equal((await ring.addAll(['a', 'b'])).toNumber(), 1);
  assert.equal(await ring.readOne(0), 'a');
  const waiting = ring.readMany(1, 2, 5);
  await ring.add('c');

  const read = await waiting;
  assert.deepEqual([read.get(0), read.get(1), read.getNextSequenceToReadFrom().toNumber()], ['b', 'c', 3]);
});

itOn('getReliableTopic', 'a reliable topic delivers in order', async (topic) => {
  const heard = [];
  const id = topic.addMessageListener((message) => heard.push(message.messageObject));
  // The client does not say when its listener has begun.
  while (heard.length === 0) {
    await topic.publish('ready');
    await sleep(20);
  }
  await topic.publish('a');
  await topic.publish('b');

  await until(() => heard.includes('b'));
  assert.deepEqual(heard.filter((message) => message !== 'ready'), ['a', 'b']);
  topic.removeMessageListener(id);
});

itOn('getReplicatedMap', 'a replicated map tells the listener of a key', async (map) => {
  const heard = [];
  await map.addEntryListenerToKey({ added: (event) => heard.push([event.key, event.value]) }, 'b');
  await map.putAll([['a', 1], ['b', 2]]);
  assert.equal(await map.put('a', 3), 1);

  await until(() => heard.length > 0);
  assert.deepEqual(heard, [['b', 2]]);
  assert.deepEqual((await map.entrySet()).sort(), [['a', 3], ['b', 2]]);
  await map.clear();
  assert.equal(await map.isEmpty(), true);
});
