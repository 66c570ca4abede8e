// FlakeIdGenerator and PNCounter through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { it } = require('node:test');
const { connect } = require('./support');

it('ids are unique, and a counter adds and subtracts', { timeout: 60000 }, async () => {
  const client = await connect();
  try {
    const generator = await client.getFlakeIdGenerator(`node-${randomUUID()}`);
    const ids = await Promise.all(Array.from({ length: 1000 }, () => generator.newId()));
    assert.equal(new Set(ids.map(String)).size, 1000);
    await generator.destroy();

    const counter = await client.getPNCounter(`node-${randomUUID()}`);
    assert.equal((await counter.get()).toNumber(), 0);
    assert.equal((await counter.addAndGet(5)).toNumber(), 5);
    assert.equal((await counter.getAndSubtract(7)).toNumber(), 5);
    assert.equal((await counter.get()).toNumber(), -2);
    await counter.destroy();
  } finally {
    await client.shutdown();
  }
});
