// ISet, IList and MultiMap through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { it } = require('node:test');
const { connect, until } = require('./support');

it('serves a set, a list and a multimap', { timeout: 60000 }, async () => {
  const client = await connect();
  const name = `node-${randomUUID()}`;
  try {
    const heard = [];
    const set = await client.getSet(name);
    await set.addItemListener({ itemAdded: (event) => heard.push(event.item) }, true);
    assert.deepEqual([await set.add('a'), await set.add('a')], [true, false]);
    assert.deepEqual(await set.toArray(), ['a']);
    await until(() => heard.length === 1);

    const list = await client.getList(name);
    await list.addAll(['a', 'd']);
    await list.addAllAt(1, ['b', 'c']);
    assert.equal(await list.removeAt(0), 'a');
    assert.equal(await list.set(2, 'e'), 'd');
    assert.deepEqual(await list.toArray(), ['b', 'c', 'e']);
    assert.deepEqual((await list.subList(1, 2)).toArray(), ['c']);

    const tags = await client.getMultiMap(name);
    await tags.addEntryListener({ added: (event) => heard.push(event.value) }, 'k', true);
    await tags.putAll([['k', ['b']], ['other', ['c', 'd']]]);
    await tags.lock('k');
    assert.equal(await tags.isLocked('k'), true);
    await tags.unlock('k');
    assert.equal(await tags.valueCount('other'), 2);
    assert.deepEqual((await tags.get('k')).toArray(), ['b']);
    assert.deepEqual((await tags.keySet()).sort(), ['k', 'other']);
    await until(() => heard.length === 2);
    assert.deepEqual(heard, ['a', 'b']);
  } finally {
    await client.shutdown();
  }
});
