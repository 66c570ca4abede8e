package io.filbert.store.term;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermTableTest {
    private static final long[] LOWEST = {Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE};
    private static final long[] HIGHEST = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};

    @ParameterizedTest
    @CsvSource({"1, 1, 4096", "2, 2, 4096", "3, 3, 4096", "4, 2, 16384"})
    void agreesWithASortedListOnATinyHeap(long seed, int width, int pageBytes) {
        Random random = new Random(seed);
        try (StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 12L * pageBytes, pageBytes, 1, 1)) {
            Shard shard = rig.store.shardOf(0);
            List<TermTable> tables = Stream.generate(() -> shard.terms().newTable(width))
                    .limit(5)
                    .toList();
            List<List<long[]>> models =
                    Stream.<List<long[]>>generate(ArrayList::new).limit(5).toList();
            int refusals = 0;
            for (int step = 0; step < 120_000; step++) {
                int which = (int) Math.sqrt(random.nextInt(25));
                TermTable table = tables.get(which);
                List<long[]> model = models.get(which);
                long[] row = random.longs(width, -40, 40).toArray();
                row[0] = which == 3 ? step : row[0];
                if (random.nextInt(10) < (step % 60_000 < 30_000 ? 9 : 1)) {
                    if (table.add(row, 0)) {
                        int place = Collections.binarySearch(model, row, Arrays::compare);
                        model.add(place < 0 ? -place - 1 : place, row);
                    } else {
                        refusals++;
                    }
                } else if (!model.isEmpty()) {
                    assertThat(table.remove(model.remove(random.nextInt(model.size())), 0))
                            .isTrue();
                }
                if (step % 500 == 0) {
                    rig.settle(true);
                    assertThat(table.contains(row, 0))
                            .isEqualTo(Collections.binarySearch(model, row, Arrays::compare) >= 0);
                    checkRange(table, model, row, random.longs(width, -40, 40).toArray());
                    checkRange(table, model, Arrays.copyOf(LOWEST, width), Arrays.copyOf(HIGHEST, width));
                }
            }
            assertThat(refusals).isPositive();
            assertThat(rig.store.indexBytes())
                    .isEqualTo(tables.stream().mapToLong(TermTable::bytes).sum());
            tables.forEach(shard.terms()::drop);
            rig.checkAllFreed();
        }
    }

    @Test
    void rowsAreFoundByTheirNumberWhileLeavesComeAndGo() {
        Random random = new Random(6);
        try (StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 8 << 20, 4096, 1, 1)) {
            TermTable table = rig.store.shardOf(0).terms().newTable(1);
            List<Long> model = new ArrayList<>();
            long[] row = new long[1];
            for (int step = 0; step < 200_000; step++) {
                if (model.size() < 2 || random.nextInt(10) < (step % 100_000 < 50_000 ? 8 : 2)) {
                    row[0] = random.nextLong();
                    assertThat(table.add(row, 0)).isTrue();
                    model.add(-Collections.binarySearch(model, row[0]) - 1, row[0]);
                } else {
                    row[0] = model.remove(random.nextInt(model.size()));
                    assertThat(table.remove(row, 0)).isTrue();
                }
                if (step % 7 == 0) {
                    int rank = random.nextInt(model.size());
                    table.select(rank, row);
                    assertThat(row[0]).isEqualTo(model.get(rank));
                    row[0]--;
                    assertThat(table.rank(row)).isEqualTo(rank);
                    assertThat(table.ceiling(row) && row[0] == model.get(rank)).isTrue();
                    assertThat(table.size()).isEqualTo(model.size());
                }
            }
        }
    }

    @Test
    void aSweepMissesNoRowWhileTheTableChanges() {
        Random random = new Random(5);
        try (StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 4 << 20, 4096, 1, 1)) {
            Shard shard = rig.store.shardOf(0);
            TermTable table = shard.terms().newTable(2);
            List<long[]> kept = new ArrayList<>();
            for (int i = 0; i < 30_000; i++) {
                long[] row = {random.nextInt(5000), random.nextInt(4)};
                table.add(row, 0);
                if (row[1] < 2) {
                    kept.add(row);
                }
            }
            shard.terms().sweep(table, word -> word < 3, 0);
            for (int step = 0; shard.upkeep(true); step++) {
                if (step == 10) {
                    shard.terms().sweep(table, word -> word < 2, 0);
                }
                for (int i = 0; i < 100 && step < 200; i++) {
                    long[] row = {random.nextInt(5000), 0};
                    assertThat(table.remove(kept.set(random.nextInt(kept.size()), row), 0) && table.add(row, 0))
                            .isTrue();
                }
            }
            kept.sort(Arrays::compare);
            checkRange(table, kept, Arrays.copyOf(LOWEST, 2), Arrays.copyOf(HIGHEST, 2));
        }
    }

    @Test
    void smallTablesShareAPage() {
        try (StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 32 << 10, 1, 1)) {
            for (long i = 0; i < 271; i++) {
                assertThat(rig.store.shardOf(0).terms().newTable(2).add(new long[] {i, i}, 0))
                        .isTrue();
            }
            assertThat(rig.store.indexBytes()).isEqualTo(271 * 64);
            assertThat(rig.indexHeap.pagesInUse()).isOne();
        }
    }

    private static void checkRange(TermTable table, List<long[]> model, long[] low, long[] high) {
        long[] expected = model.stream()
                .filter(row -> Arrays.compare(row, low) >= 0 && Arrays.compare(row, high) <= 0)
                .mapToLong(row -> row[row.length - 1])
                .toArray();
        TermHits hits = new TermHits(expected.length);
        assertThat(table.collect(low, high, hits.reset(expected.length, 4 * model.size(), 0, 0)))
                .isTrue();
        assertThat(hits.size).isEqualTo(expected.length);
        assertThat(hits.words).isEqualTo(expected);
        if (expected.length > 0) {
            assertThat(table.collect(low, high, hits.reset(expected.length - 1, model.size(), 0, 0)))
                    .isFalse();
        }
    }
}
