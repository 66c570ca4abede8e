package io.filbert.e2e.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.persistence.sim.StoredSample;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A member starts on the committed directory of format 1. No later release may fail this test. */
@EndToEnd
@Tag("all")
final class StoredDirectoryIT {

    @Test
    void allThatTheSampleHoldsComesBack(@TempDir Path directory, @TempDir Path original) throws IOException {
        for (var file : StoredSample.readOrWrite("format-1-member", () -> write(original))
                .entrySet()) {
            Files.write(directory.resolve(file.getKey()), file.getValue());
        }
        try (MemberProcess member = memberOn(directory).start();
                Client client = Client.smart(member)) {
            OneOfEach.check(client);
            assertThat(member.log()).contains("after a clean stop");
        }
    }

    private static MemberSpec memberOn(Path directory) {
        return MemberSpec.filbert().clusterName("sample").settings("""
                persistence: {base-dir: "%s"}
                properties: {hazelcast.partition.count: 7}
                """.formatted(directory));
    }

    private static Map<String, byte[]> write(Path directory) {
        try (MemberProcess member = memberOn(directory).start();
                Client client = Client.smart(member)) {
            OneOfEach.fill(client);
            await().until(() -> !client.map("map").containsKey("expired"));
            member.terminate();
        }
        return Stream.of(directory.toFile().listFiles())
                .collect(Collectors.toMap(
                        File::getName, file -> assertDoesNotThrow(() -> Files.readAllBytes(file.toPath()))));
    }
}
