"""How Filbert's own errors reach the official Python client. The member has 64 MiB."""

import unittest

from hazelcast.errors import HazelcastSerializationError, NativeOutOfMemoryError, UnsupportedOperationError

from support import connect


class ErrorsTest(unittest.TestCase):
    def setUp(self):
        self.client = connect()
        self.addCleanup(self.client.shutdown)
        self.map = self.client.get_map("python-errors").blocking()
        self.addCleanup(self.map.destroy)
        self.map.set("k", "old")

    def test_full_memory(self):
        with self.assertRaises(NativeOutOfMemoryError):
            for key in range(64):
                self.map.set(key, bytearray(2**20))
        with self.assertRaises(NativeOutOfMemoryError):
            self.map.put("k", bytearray(2**22))
        self.assertEqual(self.map.get("k"), "old")
        self.map.clear()
        self.assertIsNone(self.map.put("k", bytearray(2**22)))

    def test_unsupported_calls(self):
        calls = {
            "executor": lambda: self.client.get_executor("x").is_shutdown().result(),
        }
        for name, call in calls.items():
            with self.subTest(name), self.assertRaisesRegex(UnsupportedOperationError, f"(?i){name}"):
                call()
        with self.assertRaises(HazelcastSerializationError):
            self.map.execute_on_key("k", "a processor")
        self.assertEqual(self.map.get("k"), "old")


if __name__ == "__main__":
    unittest.main()
