package io.filbert.map;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.Eviction;
import io.filbert.object.Effect;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random histories on a little memory and a small disk, compared with a hash map. */
class DiskModelTest {
    private static final int STEPS = 15_000;
    private static final int KEYS = 3000;
    private static final int MEMORY_BYTES = 384 << 10;

    enum Faults {
        NONE,
        /** Reads and writes fail now and then, and nothing is damaged. */
        PASSING,
        /** Bits flip and writes are lost. */
        DAMAGE
    }

    @Property(seed = "1", tries = 24, shrinking = ShrinkingMode.OFF)
    void anEntryReadsRightOrFailsClearly(
            @ForAll Memory memory, @ForAll Faults faults, @ForAll boolean evicts, @ForAll long seed) {
        var settings = new DiskTier.Settings(4 << 20, false, 0, true);
        try (DiskRig owner = new DiskRig(memory, MEMORY_BYTES, settings);
                DiskRig backup =
                        new DiskRig(Memory.DRAM, 2 * MEMORY_BYTES, new DiskTier.Settings(16 << 20, false, 0, true))) {
            new History(owner, backup, faults, evicts, new Random(seed)).run();
        }
    }

    private record Entry(ByteBuffer value, long deadline) {}

    private static final class History {
        private final DiskRig owner;
        private final DiskRig backup;
        private final Faults faults;
        private final Random random;
        private final GridMap map;
        private final GridMap replica;
        private final Map<Long, Entry> model = new HashMap<>();

        History(DiskRig owner, DiskRig backup, Faults faults, boolean evicts, Random random) {
            this.owner = owner;
            this.backup = backup;
            this.faults = faults;
            this.random = random;
            map = owner.map(
                    "map",
                    evicts ? new Eviction(Eviction.Policy.LRU, Eviction.Limit.PER_NODE, KEYS * 2 / 3) : Eviction.NONE);
            replica = backup.map("map", Eviction.NONE);
            owner.backup = backup;
            owner.listener = (kind, key) -> {
                assertThat(kind != Effect.Kind.EVICTED || evicts).isTrue();
                if (kind == Effect.Kind.EVICTED) {
                    model.remove(key);
                }
            };
            if (faults == Faults.PASSING) {
                owner.device.readFails = () -> random.nextInt(8) == 0;
                owner.device.writeFails = () -> random.nextInt(200) == 0;
            } else if (faults == Faults.DAMAGE) {
                owner.device.writeIsLost = () -> random.nextInt(200) == 0;
            }
        }

        void run() {
            for (int step = 0; step < STEPS; step++) {
                step();
                if (step % 1500 == 0) {
                    owner.checkInvariants();
                }
            }
            owner.device.readFails = () -> false;
            owner.expire();
            owner.checkInvariants();
            backup.checkInvariants();
            assertThat(owner.disk.logStats().writtenBytes())
                    .as("written to the disk")
                    .isGreaterThan(1 << 20);
            if (faults == Faults.NONE) {
                compareWholeMaps();
            }
            owner.clear(map);
            owner.rig.checkAllFreed();
            backup.rig.checkAllFreed();
        }

        private void compareWholeMaps() {
            Map<Long, ByteBuffer> expected = new HashMap<>();
            model.keySet().forEach(key -> expected.compute(key, (unused, none) -> expected(key)));
            assertThat(owner.contents(map).equals(expected))
                    .as("the owner equals the model")
                    .isTrue();
            assertThat(backup.contents(replica).equals(expected))
                    .as("so does its backup")
                    .isTrue();
            backup.clear(replica);
            assertThat(owner.copyTo(backup)).isZero();
            assertThat(backup.contents(replica).equals(expected))
                    .as("and a copy")
                    .isTrue();
        }

        private void step() {
            long key = random.nextBoolean() ? random.nextInt(KEYS) : random.nextInt(KEYS / 30);
            int dice = random.nextInt(1000);
            if (dice < 600) {
                set(key, value(key), dice % 10 == 0 ? 1 + random.nextInt(3000) : 0);
            } else if (dice < 650) {
                set(key, null, 0);
            } else if (dice < 900) {
                get(key);
            } else if (dice < 990) {
                owner.mover.step();
                owner.nowMillis += 5;
            } else if (dice < 995) {
                owner.expire();
            } else if (dice < 999) {
                owner.evictor.upkeep();
                owner.read();
            } else if (faults == Faults.DAMAGE && owner.device.length > 0) {
                owner.device.flipBit(random.nextInt(owner.device.length));
            }
            owner.replicate();
        }

        private void set(long key, byte[] value, long ttlMillis) {
            if (!owner.set(map, key, value, ttlMillis)) {
                assertThat(faults).as("a refusal").isEqualTo(Faults.PASSING);
                owner.nowMillis += 500;
            } else if (value == null) {
                model.remove(key);
            } else {
                model.put(key, new Entry(ByteBuffer.wrap(value), ttlMillis == 0 ? Long.MAX_VALUE : deadlineOf(key)));
            }
        }

        private long deadlineOf(long key) {
            return owner.store
                    .shardOf(owner.keyOf(key).partition())
                    .find(map.keyspace(), owner.keyOf(key))
                    .words()
                    .deadline();
        }

        private void get(long key) {
            try {
                byte[] value = owner.get(map, key);
                // An entry that cannot be read is evicted without an effect, so the model does not hear of it.
                if (value != null || faults == Faults.NONE || !map.evicts()) {
                    assertThat(value == null ? null : ByteBuffer.wrap(value)).isEqualTo(expected(key));
                }
            } catch (DiskFault fault) {
                assertThat(faults).isNotEqualTo(Faults.NONE);
                assertThat(fault).hasMessageContaining("cannot be read");
            }
        }

        private ByteBuffer expected(long key) {
            Entry entry = model.get(key);
            return entry == null || entry.deadline < owner.nowMillis ? null : entry.value;
        }

        /** Noise or text, mostly small, at times several pages. */
        private byte[] value(long key) {
            int length = random.nextInt(50) == 0 ? random.nextInt(4000) : random.nextInt(1200);
            byte[] value = DiskRig.noise(length, random.nextLong());
            if (key % 3 == 0) {
                Arrays.fill(value, value.length - length * 3 / 4, value.length, (byte) key);
            }
            return value;
        }
    }
}
