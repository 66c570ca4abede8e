// Writes the agreed entries to the map from-node, and checks the maps of the languages in WRITERS.
'use strict';

const assert = require('node:assert/strict');
const { Person, connect } = require('./support');

const ENTRIES = new Map([
  ['text 榛', 'żółć 🌰'],
  ['double', 1.5],
  ['boolean', true],
  ['bytes', Buffer.from([0, 1, 255])],
  ['json', { a: [1, 2] }],
  ['compact', new Person('Zoë', 41)],
]);

async function withMap(writer, action) {
  const client = await connect(`person-${writer}`);
  try {
    return await action(await client.getMap(`from-${writer}`));
  } finally {
    await client.shutdown();
  }
}

async function main() {
  await withMap('node', (map) => map.putAll([...ENTRIES]));
  for (const language of process.env.WRITERS.split(',')) {
    const found = await withMap(language, (map) => map.getAll([...ENTRIES.keys()]));
    assert.deepEqual(new Map(found), ENTRIES);
  }
}

main();
