package io.filbert.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.MemberProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One boot of {@link RebootIT}. */
final class RebootGuest {
    static final String CHECKED = "all entries are back";

    private static final List<String> MOUNTS = List.of("/mnt/pmem0", "/mnt/pmem1");
    private static final int BATCHES = 20;
    private static final int BATCH_KEYS = 100;

    private RebootGuest() {}

    /** Takes "write" or "check". */
    public static void main(String[] arguments) {
        try {
            run(arguments[0].equals("write"));
            System.exit(0);
        } catch (IOException | RuntimeException | AssertionError failure) {
            var report = new StringWriter();
            failure.printStackTrace(new PrintWriter(report));
            MemberProcess.launched().forEach(member -> report.write(member.logTail()));
            Guest.note(report.toString());
            System.exit(1);
        }
    }

    private static void run(boolean writes) throws IOException {
        MemberProcess member = Guest.startMember("""
                workers: {count: 4, affinity: numa}
                native-memory:
                  capacity: 256 MB
                  index-capacity: 64 MB
                  persistent-memory: {allocation-strategy: NUMA_AWARE, directories: [/mnt/pmem0, /mnt/pmem1]}
                  warm-restart: {directory: /mnt/pmem0/filbert}
                """);
        assertThat(member.log()).doesNotContain("DAX mount");
        try (FilbertClient client = OwnClients.builder(member).connect()) {
            IMap<Integer, String> map = client.getMap("map");
            for (int batch = 0; batch < BATCHES; batch++) {
                Map<Integer, String> entries = batch(batch);
                if (writes) {
                    map.putAll(entries);
                }
                assertThat(map.getAll(entries.keySet()).equals(entries))
                        .as("batch %d", batch)
                        .isTrue();
            }
        }
        String maps = Files.readString(Path.of("/proc/" + member.pid() + "/maps"));
        MOUNTS.forEach(mount -> assertThat(maps).containsPattern("rw-s .*" + mount + "/filbert-[-\\w]+\\.heap"));
        assertThat(Metrics.of(member).localShare()).isGreaterThan(0.95);
        assertThat(member.terminate()).isZero();
        if (writes) {
            Guest.note("cutting the power");
            Files.writeString(Path.of("/proc/sysrq-trigger"), "b");
        }
        Guest.note(CHECKED);
    }

    private static Map<Integer, String> batch(int number) {
        return IntStream.range(number * BATCH_KEYS, (number + 1) * BATCH_KEYS)
                .boxed()
                .collect(Collectors.toMap(key -> key, key -> ("value " + key).repeat(400)));
    }
}
