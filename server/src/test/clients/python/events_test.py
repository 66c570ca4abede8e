"""Listeners, topics and the near cache through the official Python client."""

import queue
import time
import unittest

from support import connect

WAIT_SECONDS = 30


class EventsTest(unittest.TestCase):
    def setUp(self):
        self.client = connect(near_caches={"python-near": {"invalidate_on_change": True}})
        self.addCleanup(self.client.shutdown)
        self.heard = queue.Queue()

    def take(self, count):
        return [self.heard.get(timeout=WAIT_SECONDS) for _ in range(count)]

    def test_entry_listener(self):
        entries = self.client.get_map("python-events").blocking()
        self.addCleanup(entries.destroy)

        def note(event):
            self.heard.put((event.key, event.old_value, event.value))

        entries.add_entry_listener(
            include_value=True,
            added_func=note,
            updated_func=note,
            removed_func=note,
            clear_all_func=lambda event: self.heard.put(event.number_of_affected_entries),
        )
        entries.put("k", "a")
        entries.put("k", "b")
        entries.remove("k")
        entries.put("k", "c")
        self.assertEqual(self.take(4), [("k", None, "a"), ("k", "a", "b"), ("k", "b", None), ("k", None, "c")])
        entries.clear()
        self.assertEqual(self.take(1), [1])

    def test_topic(self):
        topic = self.client.get_topic("python-topic").blocking()
        self.addCleanup(topic.destroy)
        topic.add_listener(lambda message: self.heard.put(message.message))
        topic.publish("a")
        topic.publish_all(["b", "c"])
        self.assertEqual(self.take(3), ["a", "b", "c"])

    def test_near_cache(self):
        other = connect()
        self.addCleanup(other.shutdown)
        written = other.get_map("python-near").blocking()
        self.addCleanup(written.destroy)
        cached = self.client.get_map("python-near").blocking()
        for value in ["a", "b", "c"]:
            written.set("k", value)
            deadline = time.monotonic() + WAIT_SECONDS
            while cached.get("k") != value:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.01)


if __name__ == "__main__":
    unittest.main()
