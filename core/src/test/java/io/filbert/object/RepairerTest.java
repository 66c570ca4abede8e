package io.filbert.object;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.DiskRig;
import io.filbert.map.GridMap;
import io.filbert.map.eviction.Eviction;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.disk.Damage;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.EntryRepair;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An owner with a small memory, whose backup answers each question at once. */
final class RepairerTest {
    private static final int MIB = 1 << 20;
    private static final int KEYS = 3000;
    private static final int FINGERPRINT_BITS = 30;

    private final DiskRig owner = rig(MIB);
    private final DiskRig backup = rig(8 * MIB);
    private final GridMap map = owner.map("map", Eviction.NONE);
    private final Repairer repairer = new Repairer(owner.maps.objects());
    private boolean hasRoom = true;

    @BeforeEach
    void connect() {
        backup.map("map", Eviction.NONE);
        owner.backup = backup;
        owner.disk.repairWith(this::repair);
    }

    @AfterEach
    void close() {
        owner.checkInvariants();
        owner.close();
        backup.close();
    }

    @Test
    void aCopyHasTheEntriesOfADamagedBlockWithTheirLifetimes() {
        for (long key = 0; key < KEYS; key++) {
            owner.set(map, key, value(key), 5000);
        }
        owner.device.flipBit(100);

        try (DiskRig learner = rig(8 * MIB)) {
            GridMap copied = learner.map("map", Eviction.NONE);
            assertThat(owner.copyTo(learner)).as("left out").isZero();
            assertThat(learner.contents(copied))
                    .hasSize(KEYS)
                    .allSatisfy((key, value) -> assertThat(value).isEqualTo(ByteBuffer.wrap(value(key))));
        }

        assertThat(owner.disk.repairedEntries()).isPositive();
        assertThat(owner.disk.lostEntries()).isZero();
        owner.nowMillis += 10_000;
        assertThat(owner.contents(map)).isEmpty();
    }

    @Test
    void withoutRoomAnEntryIsServedButStaysDamaged() {
        owner.fill(map, 0, KEYS, RepairerTest::value);
        owner.device.readFails = () -> true;
        hasRoom = false;

        for (long key = 0; key < KEYS; key++) {
            assertThat(owner.get(map, key)).isEqualTo(value(key));
        }
        assertThat(owner.contents(map)).hasSize(KEYS);

        assertThat(owner.disk.repairedEntries()).isZero();
        assertThat(inspect()).isEqualTo(EntryRepair.DAMAGED);
        owner.device.readFails = () -> false;
        assertThat(inspect()).isEqualTo(Shard.END);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keysWithOneFingerprintAreToldApart(boolean bothDamaged) {
        long[] twins = twins();
        owner.set(map, twins[0], value(twins[0]), 0);
        owner.fill(map, 0, KEYS, RepairerTest::value);
        int firstPartBytes = owner.device.length;
        owner.set(map, twins[1], value(twins[1]), 0);
        owner.fill(map, KEYS, 2 * KEYS, RepairerTest::value);
        for (int at = 100; at < (bothDamaged ? owner.device.length : firstPartBytes); at += 4096) {
            owner.device.flipBit(at);
        }

        assertThat(owner.get(map, twins[1])).isEqualTo(value(twins[1]));
        assertThat(owner.get(map, twins[0])).isEqualTo(value(twins[0]));
        assertThat(owner.disk.repairedEntries()).isEqualTo(bothDamaged ? 2 : 1);
    }

    @Test
    void anEntryThatNoReplicaHasIsCountedOnce() {
        owner.backup = null;
        owner.fill(map, 0, KEYS, RepairerTest::value);
        owner.device.readFails = () -> true;

        for (int tries = 0; tries < 3; tries++) {
            assertThatThrownBy(() -> owner.get(map, 0))
                    .isInstanceOf(DiskFault.class)
                    .hasMessageContaining("No backup has it");
        }

        assertThat(owner.disk.lostEntries()).isEqualTo(1);
        owner.set(map, 0, value(1), 0);
        assertThat(owner.get(map, 0)).isEqualTo(value(1));
        owner.device.readFails = () -> false;
    }

    private void repair(Damage damage) {
        byte[] question = repairer.question(damage);
        byte[] answer = backup.parked(() -> new Repairer(backup.maps.objects()).answer(damage.partition(), question));
        if (!repairer.restore(damage, littleEndian(answer), bytes -> hasRoom)) {
            repairer.repairOf(damage.partition()).lose(damage);
        }
    }

    private long inspect() {
        long[] cursor = {0};
        while (cursor[0] != Shard.END && cursor[0] != EntryRepair.DAMAGED) {
            cursor[0] = owner.parked(() -> repairer.inspect(0, cursor[0], any -> true));
        }
        return cursor[0];
    }

    /** Two negative keys of one partition that a slot on disk cannot tell apart. */
    private long[] twins() {
        Map<Long, Long> seen = new HashMap<>();
        for (long number = -1; ; number--) {
            Key key = owner.keyOf(number);
            long fingerprint = key.hash(owner.store.hashSeed()) >>> (Long.SIZE - FINGERPRINT_BITS);
            Long earlier = seen.put(fingerprint * DiskRig.PARTITIONS + key.partition(), number);
            if (earlier != null) {
                return new long[] {earlier, number};
            }
        }
    }

    private static DiskRig rig(int memoryBytes) {
        return new DiskRig(Memory.DRAM, memoryBytes, new DiskTier.Settings(64 * MIB, false, 0, false));
    }

    private static byte[] value(long key) {
        return DiskRig.noise(900, key);
    }
}
