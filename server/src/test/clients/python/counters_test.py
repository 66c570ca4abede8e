"""FlakeIdGenerator and PNCounter through the official Python client."""

import unittest
import uuid

from support import connect


class CountersTest(unittest.TestCase):
    def setUp(self):
        self.client = connect()
        self.addCleanup(self.client.shutdown)

    def test_ids_are_unique(self):
        generator = self.client.get_flake_id_generator(f"python-{uuid.uuid4()}").blocking()
        self.addCleanup(generator.destroy)
        self.assertEqual(1000, len({generator.new_id() for _ in range(1000)}))

    def test_a_counter_adds_and_subtracts(self):
        counter = self.client.get_pn_counter(f"python-{uuid.uuid4()}").blocking()
        self.addCleanup(counter.destroy)
        self.assertEqual(0, counter.get())
        self.assertEqual(5, counter.add_and_get(5))
        self.assertEqual(5, counter.get_and_subtract(7))
        self.assertEqual(-2, counter.get())


if __name__ == "__main__":
    unittest.main()
