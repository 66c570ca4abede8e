// TLS with a client certificate, a password and permissions, through the official Node.js client.
'use strict';

const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { it } = require('node:test');
const { connect } = require('./support');

it('may do what its user may', async (test) => {
  const file = (name) => readFileSync(`${process.env.CERTIFICATES}/${name}`);
  const client = await connect('person', {
    network: {
      clusterMembers: [process.env.MEMBER_ADDRESS],
      ssl: { enabled: true, sslOptions: { ca: [file('ca.crt')], cert: file('client.crt'), key: file('client.key') } },
    },
    security: { usernamePassword: { username: 'shop', password: process.env.PASSWORD } },
  });
  test.after(() => client.shutdown());
  const carts = await client.getMap('carts');
  await carts.set('node', 'was here');
  await assert.rejects(carts.delete('node'), /'remove'/);
});
