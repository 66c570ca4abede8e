// Connects to the member that the Java test names in the environment.
'use strict';

const { Client } = require('hazelcast-client');

class Person {
  constructor(name, age) {
    this.name = name;
    this.age = age;
  }
}

function personSerializer(typeName) {
  return {
    getClass: () => Person,
    getTypeName: () => typeName,
    read: (reader) => new Person(reader.readString('name'), reader.readInt32('age')),
    write(writer, person) {
      writer.writeString('name', person.name);
      writer.writeInt32('age', person.age);
    },
  };
}

function connect(personType = 'person', settings = {}) {
  return Client.newHazelcastClient({
    clusterName: process.env.CLUSTER_NAME,
    network: {
      clusterMembers: [process.env.MEMBER_ADDRESS],
      smartRouting: process.env.ROUTING !== 'single',
    },
    connectionStrategy: { connectionRetry: { clusterConnectTimeoutMillis: 30000 } },
    serialization: { compact: { serializers: [personSerializer(personType)] } },
    properties: { 'hazelcast.logging.level': 'WARN' },
    ...settings,
  });
}

module.exports = { Person, connect };
