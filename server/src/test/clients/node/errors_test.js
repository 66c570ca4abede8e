// How Filbert's own errors reach the official Node.js client. The member has 64 MiB.
'use strict';

const assert = require('node:assert/strict');
const { afterEach, beforeEach, describe, it } = require('node:test');
const { HazelcastSerializationError } = require('hazelcast-client');
const { connect } = require('./support');

describe('an error', () => {
  let client;
  let map;

  beforeEach(async () => {
    client = await connect();
    map = await client.getMap('node-errors');
    await map.set('k', 'old');
  });
  afterEach(() => map.destroy().finally(() => client.shutdown()));

  // This client has no class for the error, and quotes the name that the member sent.
  it('reports full memory', async () => {
    await assert.rejects(async () => {
      for (let key = 0; key < 64; key++) {
        await map.set(key, Buffer.alloc(2 ** 20));
      }
    }, /NativeOutOfMemoryError/);
    await assert.rejects(map.put('k', Buffer.alloc(2 ** 22)), /NativeOutOfMemoryError/);
    assert.equal(await map.get('k'), 'old');
    await map.clear();
    assert.equal(await map.put('k', Buffer.alloc(2 ** 22)), null);
  });

  it('names an unsupported call', async () => {
    await assert.rejects(client.getSql().execute('SELECT 1'), /does not support SQL/);
    await assert.rejects(map.executeOnKey('k', 'a processor'), HazelcastSerializationError);
    assert.equal(await map.get('k'), 'old');
  });
});
