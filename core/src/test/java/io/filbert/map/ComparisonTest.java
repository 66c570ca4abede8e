package io.filbert.map;

import static io.filbert.map.DiskRig.PARTITIONS;
import static io.filbert.store.Serialized.asValue;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.lock.Holder;
import io.filbert.object.ComparisonSide;
import io.filbert.object.Effect;
import io.filbert.object.LearnerComparison;
import io.filbert.object.NameKey;
import io.filbert.object.Outcome;
import io.filbert.object.OwnerComparison;
import io.filbert.object.Replicator;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** A learner with any old contents ends up equal to its owner, whatever the owner does meanwhile. */
class ComparisonTest {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");
    private static final Holder HOLDER = new Holder(new UUID(1, 1), 1);
    private static final long SKEW_MILLIS = 777_123;
    private static final long HOUR = 3_600_000;
    private static final int STEP_BYTES = 256 << 10;
    private static final int SMALL_MEMORY = 512 << 10;
    private static final int LARGE_MEMORY = 24 << 20;
    private static final byte[] NOTHING = {};

    @Property(tries = 40, seed = "18", shrinking = ShrinkingMode.OFF)
    void theLearnerEndsUpLevel(@ForAll long seed, @ForAll boolean ownerSpills, @ForAll boolean learnerSpills) {
        Random random = new Random(seed);
        try (Pair pair = new Pair(random, ownerSpills, learnerSpills)) {
            int keys = 1 << random.nextInt(4, 13);
            pair.follow();
            pair.change(pair.owner, 2 * keys, keys, false);
            pair.part();
            pair.change(pair.owner, random.nextInt(1 << random.nextInt(13)), keys, true);
            pair.change(pair.learner, random.nextInt(1 << random.nextInt(13)), 2 * keys, true);

            int changesPerTurn = random.nextInt(4);
            pair.lossChance = 0.1;
            pair.level(512 << random.nextInt(10), () -> pair.change(pair.owner, changesPerTurn, keys, true));

            pair.checkLevel(2 * keys);
            pair.learner.checkInvariants();
        }
    }

    @Example
    void aLearnerThatMissedOneChangeInAHundredNeedsUnderThreeHundredthsOfACopy() {
        Shares shares = sharesAfterMissingOnePercent(0, 0);

        assertThat(shares.fetched).isBetween(0.01, 0.02);
        assertThat(shares.fetched + shares.answered).isLessThan(0.03);
    }

    @Example
    void entriesWithLifetimesAreNotSentAgain() {
        assertThat(List.of(
                        sharesAfterMissingOnePercent(HOUR, 0),
                        sharesAfterMissingOnePercent(0, HOUR),
                        sharesAfterMissingOnePercent(2 * HOUR, HOUR)))
                .allSatisfy(shares -> {
                    assertThat(shares.fetched).isBetween(0.01, 0.03);
                    assertThat(shares.answered).isLessThan(0.09);
                });
    }

    @Example
    void anEntryThatWasRemovedAndWrittenAgainUnchangedGetsItsNewDeadline() {
        try (Pair pair = new Pair(new Random(1), false, false)) {
            pair.follow();
            pair.write(pair.owner, "a", 1, Serialized.number(7), HOUR, 0);
            pair.part();
            pair.pass(40);
            pair.write(pair.owner, "a", 1, null, 0, 0);
            pair.write(pair.owner, "a", 1, Serialized.number(7), HOUR, 0);

            pair.level(STEP_BYTES, () -> {});

            pair.checkLevel(2);
        }
    }

    /** Of a full copy's bytes. */
    private record Shares(double fetched, double answered) {}

    private static Shares sharesAfterMissingOnePercent(long ttlMillis, long maxIdleMillis) {
        int keys = 30_000;
        try (Pair pair = new Pair(new Random(1), false, false)) {
            pair.follow();
            for (int key = 0; key < keys; key++) {
                pair.write(pair.owner, "a", key, DiskRig.noise(100, key), ttlMillis, maxIdleMillis);
            }
            pair.part();
            pair.pass(60_000);
            for (int key = 0; key < keys; key += 100) {
                pair.write(pair.owner, "a", key, DiskRig.noise(100, -key - 1), ttlMillis, maxIdleMillis);
            }

            pair.level(STEP_BYTES, () -> {});

            pair.checkLevel(0);
            double copyBytes = pair.copyBytes();
            return new Shares(pair.fetchedBytes / copyBytes, pair.answeredBytes / copyBytes);
        }
    }

    private record Stored(String value, long version, EntryMeta meta) {}

    /** Two members whose clocks disagree, and the owner's stream to the learner. */
    private static final class Pair implements AutoCloseable {
        final DiskRig owner;
        final DiskRig learner;
        double lossChance;
        long fetchedBytes;
        long answeredBytes;

        private final Random random;
        private final Deque<Runnable> stream = new ArrayDeque<>();
        private byte[] answer = NOTHING;
        private long lastReference;
        private long longestDelayMillis;

        Pair(Random random, boolean ownerSpills, boolean learnerSpills) {
            this.random = random;
            DiskTier.Settings disk = new DiskTier.Settings(16 << 20, false, 0, true);
            owner = new DiskRig(Memory.DRAM, ownerSpills ? SMALL_MEMORY : LARGE_MEMORY, disk);
            learner = new DiskRig(Memory.DRAM, learnerSpills ? SMALL_MEMORY : LARGE_MEMORY, disk);
            learner.nowMillis += SKEW_MILLIS;
        }

        /** Makes the learner a backup. */
        void follow() {
            owner.backup = learner;
        }

        void part() {
            owner.backup = null;
        }

        /** A rig's clock also moves while it makes room, so the other is made to catch up. */
        void pass(long millis) {
            owner.nowMillis = Math.max(owner.nowMillis, learner.nowMillis - SKEW_MILLIS) + millis;
            learner.nowMillis = owner.nowMillis + SKEW_MILLIS;
        }

        void change(DiskRig rig, int count, int keys, boolean clears) {
            for (int i = 0; i < count; i++) {
                pass(random.nextInt(3));
                String name = NAMES.get(random.nextInt(1 + random.nextInt(NAMES.size())));
                int key = random.nextInt(keys);
                Key view = rig.keyOf(key);
                int partition = view.partition();
                MapShard shard = rig.maps.shardOf(partition);
                int dice = random.nextInt(400);
                if (dice < 3 && clears) {
                    Effect.Kind kind = dice == 0 ? Effect.Kind.DESTROYED : Effect.Kind.CLEARED;
                    rig.parked(() -> shard.entries().clear(map(rig, name), partition, kind, null));
                } else if (dice < 15) {
                    rig.parked(() -> shard.locks().lock(map(rig, name), view, HOLDER, ++lastReference, -1, false));
                } else if (dice < 30) {
                    rig.parked(() -> shard.locks().forceUnlock(map(rig, name), view, HOLDER, ++lastReference));
                } else if (dice < 70) {
                    rig.parked(() -> shard.get(map(rig, name), view));
                } else if (dice < 120) {
                    write(rig, name, key, null, 0, 0);
                } else {
                    // Few values, so that a key often gets one back that it has had.
                    byte[] value = DiskRig.noise(key % 97 == 0 ? 9000 : key % 600, key + random.nextInt(2));
                    write(rig, name, key, value, key % 7 < 2 ? 2 * HOUR : 0, key % 5 == 0 ? HOUR : 0);
                }
                rig.replicate();
            }
        }

        void write(DiskRig rig, String name, int key, byte[] value, long ttlMillis, long maxIdleMillis) {
            TestWrite write = TestWrite.of(rig.keyOf(key), value == null ? null : asValue(value))
                    .living(ttlMillis, maxIdleMillis);
            MapShard shard = rig.maps.shardOf(write.key().partition());
            assertThat(rig.withRoom(shard, () -> shard.write(map(rig, name), write, null) != Outcome.NEEDS_ROOM))
                    .isTrue();
            pass(0);
            rig.replicate();
        }

        /** Compares one partition after another. The owner does {@code meanwhile} before each step and each delivery. */
        void level(int stepBytes, Runnable meanwhile) {
            for (int p = 0; p < PARTITIONS; p++) {
                int partition = p;
                var ours = new OwnerComparison(owner.maps.objects(), partition, 0, 9, stepBytes);
                var theirs = new LearnerComparison(learner.maps.objects(), partition, stepBytes);
                owner.stream = (changed, effect) -> {
                    if (changed <= partition) {
                        send(() -> learner.apply(changed, effect, false));
                    }
                };
                for (boolean last = false; !last; ) {
                    ComparisonSide.Step step = owner.parked(() -> ours.step(ByteBuffer.wrap(answer)));
                    answer = NOTHING;
                    last = step.last;
                    fetchedBytes += step.note.length + step.length;
                    assertThat(step.length).isLessThan(2 * stepBytes + 40_000);
                    if (step.note.length > 0) {
                        send(() -> take(theirs, partition, step.note));
                    }
                    send(() -> learner.apply(partition, Arrays.copyOf(step.effects, step.length), false));
                    for (int ahead = stream.size(); ahead > 0; ahead--) {
                        if (ahead <= 2) {
                            meanwhile.run();
                        }
                        stream.remove().run();
                    }
                }
            }
            while (!stream.isEmpty()) {
                stream.remove().run();
            }
        }

        void checkLevel(int keys) {
            pass(0);
            for (String name : NAMES) {
                Map<String, Stored> expected = contents(owner, name);
                Map<String, Stored> actual = contents(learner, name);
                assertThat(actual.keySet()).as("the keys of %s", name).isEqualTo(expected.keySet());
                expected.forEach((key, entry) -> checkSame(entry, actual.get(key)));
                for (int key = 0; key < keys; key++) {
                    assertThat(isLocked(learner, name, key)).isEqualTo(isLocked(owner, name, key));
                }
            }
        }

        long copyBytes() {
            long bytes = 0;
            for (int partition = 0; partition < PARTITIONS; partition++) {
                Replicator replicator = owner.maps.objects().shardOf(partition).replicator();
                for (long cursor = 0; cursor != Shard.END; ) {
                    Replicator.Copy copy = replicator.copy(partition, cursor, 0, 9, STEP_BYTES);
                    bytes += copy.length;
                    cursor = copy.nextCursor;
                }
            }
            return bytes;
        }

        @Override
        public void close() {
            owner.close();
            learner.close();
        }

        private void send(Runnable delivery) {
            long sentMillis = owner.nowMillis;
            stream.add(() -> {
                pass(random.nextInt(5));
                delivery.run();
                pass(0);
                longestDelayMillis = Math.max(longestDelayMillis, owner.nowMillis - sentMillis);
            });
        }

        private void take(LearnerComparison side, int partition, byte[] note) {
            ComparisonSide.Step step = learner.parked(() -> side.step(ByteBuffer.wrap(note)));
            learner.apply(partition, Arrays.copyOf(step.effects, step.length), false);
            answeredBytes += step.note.length;
            answer = random.nextDouble() < lossChance ? NOTHING : step.note;
        }

        private void checkSame(Stored expected, Stored actual) {
            assertThat(List.of(actual.value, actual.version, actual.meta.ttlMillis, actual.meta.maxIdleMillis))
                    .isEqualTo(List.of(
                            expected.value, expected.version, expected.meta.ttlMillis, expected.meta.maxIdleMillis));
            long lateMillis = OwnerComparison.TOLERANCE_MILLIS + longestDelayMillis + 5;
            // The owner rounds an idle deadline up by a step, and the learner may keep one that is another step later.
            long stepsMillis = expected.meta.maxIdleMillis == 0 ? 0 : 3000;
            checkDeadline(expected.meta.deadline, actual.meta.deadline, lateMillis + stepsMillis);
            checkDeadline(expected.meta.ttlDeadline, actual.meta.ttlDeadline, lateMillis);
        }

        private static void checkDeadline(long expected, long actual, long lateMillis) {
            if (expected == 0) {
                assertThat(actual).isZero();
            } else {
                assertThat(actual - SKEW_MILLIS - expected).isBetween(0L, lateMillis);
            }
        }

        private static boolean isLocked(DiskRig rig, String name, int key) {
            Key view = rig.keyOf(key);
            return rig.maps.shardOf(view.partition()).locks().isLocked(map(rig, name), view);
        }

        private static Map<String, Stored> contents(DiskRig rig, String name) {
            Map<String, Stored> all = new HashMap<>();
            HexFormat hex = HexFormat.of();
            for (int p = 0; p < PARTITIONS; p++) {
                int partition = p;
                Shard shard = rig.store.shardOf(partition);
                for (long[] cursor = {Shard.START}; cursor[0] != Shard.END; ) {
                    cursor[0] = rig.parked(() -> shard.scan(map(rig, name).keyspace(), partition, cursor[0], entry -> {
                        String value = hex.formatHex(Serialized.valueOf(entry));
                        all.put(
                                hex.formatHex(Serialized.keyOf(entry)),
                                new Stored(value, entry.version(), entry.readMeta(new EntryMeta())));
                        return true;
                    }));
                }
            }
            return all;
        }

        private static GridMap map(DiskRig rig, String name) {
            GridMap map = rig.maps.get(new NameKey().set(name));
            if (!rig.rig.keyspaces.contains(map.keyspace())) {
                rig.rig.watch(map.keyspace());
            }
            return map;
        }
    }
}
