// Listeners and the near cache through the official Node.js client, which has no plain ITopic.
'use strict';

const assert = require('node:assert/strict');
const { after, before, describe, it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('./support');

async function until(condition) {
  const deadline = Date.now() + 30000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, 'timed out');
    await sleep(10);
  }
}

describe('events', () => {
  let client;
  let other;

  before(async () => {
    client = await connect('person', { nearCaches: { 'node-near': { invalidateOnChange: true } } });
    other = await connect();
  });
  after(() => Promise.all([client.shutdown(), other.shutdown()]));

  it('reach an entry listener', async () => {
    const map = await client.getMap('node-events');
    const heard = [];
    const note = (event) => heard.push(`${event.key} ${event.oldValue}>${event.value}`);
    await map.addEntryListener({ added: note, updated: note, removed: note }, undefined, true);
    await map.put('k', 'a');
    await map.put('k', 'b');
    await map.remove('k');
    await until(() => heard.length >= 3);
    assert.deepEqual(heard, ['k null>a', 'k a>b', 'k b>null']);
    await map.destroy();
  });

  it('keep a near cache up to date', async () => {
    const written = await other.getMap('node-near');
    const cached = await client.getMap('node-near');
    for (const value of ['a', 'b', 'c']) {
      await written.set('k', value);
      await until(async () => (await cached.get('k')) === value);
    }
    await written.clear();
    await until(async () => (await cached.get('k')) === null);
    await cached.destroy();
  });
});
