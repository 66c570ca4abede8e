package io.filbert.server.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    @Test
    void agreesWithAMapThroughGrowthAndRemovalsAndLeavesNoFile(@TempDir Path directory) {
        Random random = new Random(19);
        // Some ids share the last slot, so that their run wraps round.
        List<Ledger.Id> ids = Stream.generate(
                        () -> new Ledger.Id(random.nextInt(50) == 0 ? -1 : random.nextLong() | 1, random.nextInt()))
                .limit(5000)
                .toList();
        Map<Ledger.Id, Note> expected = new HashMap<>();
        try (Ledger ledger = new Ledger(directory)) {
            for (int step = 1; step <= 30_000; step++) {
                Ledger.Id id = ids.get(random.nextInt(ids.size()));
                if (random.nextInt(4) == 0) {
                    ledger.remove(id);
                    expected.remove(id);
                } else {
                    expected.put(id, anyNote(random, step));
                    ledger.put(id, expected.get(id));
                }
                if (step % 10_000 == 0) {
                    int oldest = step - 4000;
                    ledger.removeOlderThan(oldest);
                    expected.values().removeIf(note -> note.stamp < oldest);
                    assertThat(ledger.size()).isEqualTo(expected.size());
                    ids.forEach(any -> assertThat(fields(ledger.get(any)))
                            .isEqualTo(fields(expected.getOrDefault(any, new Note()))));
                }
            }
            assertThat(directory).isEmptyDirectory();
        }
    }

    private static Note anyNote(Random random, int stamp) {
        Note note = new Note();
        note.copied = random.nextLong() | 1;
        note.attempted = random.nextLong();
        note.ttlEnd = random.nextLong();
        note.maxIdle = random.nextLong();
        note.sourceDeadline = random.nextLong();
        note.targetDeadline = random.nextLong();
        note.isTaken = random.nextBoolean();
        note.isUsed = random.nextBoolean();
        note.stamp = stamp;
        return note;
    }

    private static List<Object> fields(Note note) {
        return List.of(
                note.copied,
                note.attempted,
                note.ttlEnd,
                note.maxIdle,
                note.sourceDeadline,
                note.targetDeadline,
                note.isTaken,
                note.isUsed,
                note.stamp);
    }
}
