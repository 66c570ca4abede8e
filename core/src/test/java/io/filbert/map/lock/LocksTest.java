package io.filbert.map.lock;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static io.filbert.store.Serialized.string;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.TestSettings;
import io.filbert.map.TestWrite;
import io.filbert.map.eviction.Eviction;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Replicator;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.RequestException;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocksTest {
    private static final MapSettings SETTINGS = TestSettings.of(Eviction.NONE);
    private static final Holder ANN = new Holder(new UUID(1, 1), 1);
    private static final Holder ANN_TOO = new Holder(ANN.client(), 2);
    private static final Holder BOB = new Holder(new UUID(2, 2), 1);
    private static final Holder CAT = new Holder(new UUID(3, 3), 1);
    private static final long FOREVER = -1;
    private static final long PATIENT = Long.MAX_VALUE;

    private final List<String> heard = new ArrayList<>();
    private long nowMillis = 1000;
    private long lastReference;

    private final Side owner = new Side(0);
    private final Side backup = new Side(777_000);
    private final Locks locks = owner.shard.locks();
    private final GridMap map = owner.map();
    private final Key key = key(1);

    /** A member with one partition. The owner's effects reach the backup at once. */
    private final class Side implements EffectConsumer {
        final StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 4 << 10, 1, 1);
        final Maps maps;
        final MapShard shard;
        Side follower;

        Side(long skewMillis) {
            maps = new Maps(new ObjectStore(rig.store, () -> nowMillis + skewMillis, this), name -> SETTINGS);
            shard = maps.shardOf(0);
        }

        GridMap map() {
            return maps.get(new NameKey().set("orders"));
        }

        boolean isLocked(int number) {
            return shard.locks().isLocked(map(), rig.key(number(number)));
        }

        @Override
        public Outcome admit(StoredObject map, int partition, int bytes) {
            return Outcome.APPLIED;
        }

        @Override
        public boolean wants(StoredObject map, int partition) {
            return follower != null;
        }

        @Override
        public Reservation reserve(StoredObject map, Effect effect) {
            ByteBuffer encoded = ByteBuffer.wrap(EffectFormat.encode(map, effect));
            return () -> follower.shard.entries().replicator().apply(0, encoded, false);
        }
    }

    LocksTest() {
        owner.follower = backup;
    }

    @AfterEach
    void close() {
        owner.rig.close();
        backup.rig.close();
    }

    @Test
    void aLockIsReentrantAndBelongsToOneThread() {
        assertThat(List.of(lock(ANN), lock(ANN))).containsOnly(Outcome.APPLIED);
        assertThat(List.of(lock(ANN_TOO), lock(BOB))).containsOnly(Outcome.BLOCKED);
        assertThat(unlock(ANN_TOO)).isEqualTo(Outcome.SKIPPED);
        assertThat(locks.letsWrite(map, key, ANN_TOO)).isFalse();
        assertThat(locks.letsWrite(map, key, new Holder(ANN.client(), Holder.ANY_THREAD)))
                .isTrue();
        assertThat(locks.letsWrite(map, key(2), BOB)).isTrue();

        unlock(ANN);
        assertThat(backup.isLocked(1)).isTrue();
        unlock(ANN);

        assertThat(unlock(ANN)).isEqualTo(Outcome.SKIPPED);
        assertThat(owner.maps.lockBudget().locks() + backup.maps.lockBudget().locks())
                .isZero();
    }

    @Test
    void aCallThatIsRepeatedAfterAFailoverCountsOnce() {
        Locks successor = backup.shard.locks();
        locks.lock(map, key, ANN, 1, FOREVER, true);
        assertThat(successor.lock(backup.map(), key, ANN, 1, FOREVER, true)).isEqualTo(Outcome.APPLIED);
        locks.lock(map, key, ANN, 1, FOREVER, true);
        locks.unlock(map, key, ANN, 2);
        locks.lock(map, key, ANN, 1, FOREVER, true);
        assertThat(locks.lock(map, key, BOB, 1, FOREVER, true)).isEqualTo(Outcome.APPLIED);
        assertThat(successor.unlock(backup.map(), key, ANN, 2)).isEqualTo(Outcome.APPLIED);

        locks.forceUnlock(map, key, CAT, 1);
        locks.lock(map, key, ANN, 3, FOREVER, true);
        successor.forceUnlock(backup.map(), key, CAT, 1);
        assertThat(backup.isLocked(1)).isTrue();
    }

    @Test
    void aLeaseEndsAllHoldsAndIsReplacedByTheNextLock() {
        locks.lock(map, key, ANN, 1, 100, true);
        locks.lock(map, key, ANN, 2, 500, true);
        nowMillis += 500;
        step(true);
        assertThat(List.of(owner.isLocked(1), backup.isLocked(1))).containsOnly(true);

        nowMillis++;
        step(false);
        assertThat(backup.shard.locks().clients()).containsExactly(ANN.client());
        step(true);
        assertThat(backup.shard.locks().clients()).isEmpty();
    }

    @Test
    void waitersAreCalledOneAtATimeAndInOrder() {
        lock(ANN);
        await("bob", BOB, PATIENT);
        await("cat", CAT, PATIENT);
        nowMillis += WaitQueue.POLL_MILLIS + 1;
        step(true);
        await("cat", CAT, PATIENT);
        await("bob", BOB, PATIENT);
        unlock(ANN);

        assertThat(heard).containsExactly("bob false", "cat false", "bob true");
        assertThat(List.of(lock(ANN), lock(CAT))).containsOnly(Outcome.BLOCKED);
        assertThat(locks.letsWrite(map, key, BOB)).isTrue();
        assertThat(heard).endsWith("bob true", "cat true");
        assertThat(lock(CAT)).isEqualTo(Outcome.APPLIED);
    }

    @Test
    void aWaiterThatHasTimedOutOrVanishedLosesItsPlace() {
        lock(ANN);
        await("impatient", ANN_TOO, 10);
        await("vanished", BOB, PATIENT);
        await("cat", CAT, PATIENT);
        nowMillis += 11;
        unlock(ANN);
        assertThat(heard).containsExactly("impatient false", "vanished true");

        nowMillis += WaitQueue.GRACE_MILLIS + 1;
        step(true);
        assertThat(heard).endsWith("cat true");
        step(false);
        assertThat(owner.maps.lockBudget().locks()).isZero();
        assertThat(owner.maps.objects().waiters).hasValue(0);
    }

    @Test
    void clearSparesLockedEntriesOnEveryReplicaAndDestroyDoesNot() {
        for (int i = 0; i < 1000; i++) {
            put(i, 0);
        }
        lock(ANN);
        owner.shard.entries().clear(map, 0, Effect.Kind.CLEARED, null);
        assertThat(List.of(map.entries(), backup.map().entries())).containsOnly(1L);
        assertThat(owner.shard.peek(map, key)).isNotNull();

        await("bob", BOB, PATIENT);
        owner.shard.entries().clear(map, 0, Effect.Kind.DESTROYED, null);
        assertThat(map.isRetired()).isTrue();
        assertThat(backup.isLocked(1)).isFalse();
        assertThat(heard).hasSize(1);
    }

    @Test
    void aLockedEntryDoesNotExpireButALockRevivesNone() {
        put(1, 10);
        put(2, 10);
        lock(ANN);
        nowMillis += 11;
        locks.lock(map, key(2), ANN, 9, FOREVER, true);
        owner.shard.expirer().step(partition -> true);

        List<Integer> scanned = new ArrayList<>();
        owner.shard.scan(map, 0, Shard.START, entry -> scanned.add(entry.keyLength()));
        assertThat(scanned).hasSize(1);
        assertThat(owner.shard.peek(map, key)).isNotNull();
        assertThat(owner.shard.peek(map, key(2))).isNull();

        unlock(ANN);
        nowMillis++;
        owner.shard.expirer().step(partition -> true);
        assertThat(backup.map().entries()).isZero();
    }

    @Test
    void aCopyCarriesLocksWithTheirRemainingLeaseAndAMergeDoesNot() {
        owner.follower = null;
        locks.lock(map, key, ANN, 1, 500, true);
        nowMillis += 200;
        Replicator.Copy copy = owner.shard.entries().replicator().copy(0, 0, 0, 7, 1 << 10);
        ByteBuffer effects = ByteBuffer.wrap(copy.effects, 0, copy.length);

        backup.shard.entries().replicator().merge(0, effects, 1);
        assertThat(backup.isLocked(1)).isFalse();
        backup.shard.entries().replicator().apply(0, effects, false);
        nowMillis += 300;
        assertThat(backup.isLocked(1)).isTrue();
        nowMillis += 2;
        assertThat(backup.isLocked(1)).isFalse();

        owner.shard.entries().replicator().drop(0, 7);
        assertThat(owner.maps.lockBudget().locks()).isZero();
    }

    @Test
    void locksAreBoundedInNumberAndBytesAndGoWithTheirClient() {
        owner.follower = null;
        Key tooLong = owner.rig.key(bytes(LockBudget.MAX_KEY_BYTES + 1, 0));
        assertThatThrownBy(() -> locks.lock(map, tooLong, ANN, 1, FOREVER, true))
                .hasMessageContaining("at most 65536 bytes");
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 300; i++) {
                        locks.lock(map, owner.rig.key(bytes(60_000, i)), BOB, 1, FOREVER, true);
                    }
                })
                .hasMessageContaining("16 MiB");
        assertThat(locks.releaseAll(BOB.client(), partition -> true)).isFalse();

        for (int i = 0; i < LockBudget.MAX_LOCKS; i++) {
            locks.lock(map, key(i), ANN, 0, FOREVER, true);
        }
        assertThatThrownBy(() -> locks.lock(map, key(-1), ANN, 1, FOREVER, true))
                .isInstanceOf(RequestException.class);
        assertThat(lock(ANN)).as("one more hold takes no room").isEqualTo(Outcome.APPLIED);
        while (locks.releaseAll(ANN.client(), partition -> true)) {
            assertThat(owner.maps.lockBudget().locks()).isLessThan(LockBudget.MAX_LOCKS);
        }
        assertThat(owner.maps.lockBudget().keyBytes).hasValue(0);
    }

    private Outcome lock(Holder caller) {
        return locks.lock(map, key, caller, ++lastReference, FOREVER, true);
    }

    private Outcome unlock(Holder caller) {
        return locks.unlock(map, key, caller, ++lastReference);
    }

    private void await(String name, Holder caller, long patienceMillis) {
        locks.await(map, key, caller, patienceMillis, tryNow -> heard.add(name + " " + tryNow));
    }

    private void put(int number, long ttlMillis) {
        owner.shard.write(map, TestWrite.of(key(number), asValue(string("v"))).living(ttlMillis, 0), null);
    }

    private Key key(int number) {
        return owner.rig.key(number(number));
    }

    private void step(boolean serves) {
        owner.shard.entries().waitQueues().tick(partition -> serves);
        locks.step(partition -> serves);
    }
}
