"""IQueue through the official Python client."""

import unittest
import uuid

from support import connect, until


class QueuesTest(unittest.TestCase):
    def setUp(self):
        client = connect()
        self.addCleanup(client.shutdown)
        self.pipelined = client.get_queue(f"python-{uuid.uuid4()}")
        self.queue = self.pipelined.blocking()
        self.addCleanup(self.queue.destroy)

    def test_items_leave_in_order(self):
        self.assertIsNone(self.queue.poll(0.05))
        self.assertTrue(self.queue.add_all(["a", "b", "c"]))
        self.assertEqual(["a", "b", "c"], self.queue.iterator())
        self.assertEqual("a", self.queue.poll())
        drained = []
        self.assertEqual(2, self.queue.drain_to(drained))
        self.assertEqual(["b", "c"], drained)

    def test_waiting_takes_are_served_in_order(self):
        takes = [self.pipelined.take() for _ in range(50)]
        for item in range(50):
            self.queue.put(item)
        self.assertEqual(list(range(50)), [take.result() for take in takes])

    def test_listeners_hear_of_items(self):
        heard = []
        self.queue.add_listener(True, lambda e: heard.append(("+", e.item)), lambda e: heard.append(("-", e.item)))
        self.queue.offer("a")
        self.queue.take()
        until(lambda: len(heard) == 2)
        self.assertEqual([("+", "a"), ("-", "a")], heard)


if __name__ == "__main__":
    unittest.main()
