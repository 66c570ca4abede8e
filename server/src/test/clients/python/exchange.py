"""Writes the agreed entries to the map from-python, and checks the maps of the languages in WRITERS."""

import os

from hazelcast.core import HazelcastJsonValue

from support import Person, connect

ENTRIES = {
    "text 榛": "żółć 🌰",
    "double": 1.5,
    "boolean": True,
    "bytes": bytearray([0, 1, 255]),
    "json": HazelcastJsonValue('{"a":[1,2]}'),
    "compact": Person("Zoë", 41),
}


def with_map(writer, action):
    client = connect(f"person-{writer}")
    try:
        return action(client.get_map(f"from-{writer}")).result()
    finally:
        client.shutdown()


with_map("python", lambda entries: entries.put_all(ENTRIES))
for language in os.environ["WRITERS"].split(","):
    found = with_map(language, lambda entries: entries.get_all(list(ENTRIES)))
    if found != ENTRIES:
        raise SystemExit(f"{language} wrote {found}")
