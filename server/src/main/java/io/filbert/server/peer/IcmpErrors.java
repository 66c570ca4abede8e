package io.filbert.server.peer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Tells a firewall's rejection from a closed port. A host answers for a closed TCP port with a reset, and a firewall by
 * default with an ICMP error. Both end in "connection refused", but Linux counts the latter for each network namespace.
 */
final class IcmpErrors {
    private IcmpErrors() {}

    /** How many "destination unreachable" messages have come. Stays 0 where the kernel does not say. */
    static long count() {
        long count = 0;
        // A row of names, then a row of values.
        List<List<String>> v4 = rows("/proc/net/snmp", "Icmp:");
        int column = v4.size() == 2 ? v4.get(0).indexOf("InDestUnreachs") : -1;
        if (column > 0 && column < v4.get(1).size()) {
            count += Long.parseUnsignedLong(v4.get(1).get(column));
        }
        for (List<String> v6 : rows("/proc/net/snmp6", "Icmp6InDestUnreachs")) {
            count += Long.parseUnsignedLong(v6.get(v6.size() - 1));
        }
        return count;
    }

    private static List<List<String>> rows(String file, String prefix) {
        try {
            return Files.readAllLines(Path.of(file)).stream()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> List.of(line.split("\\s+")))
                    .toList();
        } catch (IOException absent) {
            return List.of();
        }
    }
}
