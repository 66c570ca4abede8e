"""TLS with a client certificate, a password and permissions, through the official Python client."""

import os
import unittest

from hazelcast.errors import AccessControlError

from support import connect


class SecurityTest(unittest.TestCase):
    def test_permissions(self):
        files = os.environ["CERTIFICATES"]
        client = connect(
            ssl_enabled=True,
            ssl_cafile=f"{files}/ca.crt",
            ssl_certfile=f"{files}/client.crt",
            ssl_keyfile=f"{files}/client.key",
            creds_username="shop",
            creds_password=os.environ["PASSWORD"],
        )
        self.addCleanup(client.shutdown)
        carts = client.get_map("carts").blocking()
        carts.set("python", "was here")
        with self.assertRaisesRegex(AccessControlError, "remove"):
            carts.delete("python")


if __name__ == "__main__":
    unittest.main()
