"""Ringbuffer, reliable topics and ReplicatedMap through the official Python client."""

import unittest
import uuid

from hazelcast import predicate
from hazelcast.errors import StaleSequenceError

from support import connect, until


class RingsTest(unittest.TestCase):
    def setUp(self):
        self.client = connect()
        self.addCleanup(self.client.shutdown)
        self.name = f"python-{uuid.uuid4()}"

    def test_a_ringbuffer_overwrites_and_waits(self):
        pipelined = self.client.get_ringbuffer(self.name)
        ring = pipelined.blocking()
        self.addCleanup(ring.destroy)
        for first in range(0, 11_000, 1000):
            self.assertEqual(first + 999, ring.add_all(list(range(first, first + 1000))))
        self.assertEqual((1000, 10_999, 10_000), (ring.head_sequence(), ring.tail_sequence(), ring.size()))
        self.assertEqual(1000, ring.read_one(1000))
        self.assertRaises(StaleSequenceError, ring.read_one, 999)

        waiting = pipelined.read_many(10_999, 2, 5)
        self.assertEqual(11_000, ring.add("last"))
        read = waiting.result()
        self.assertEqual(([10_999, "last"], 11_001), (list(read), read.next_sequence_to_read_from))

    def test_a_reliable_topic_delivers_in_order(self):
        topic = self.client.get_reliable_topic(self.name).blocking()
        self.addCleanup(topic.destroy)
        heard = []
        registration = topic.add_listener(lambda message: heard.append(message.message))
        topic.publish("a")
        topic.publish_all(["b", "c"])
        until(lambda: len(heard) == 3)
        self.assertEqual(["a", "b", "c"], heard)
        self.assertTrue(topic.remove_listener(registration))

    def test_a_replicated_map_tells_its_listeners(self):
        rates = self.client.get_replicated_map(self.name).blocking()
        self.addCleanup(rates.destroy)
        heard = []
        rates.add_entry_listener(
            predicate=predicate.greater("this", 1),
            added_func=lambda event: heard.append((event.key, event.value)),
        )
        rates.put_all({"a": 1, "b": 2})
        self.assertEqual(1, rates.put("a", 0))
        rates.put("brief", 0, ttl=0.1)
        until(lambda: heard and rates.size() == 2)
        self.assertEqual([("b", 2)], heard)
        self.assertEqual({"a": 0, "b": 2}, dict(rates.entry_set()))
        self.assertEqual(2, rates.remove("b"))


if __name__ == "__main__":
    unittest.main()
