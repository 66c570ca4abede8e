package io.filbert.object;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static io.filbert.store.Serialized.string;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.failure.NoMemoryException;
import io.filbert.map.GridMap;
import io.filbert.map.LoneOwner;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.TestSettings;
import io.filbert.map.TestWrite;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Evictor;
import io.filbert.map.lock.Holder;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every kind of change reaches the store and both of two consumers, or none of the three. */
class ReservationTest {
    private static final Holder ANN = new Holder(new UUID(1, 1), 1);
    private static final long PLAIN = 1;
    private static final long IDLE = 2;
    private static final long LEASED = 3;
    private static final long ABSENT = 4;
    private static final int MAX_ENTRIES = 3;

    private final StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 4 << 10, 1, 1);
    private final Recorder backup = new Recorder();
    private final Recorder listener = new Recorder();
    private long nowMillis = 1000;
    private final Maps maps = new Maps(
            new ObjectStore(rig.store, () -> nowMillis, backup.andThen(listener)),
            name -> TestSettings.of(new Eviction(Eviction.Policy.LRU, Eviction.Limit.PER_NODE, MAX_ENTRIES)));
    private final MapShard shard = maps.shardOf(0);
    private final GridMap map = maps.get(new NameKey().set("orders"));

    enum Change {
        ADD(Effect.Kind.ADDED, test -> test.set(ABSENT, string("new"))),
        UPDATE(Effect.Kind.UPDATED, test -> test.set(PLAIN, string("new"))),
        REWRITE(Effect.Kind.UPDATED, test -> test.shard.rewrite(test.map, test.write(PLAIN, string("new")))),
        SET_TTL(
                Effect.Kind.RETIMED,
                test -> test.shard.setTtl(test.map, test.write(PLAIN, null).living(5000, 0))),
        REMOVE(Effect.Kind.REMOVED, test -> test.set(PLAIN, null)),
        MERGE(Effect.Kind.MERGED, test -> test.shard.entries().replicator().merge(0, test.putEffect(ABSENT), 1)),
        TOUCH(Effect.Kind.TOUCHED, 5000, test -> test.shard.use(test.map, test.key(IDLE))),
        EXPIRE_ON_READ(Effect.Kind.EXPIRED, 11_000, test -> test.shard.use(test.map, test.key(IDLE))),
        EXPIRE_BY_SWEEP(Effect.Kind.EXPIRED, 11_000, ReservationTest::sweep),
        EVICT(Effect.Kind.EVICTED, test -> new Evictor(test.maps, new LoneOwner()).upkeep()),
        LOCK(Effect.Kind.STATE, test -> test.shard.locks().lock(test.map, test.key(PLAIN), ANN, 2, -1, true)),
        UNLOCK(Effect.Kind.STATE, test -> test.shard.locks().unlock(test.map, test.key(LEASED), ANN, 2)),
        END_LEASE(Effect.Kind.STATE, 21_000, test -> test.shard.locks().step(partition -> true)),
        CLEAR(Effect.Kind.CLEARED, test -> test.shard.entries().clear(test.map, 0, Effect.Kind.CLEARED, null)),
        DESTROY(Effect.Kind.DESTROYED, test -> test.shard.entries().clear(test.map, 0, Effect.Kind.DESTROYED, null));

        final Effect.Kind kind;
        final long afterMillis;

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
        final Consumer<ReservationTest> action;

        Change(Effect.Kind kind, Consumer<ReservationTest> action) {
            this(kind, 0, action);
        }

        Change(Effect.Kind kind, long afterMillis, Consumer<ReservationTest> action) {
            this.kind = kind;
            this.afterMillis = afterMillis;
            this.action = action;
        }
    }

    private static final class Recorder implements EffectConsumer {
        final List<Effect.Kind> published = new ArrayList<>();
        int refusals;
        int open;
        boolean refuses;
        boolean breaks;

        @Override
        public Outcome admit(StoredObject map, int partition, int bytes) {
            return Outcome.APPLIED;
        }

        @Override
        public boolean wants(StoredObject map, int partition) {
            return true;
        }

        @Override
        public Reservation reserve(StoredObject map, Effect effect) {
            if (refuses) {
                refusals++;
                throw NoMemoryException.ofBuffer(1);
            }
            Effect.Kind kind = effect.kind;
            open++;
            return new Reservation() {
                @Override
                public void publish() {
                    if (breaks) {
                        throw new IllegalStateException("broken");
                    }
                    open--;
                    published.add(kind);
                }

                @Override
                public void cancel() {
                    open--;
                }
            };
        }
    }

    /** The map has one entry more than its limit. */
    @BeforeEach
    void fill() {
        maps.objects().setOwned(0, true);
        set(0, string("old"));
        set(PLAIN, string("old"));
        shard.write(map, write(IDLE, string("old")).living(0, 10_000), null);
        set(LEASED, string("old"));
        shard.locks().lock(map, key(LEASED), ANN, 1, 20_000, true);
        backup.published.clear();
        listener.published.clear();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @EnumSource
    void aChangeThatOneConsumerRefusesHappensNowhereAndCanBeMadeLater(Change change) {
        nowMillis += change.afterMillis;
        String before = state();
        listener.refuses = true;

        try {
            change.action.accept(this);
        } catch (NoMemoryException refusal) {
            assertThat(change).as("nobody is there to tell").isNotIn(Change.EVICT, Change.EXPIRE_BY_SWEEP);
        }

        assertThat(listener.refusals).isPositive();
        assertThat(state()).isEqualTo(before);
        assertThat(backup.published).isEmpty();
        assertThat(backup.open).isZero();

        listener.refuses = false;
        change.action.accept(this);

        assertThat(state()).isNotEqualTo(before);
        assertThat(backup.published).containsExactly(change.kind).isEqualTo(listener.published);
    }

    @ParameterizedTest
    @EnumSource
    void aFailureAfterTheChangeStopsTheMemberBeforeItsShardIsLeft(Change change) {
        nowMillis += change.afterMillis;
        listener.breaks = true;
        List<Boolean> stopsUnderLock = new ArrayList<>();
        Thread.currentThread()
                .setUncaughtExceptionHandler((thread, error) -> stopsUnderLock.add(Thread.holdsLock(shard.shard())));
        try {
            assertThatThrownBy(() -> {
                        if (change == Change.EVICT) {
                            change.action.accept(this);
                        }
                        synchronized (shard.shard()) {
                            change.action.accept(this);
                        }
                    })
                    .isInstanceOf(Error.class)
                    .hasRootCauseMessage("broken");
        } finally {
            Thread.currentThread().setUncaughtExceptionHandler(null);
        }
        assertThat(stopsUnderLock).containsExactly(true);
    }

    @Test
    void aWriteThatTheStoreRefusesGivesItsReservationsBack() {
        GridMap plain = maps.get(new NameKey().set("other"));
        int stored = 0;
        while (shard.write(plain, write(stored, bytes(200 << 10, 0)), null) == Outcome.APPLIED) {
            stored++;
        }

        assertThat(listener.published).hasSize(stored).isEqualTo(backup.published);
        assertThat(List.of(backup.open, listener.open)).containsOnly(0);
    }

    private String state() {
        List<String> entries = new ArrayList<>();
        shard.shard()
                .scan(
                        map.keyspace(),
                        0,
                        Shard.START,
                        entry -> entries.add(
                                ByteBuffer.wrap(Serialized.valueOf(entry)).hashCode() + " " + entry.version() + " "
                                        + entry.words().deadline()));
        return entries + " " + maps.lockBudget().locks + " " + map.quota().ownedEntries();
    }

    private void sweep() {
        for (int step = 0; step < 10; step++, nowMillis++) {
            shard.expirer().step(partition -> true);
        }
    }

    private ByteBuffer putEffect(long id) {
        Effect effect = new Effect();
        effect.key = key(id);
        effect.value = asValue(string("merged"));
        return ByteBuffer.wrap(EffectFormat.encode(map, effect));
    }

    private void set(long id, byte[] value) {
        shard.write(map, write(id, value), null);
    }

    private TestWrite write(long id, byte[] value) {
        return TestWrite.of(key(id), value == null ? null : asValue(value));
    }

    private Key key(long id) {
        return rig.key(number(id));
    }
}
