package io.filbert.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.MemberProcess;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One boot of {@link PowerCutIT}. Each writer makes a known series of sets and deletes in a map of its own, one at a
 * time. So after a cut its map must be the result of a prefix of that series, no shorter than what was acknowledged.
 */
final class PowerCutGuest {
    static final String CHECKED = "all that was acknowledged is there";

    private static final Path DISK = Path.of("/mnt/disk");
    private static final Path UNSYNCED = DISK.resolve("unsynced");
    private static final int WRITERS = 8;
    private static final int KEYS = 64;
    private static final int MIN_CALLS = 250;
    private static final int MAX_CALLS = 5000;

    /** Some values span several sectors, and together they make the log compact. */
    private static final int MAX_PADDING = 12_000;

    private PowerCutGuest() {}

    /** Takes "cut" or "check", and the directory that the host shares. */
    public static void main(String[] arguments) {
        try {
            run(arguments[0].equals("cut"), Path.of(arguments[1], "acknowledged"));
            System.exit(0);
        } catch (IOException | RuntimeException | AssertionError failure) {
            var report = new StringWriter();
            failure.printStackTrace(new PrintWriter(report));
            MemberProcess.launched().forEach(member -> report.write(member.logTail()));
            Guest.note(report.toString());
            System.exit(1);
        }
    }

    private static void run(boolean cuts, Path acknowledged) throws IOException {
        MemberProcess member = Guest.startMember(
                "persistence: {base-dir: " + DISK.resolve("data") + "}\nnative-memory: {capacity: 64 MB}");
        FilbertClient client = OwnClients.builder(member).connect();
        var calls = new AtomicIntegerArray(WRITERS);
        if (Files.exists(acknowledged)) {
            assertThat(Files.exists(UNSYNCED) ? Files.size(UNSYNCED) : 0)
                    .as("unsynced bytes that outlasted the cut")
                    .isZero();
            List<String> counts = Files.readAllLines(acknowledged);
            for (int writer = 0; writer < WRITERS; writer++) {
                calls.set(writer, check(client, writer, Integer.parseInt(counts.get(writer))));
            }
            Guest.note(CHECKED + ": " + counts + " calls, and the maps show " + calls);
        }
        if (cuts) {
            writeAndCut(client, calls, acknowledged);
        }
    }

    /** Returns the length of the prefix. */
    private static int check(FilbertClient client, int writer, int acknowledged) {
        IMap<Integer, String> map = client.getMap("map-" + writer);
        Map<Integer, String> found = map.getAll(IntStream.range(0, KEYS).boxed().collect(Collectors.toSet()));
        Map<Integer, String> expected = new HashMap<>();
        for (int call = 0; call <= acknowledged + MAX_CALLS; call++) {
            if (call >= acknowledged && expected.equals(found)) {
                return call;
            }
            Change change = Change.of(writer, call);
            expected.compute(change.key, (key, old) -> change.value);
        }
        throw new AssertionError("The map of writer " + writer + " lacks some of its " + acknowledged + " calls");
    }

    private static void writeAndCut(FilbertClient client, AtomicIntegerArray calls, Path acknowledged)
            throws IOException {
        int[] before = IntStream.range(0, WRITERS).map(calls::get).toArray();
        CompletableFuture<?> ended = CompletableFuture.anyOf(IntStream.range(0, WRITERS)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> write(client, writer, calls), task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new));
        await().atMost(Duration.ofMinutes(5))
                .until(() -> ended.isDone()
                        || IntStream.range(0, WRITERS).allMatch(each -> calls.get(each) >= before[each] + MIN_CALLS));
        assertThat(ended).as("a writer's end").isNotDone();
        Guest.note("cutting the power");
        try (OutputStream power = new FileOutputStream("/proc/sysrq-trigger")) {
            Files.deleteIfExists(UNSYNCED);
            Files.writeString(UNSYNCED, "lost");
            // The second time is quick, which leaves a late sync no time to hide in.
            record(calls, acknowledged);
            record(calls, acknowledged);
            power.write('b');
        }
    }

    private static void record(AtomicIntegerArray calls, Path file) throws IOException {
        try (var out = new FileOutputStream(file.toFile())) {
            out.write(IntStream.range(0, WRITERS)
                    .mapToObj(writer -> calls.get(writer) + "\n")
                    .collect(Collectors.joining())
                    .getBytes(US_ASCII));
        }
    }

    private static void write(FilbertClient client, int writer, AtomicIntegerArray calls) {
        IMap<Integer, String> map = client.getMap("map-" + writer);
        for (int made = 0; made < MAX_CALLS; made++) {
            Change change = Change.of(writer, calls.get(writer));
            if (change.value == null) {
                map.delete(change.key);
            } else {
                map.set(change.key, change.value);
            }
            calls.incrementAndGet(writer);
        }
    }

    /** A null value deletes. */
    private record Change(int key, String value) {
        static Change of(int writer, int call) {
            var random = new SplittableRandom((long) writer << 32 | call);
            return new Change(
                    random.nextInt(KEYS),
                    random.nextInt(3) == 0 ? null : call + "x".repeat(random.nextInt(MAX_PADDING)));
        }
    }
}
