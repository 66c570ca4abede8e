"""ISet, IList and MultiMap through the official Python client."""

import unittest
import uuid

from hazelcast.errors import IndexOutOfBoundsError

from support import connect, until


class CollectionsTest(unittest.TestCase):
    def setUp(self):
        self.client = connect()
        self.addCleanup(self.client.shutdown)
        self.name = f"python-{uuid.uuid4()}"

    def test_set(self):
        items = self.client.get_set(self.name).blocking()
        heard = []
        items.add_listener(True, lambda e: heard.append(("+", e.item)), lambda e: heard.append(("-", e.item)))
        self.assertTrue(items.add_all(["a", "b"]))
        self.assertFalse(items.add("b"))
        self.assertTrue(items.remove("a"))
        self.assertEqual(["b"], items.get_all())
        until(lambda: len(heard) == 3)
        self.assertEqual(("-", "a"), heard[2])

    def test_a_list_keeps_the_order_of_calls_that_do_not_wait(self):
        items = self.client.get_list(self.name)
        items.add_all(range(10_000))
        items.add_at(10_000, "last")
        items.set_at(1, "second")
        items.remove_at(0)
        self.assertEqual(["second", 2], items.sub_list(0, 2).result())
        self.assertEqual(9999, items.index_of("last").result())
        self.assertEqual([9999, "last"], items.list_iterator(9998).result())
        with self.assertRaises(IndexOutOfBoundsError):
            items.get(10_000).result()

    def test_multi_map(self):
        tags = self.client.get_multi_map(self.name).blocking()
        heard = []
        tags.add_entry_listener(True, "k", removed_func=lambda e: heard.append((e.key, e.old_value)))
        tags.put_all({"k": [1, 2], "other": [3]})
        self.assertEqual(2, tags.value_count("k"))
        tags.lock("k")
        self.assertTrue(tags.is_locked("k"))
        self.assertTrue(tags.remove("k", 1))
        tags.unlock("k")
        self.assertCountEqual([("k", 2), ("other", 3)], tags.entry_set())
        self.assertEqual([3], tags.remove_all("other"))
        until(lambda: heard == [("k", 1)])


if __name__ == "__main__":
    unittest.main()
