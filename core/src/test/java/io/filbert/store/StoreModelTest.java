package io.filbert.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.filbert.store.StoreRig.Memory;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Random histories on a store with tiny pages, compared with hash maps. */
class StoreModelTest {
    private static final int STEPS = 4000;

    @Property(seed = "1", tries = 40, shrinking = ShrinkingMode.OFF)
    void withRoomItBehavesLikeAHashMap(
            @ForAll Memory memory, @ForAll @IntRange(min = 10, max = 14) int pageShift, @ForAll long seed) {
        assertThat(run(memory, pageShift, 4096, 4096, seed)).as("refusals").isZero();
    }

    @Property(seed = "2", tries = 100, shrinking = ShrinkingMode.OFF)
    void whenFullItRefusesPutsAndLosesNothing(
            @ForAll Memory memory,
            @ForAll @IntRange(min = 10, max = 12) int pageShift,
            @ForAll @IntRange(min = 2, max = 100) int recordPages,
            @ForAll @IntRange(min = 2, max = 40) int indexPages,
            @ForAll long seed) {
        assertThat(run(memory, pageShift, recordPages, indexPages, seed))
                .as("refusals")
                .isPositive();
    }

    private static int run(Memory memory, int pageShift, long recordPages, long indexPages, long seed) {
        Random random = new Random(seed);
        Geometry geometry = new Geometry(1 << pageShift, 1 + random.nextInt(3));
        int partitions = 1 + random.nextInt(5);
        try (StoreRig rig = new StoreRig(
                memory, recordPages << pageShift, indexPages << pageShift, geometry, partitions, random.nextLong())) {
            return new History(rig, random, recordPages < 1000).run();
        }
    }

    /** What makes two keys the same: all but the partition hash, within one partition. */
    private record Id(int partition, ByteBuffer content) {}

    private record Entry(ByteBuffer key, ByteBuffer value, long version) {
        static Entry of(EntryRecord record) {
            return new Entry(
                    ByteBuffer.wrap(Serialized.keyOf(record)),
                    ByteBuffer.wrap(Serialized.valueOf(record)),
                    record.version());
        }
    }

    /** A keyspace, what it should hold, and a walk over one of its partitions that is under way. */
    private static final class Model {
        final Keyspace keyspace;
        final Map<Id, Entry> entries = new HashMap<>();
        final Set<Id> due = new HashSet<>();
        final Set<Id> visited = new HashSet<>();
        int walkedPartition;
        long cursor = Shard.END;

        Model(Keyspace keyspace) {
            this.keyspace = keyspace;
        }
    }

    private static final class History {
        private final StoreRig rig;
        private final Store store;
        private final Random random;
        private final boolean tight;
        private final int pageBytes;
        private final List<byte[]> keys = new ArrayList<>();
        private final List<Model> models = new ArrayList<>();
        private int refusals;

        History(StoreRig rig, Random random, boolean tight) {
            this.rig = rig;
            this.random = random;
            this.tight = tight;
            store = rig.store;
            pageBytes = rig.recordHeap.pageBytes();
            for (int i = (tight ? 300 : 20) + random.nextInt(1200); i > 0; i--) {
                int length = random.nextInt(40) == 0 ? random.nextInt(pageBytes / 4) : random.nextInt(20);
                keys.add(Serialized.any(random, length));
            }
            // Ids on both sides of 128, where they take a second byte.
            for (int i = random.nextBoolean() ? 126 : 0; i > 0; i--) {
                store.addKeyspace();
            }
            for (int i = 0; i < 3; i++) {
                models.add(new Model(rig.addKeyspace()));
            }
        }

        int run() {
            for (int step = 0; step < STEPS; step++) {
                // Growing and shrinking take turns.
                step(step / 1000 % 2 == 0 ? 750 : 200);
                if (step % 250 == 0) {
                    rig.checkInvariants();
                }
            }
            rig.checkInvariants();
            for (Model model : models) {
                model.entries.values().forEach(entry -> compare(model, bytesOf(entry.key)));
                if (random.nextBoolean()) {
                    rig.clear(model.keyspace);
                } else {
                    model.entries.values().forEach(entry -> assertTrue(rig.remove(model.keyspace, bytesOf(entry.key))));
                }
            }
            rig.checkInvariants();
            rig.checkAllFreed();
            return refusals;
        }

        private void step(int putsPerThousand) {
            Model model = models.get(Math.max(0, random.nextInt(8) - 5));
            int dice = random.nextInt(1000);
            if (dice < putsPerThousand) {
                put(model, anyKey());
            } else if (dice < 850) {
                remove(model, anyKey());
            } else if (dice < 900) {
                compare(model, anyKey());
            } else if (dice < 950) {
                walk(model);
            } else if (dice < 965 && store.tiers().size() > 1) {
                move();
            } else if (dice < 980) {
                store.shardOf(random.nextInt(store.partitionCount())).upkeep(random.nextBoolean());
            } else if (dice < 996) {
                store.reclaim();
            } else if (dice < 998) {
                clear(model, random.nextInt(store.partitionCount()));
            } else {
                retire(models.get(1 + random.nextInt(2)));
            }
        }

        private void move() {
            if (random.nextInt(4) == 0) {
                store.vacate(store.tiers().get(random.nextInt(store.tiers().size())));
            } else {
                rig.move();
            }
        }

        private void put(Model model, byte[] key) {
            byte[] value = anyValue();
            Entry old = model.entries.get(idOf(key));
            long given = random.nextInt(10) == 0 ? random.nextLong() >>> (2 + random.nextInt(62)) : Shard.NEXT_VERSION;
            long version = given != Shard.NEXT_VERSION ? given : old == null ? 0 : old.version + 1;
            long bytesBefore = store.recordBytes();
            boolean reclaiming = given == Shard.NEXT_VERSION && random.nextInt(4) == 0;
            long result = reclaiming
                    ? rig.putReclaiming(model.keyspace, key, value)
                    : rig.put(model.keyspace, key, value, given);
            if (result == Shard.NO_ROOM) {
                refusals++;
                assertTrue(store.recordBytes() <= bytesBefore, "a refused put keeps no memory");
            } else {
                assertEquals(version, result);
                ByteBuffer kept = ByteBuffer.wrap(Serialized.withPartitionHash(value, 0));
                model.entries.put(idOf(key), new Entry(ByteBuffer.wrap(key), kept, version));
            }
            compare(model, key);
        }

        private void remove(Model model, byte[] key) {
            assertEquals(model.entries.remove(idOf(key)) != null, rig.remove(model.keyspace, key));
            model.due.remove(idOf(key));
            compare(model, key);
        }

        private void compare(Model model, byte[] key) {
            Key view = rig.key(key);
            EntryRecord found = store.shardOf(view.partition()).find(model.keyspace, view);
            Entry expected = model.entries.get(idOf(key));
            assertEquals(expected, found == null ? null : Entry.of(found));
            if (found != null) {
                store.shardOf(view.partition()).noteRead(model.keyspace, view);
                byte[] value = bytesOf(expected.value);
                assertTrue(found.hasValue(Serialized.asValue(value)));
                value[Integer.BYTES + random.nextInt(value.length - Integer.BYTES)] ^= 1;
                assertFalse(found.hasValue(Serialized.asValue(value)));
            }
            byte[] copy = new byte[view.length()];
            view.copyTo(Serialized.littleEndian(copy), 0);
            assertArrayEquals(key, copy);
        }

        private void clear(Model model, int partition) {
            int before = model.entries.size();
            model.entries.keySet().removeIf(id -> id.partition == partition);
            model.due.removeIf(id -> id.partition == partition);
            assertEquals(before - model.entries.size(), rig.clear(model.keyspace, partition));
        }

        /** The next keyspace gets the same id, while the old one's records may still await upkeep. */
        private void retire(Model model) {
            if (!model.entries.isEmpty()) {
                assertFalse(store.retireIfEmpty(model.keyspace));
            }
            for (int partition = 0; partition < store.partitionCount(); partition++) {
                clear(model, partition);
            }
            assertTrue(store.retireIfEmpty(model.keyspace));
            assertEquals(Shard.RETIRED, rig.put(model.keyspace, anyKey(), anyValue(), Shard.NEXT_VERSION));
            Model successor = new Model(rig.addKeyspace());
            assertEquals(model.keyspace.id, successor.keyspace.id);
            models.set(models.indexOf(model), successor);
        }

        private void walk(Model model) {
            if (model.cursor == Shard.END) {
                model.walkedPartition = random.nextInt(store.partitionCount());
                model.cursor = Shard.START;
                model.visited.clear();
                model.entries.keySet().stream()
                        .filter(id -> id.partition == model.walkedPartition)
                        .forEach(model.due::add);
            }
            int stopAt = model.visited.size() + 1 + random.nextInt(30);
            model.cursor = rig.scan(model.keyspace, model.walkedPartition, model.cursor, record -> {
                Id id = idOf(Serialized.keyOf(record));
                assertEquals(model.entries.get(id), Entry.of(record));
                assertTrue(model.visited.add(id), "no key is visited twice");
                model.due.remove(id);
                return model.visited.size() < stopAt;
            });
            if (model.cursor == Shard.END) {
                assertThat(model.due).as("present throughout, yet not visited").isEmpty();
            }
        }

        private byte[] anyKey() {
            int number = random.nextInt(keys.size());
            int[] hashes = {0, number, -number, Integer.MIN_VALUE};
            return Serialized.withPartitionHash(keys.get(number), number % 5 == 0 ? hashes[random.nextInt(4)] : 0);
        }

        private byte[] anyValue() {
            int dice = random.nextInt(100);
            int largestSlot = pageBytes / 16;
            int length;
            if (dice < 70) {
                length = random.nextInt(tight ? 16 : 200);
            } else if (dice < 90) {
                // Around the sizes at which a chain begins, or gains a piece.
                length = largestSlot * (1 + random.nextInt(2)) - random.nextInt(64);
            } else {
                length = random.nextInt(dice == 99 && tight ? 100 * pageBytes : 2 * pageBytes);
            }
            return Serialized.withPartitionHash(Serialized.any(random, length), dice % 7 == 0 ? dice : 0);
        }

        private Id idOf(byte[] key) {
            return new Id(rig.key(key).partition(), ByteBuffer.wrap(Serialized.withPartitionHash(key, 0)));
        }

        private static byte[] bytesOf(ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.limit()];
            buffer.get(0, bytes);
            return bytes;
        }
    }
}
