"""Connects to the member that the Java test names in the environment."""

import os
from dataclasses import dataclass

import hazelcast
from hazelcast.serialization.api import CompactSerializer


@dataclass
class Person:
    name: str
    age: int


class PersonSerializer(CompactSerializer):
    def __init__(self, type_name):
        self._type_name = type_name

    def get_class(self):
        return Person

    def get_type_name(self):
        return self._type_name

    def read(self, reader):
        return Person(reader.read_string("name"), reader.read_int32("age"))

    def write(self, writer, person):
        writer.write_string("name", person.name)
        writer.write_int32("age", person.age)


def connect(person_type="person", **settings):
    return hazelcast.HazelcastClient(
        cluster_members=[os.environ["MEMBER_ADDRESS"]],
        cluster_name=os.environ["CLUSTER_NAME"],
        cluster_connect_timeout=30,
        smart_routing=os.environ.get("ROUTING") != "single",
        compact_serializers=[PersonSerializer(person_type)],
        **settings,
    )
