package io.filbert.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A directory without DAX works as persistent memory, through the real libmemkind. */
@EndToEnd
final class PmemDirectoryIT {
    private static final int ENTRIES = 2000;

    @Test
    void theEntriesLieInAFileOfTheDirectory() throws IOException {
        Path directory = Checkout.newWorkDirectory("pmem").toRealPath();
        MemberSpec spec = MemberSpec.filbert().settings("""
                native-memory:
                  capacity: 64 MB
                  persistent-memory:
                    enabled: true
                    directories:
                      - {directory: "%s"}
                """.formatted(directory));
        try (MemberProcess member = spec.launch()) {
            awaitReadyOrSkip(member);
            assertThat(member.log().lines())
                    .anySatisfy(line -> assertThat(line).contains("WARN", "DAX", directory.toString()));
            try (Client client = Client.smart(member)) {
                IMap<Integer, String> map = client.map("pmem");
                for (int key = 0; key < ENTRIES; key++) {
                    map.set(key, "<entry " + key + ">");
                }
                assertThat(map.get(7)).isEqualTo("<entry 7>");
            }
            assertThat(valuesInOpenFiles(member, directory)).hasSize(ENTRIES);
            assertThat(member.terminate()).isZero();
            assertThat(directory).isEmptyDirectory();
        }
    }

    private static void awaitReadyOrSkip(MemberProcess member) {
        try {
            member.awaitReady();
        } catch (AssertionError e) {
            boolean required = Checkout.inCi() || Boolean.getBoolean("filbert.test.requireMemkind");
            assumeTrue(required || !member.log().contains("libmemkind"), "libmemkind is not installed");
            throw e;
        }
    }

    /** Memkind unlinks its file at once, so the only way to it is the member's descriptor. */
    private static Set<String> valuesInOpenFiles(MemberProcess member, Path directory) throws IOException {
        var values = new HashSet<String>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/" + member.pid() + "/fd"))) {
            for (Path descriptor : descriptors) {
                if (pointsInto(descriptor, directory)) {
                    Pattern.compile("<entry \\d+>")
                            .matcher(Files.readString(descriptor, ISO_8859_1))
                            .results()
                            .forEach(match -> values.add(match.group()));
                }
            }
        }
        return values;
    }

    private static boolean pointsInto(Path descriptor, Path directory) throws IOException {
        try {
            return Files.readSymbolicLink(descriptor).startsWith(directory);
        } catch (NoSuchFileException closedMeanwhile) {
            return false;
        }
    }
}
