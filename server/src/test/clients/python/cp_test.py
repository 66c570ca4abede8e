"""The CP structures through the official Python client."""

import unittest

from hazelcast.errors import IllegalMonitorStateError, IllegalStateError

from support import connect


class CpTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        clients = [connect(), connect()]
        for client in clients:
            cls.addClassCleanup(client.shutdown)
        cls.cp, cls.other = (client.cp_subsystem for client in clients)

    def test_atomic_long(self):
        pipelined = self.cp.get_atomic_long("python@scripts")
        sums = [pipelined.increment_and_get() for _ in range(100)]
        self.assertEqual(list(range(1, 101)), sorted(each.result() for each in sums))
        number = self.other.get_atomic_long("python@scripts").blocking()
        self.assertTrue(number.compare_and_set(100, -1))
        self.assertEqual(-1, number.get_and_set(7))
        number.destroy()

    def test_atomic_reference(self):
        reference = self.cp.get_atomic_reference("python").blocking()
        self.assertTrue(reference.is_none())
        self.assertTrue(reference.compare_and_set(None, "a"))
        self.assertEqual("a", reference.get_and_set("b"))
        self.assertTrue(reference.contains("b"))
        reference.clear()
        self.assertIsNone(reference.get())

    def test_lock(self):
        lock = self.cp.get_lock("python").blocking()
        same = self.other.get_lock("python")
        fence = lock.lock()
        self.assertEqual(fence, lock.try_lock())
        self.assertEqual(same.INVALID_FENCE, same.try_lock(0.05).result())
        self.assertRaises(IllegalMonitorStateError, same.blocking().unlock)
        waiting = same.lock()
        lock.unlock()
        self.assertTrue(lock.is_locked_by_current_thread())
        lock.unlock()
        self.assertGreater(waiting.result(), fence)
        self.assertEqual(1, lock.get_lock_count())

    def test_semaphore(self):
        semaphore = self.cp.get_semaphore("python").blocking()
        same = self.other.get_semaphore("python")
        self.assertTrue(semaphore.init(2))
        self.assertEqual(2, semaphore.drain_permits())
        self.assertFalse(same.try_acquire(1, 0.05).result())
        self.assertRaises(IllegalStateError, same.blocking().release)
        waiting = same.acquire(2)
        semaphore.release(2)
        waiting.result()
        semaphore.increase_permits(3)
        self.assertEqual(3, semaphore.available_permits())

    def test_semaphore_without_sessions(self):
        waiting = self.cp.get_semaphore("jdk-python").try_acquire(2, 30)
        self.other.get_semaphore("jdk-python").release(2).result()
        self.assertTrue(waiting.result())

    def test_latch(self):
        latch = self.cp.get_count_down_latch("python").blocking()
        self.assertTrue(latch.try_set_count(2))
        waiting = self.other.get_count_down_latch("python").await_latch(30)
        latch.count_down()
        self.assertFalse(latch.await_latch(0.05))
        latch.count_down()
        self.assertTrue(waiting.result())


if __name__ == "__main__":
    unittest.main()
