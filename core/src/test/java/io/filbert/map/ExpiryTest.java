package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** An owner and its backup, each on a clock of its own, against a model. */
class ExpiryTest {
    private static final int PARTITIONS = 3;
    private static final long BACKUP_CLOCK_AHEAD = 7_777_777;

    private long now = 1_800_000_000_000L;

    private final class Node implements EffectConsumer, AutoCloseable {
        final StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 8 << 20, 2 << 10, 1, PARTITIONS);
        final List<Long> expired = new ArrayList<>();
        final Maps maps;
        final MapShard shard;
        final GridMap map;
        Node backup;
        int touches;

        Node(MapSettings settings, long clockAhead) {
            maps = new Maps(new ObjectStore(rig.store, () -> now + clockAhead, this), name -> settings);
            shard = maps.shardOf(0);
            map = maps.get(new NameKey().set("m"));
        }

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
            Effect.Kind kind = effect.kind;
            int partition = effect.partition;
            byte[] key = new byte[kind.hasKey() ? effect.key.length() : 0];
            if (kind.hasKey()) {
                effect.key.copyTo(Serialized.littleEndian(key), 0);
            }
            ByteBuffer encoded = ByteBuffer.wrap(EffectFormat.encode(map, effect));
            return () -> {
                if (kind == Effect.Kind.EXPIRED) {
                    expired.add(ByteBuffer.wrap(key).getLong(8));
                }
                touches += kind == Effect.Kind.TOUCHED ? 1 : 0;
                assertTrue(backup == null || backup.shard.entries().replicator().apply(partition, encoded, false));
            };
        }

        Key key(long id) {
            return rig.key(number(id));
        }

        void set(long id, int length, long ttlMillis, long maxIdleMillis) {
            Write write = TestWrite.of(key(id), asValue(bytes(length, id))).living(ttlMillis, maxIdleMillis);
            assertEquals(Outcome.APPLIED, shard.write(map, write, null));
        }

        EntryMeta meta(long id) {
            return shard.peek(map, key(id)).readMeta(new EntryMeta());
        }

        void sweep() {
            while (shard.expirer().step(partition -> true)) {
                shard.shard().upkeep(true);
            }
        }

        /** Merges all its entries into another node. */
        void mergeInto(Node winner) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                Replicator.Copy copy = shard.entries().replicator().copy(partition, 0, 0, 7, 1 << 20);
                ByteBuffer effects = ByteBuffer.wrap(copy.effects, 0, copy.length);
                assertEquals(
                        Outcome.APPLIED, winner.shard.entries().replicator().merge(0, effects, 1));
            }
        }

        @Override
        public void close() {
            rig.close();
        }
    }

    private record Life(long ttlDeadline, long maxIdleMillis, long deadline) {
        static Life start(long now, long ttlMillis, long maxIdleMillis) {
            return new Life(ttlMillis == 0 ? Long.MAX_VALUE : now + ttlMillis, maxIdleMillis, 0).used(now);
        }

        Life used(long now) {
            return new Life(
                    ttlDeadline,
                    maxIdleMillis,
                    maxIdleMillis == 0 ? ttlDeadline : Math.min(ttlDeadline, (now + maxIdleMillis + 1) / 2 * 2));
        }
    }

    @Property(seed = "5", tries = 12)
    void entriesGoAtTheirDeadlineOnceAndNeverEarlyOnABackup(@ForAll long seed) {
        Random random = new Random(seed);
        MapSettings settings = settings(random.nextBoolean() ? "per-entry-stats" : "PUT_IF_ABSENT", 0);
        Map<Long, Life> model = new HashMap<>();
        List<Long> due = new ArrayList<>();
        try (Node owner = new Node(settings, 0);
                Node backup = new Node(settings, BACKUP_CLOCK_AHEAD)) {
            owner.backup = backup;
            for (int step = 0; step < 12_000; step++) {
                long id = random.nextInt(1500);
                int action = random.nextInt(100);
                if (action < 45) {
                    // The first writes have no deadline, so that full segments have to be widened.
                    long ttl = step < 3000 || random.nextBoolean() ? 0 : 1 + random.nextInt(3000);
                    long idle = step < 3000 || random.nextInt(3) > 0 ? 0 : 1 + random.nextInt(3000);
                    owner.set(id, random.nextInt(300), ttl, idle);
                    model.put(id, Life.start(now, ttl, idle));
                } else if (action < 85) {
                    assertEquals(model.containsKey(id), owner.shard.get(owner.map, owner.key(id)) != null);
                    model.computeIfPresent(id, (key, life) -> life.used(now));
                } else if (action < 90) {
                    Outcome removal = owner.shard.write(owner.map, TestWrite.of(owner.key(id), null), null);
                    assertEquals(model.remove(id) != null, removal == Outcome.APPLIED);
                } else if (action < 93) {
                    long ttl = random.nextInt(2000);
                    owner.shard.setTtl(
                            owner.map, TestWrite.of(owner.key(id), null).living(ttl, -1));
                    model.computeIfPresent(id, (key, life) -> Life.start(now, ttl, life.maxIdleMillis));
                } else {
                    now += random.nextInt(30);
                    model.entrySet().removeIf(entry -> entry.getValue().deadline < now && due.add(entry.getKey()));
                }
                if (step % 500 == 499) {
                    assertEquals(model.size(), visibleInScans(owner));
                    owner.sweep();
                    assertThat(owner.expired.stream().sorted().toList())
                            .isEqualTo(due.stream().sorted().toList());
                    assertEquals(model.size(), owner.map.entries());
                    assertEquals(model.size(), backup.map.entries());
                    model.forEach((key, life) -> checkBackup(backup, key, life));
                }
            }
        }
    }

    @Example
    void aBackupHearsOfReadsOncePerStep() {
        try (Node owner = new Node(settings("PUT_IF_ABSENT", 60_000), 0)) {
            owner.set(1, 10, -1, -1);
            for (int read = 0; read < 1000; read++) {
                now += 10;
                assertThat(owner.shard.get(owner.map, owner.key(1))).isNotNull();
            }
            assertThat(owner.touches).isEqualTo(10);
        }
    }

    @Example
    void anEntryThatNobodyMayReapWaitsForTheNextSweep() {
        try (Node node = new Node(settings("PUT_IF_ABSENT", 0), 0)) {
            node.set(1, 10, 5, 0);
            node.set(2, 10, Long.MAX_VALUE, Long.MAX_VALUE - 1);
            now += 6;
            assertThat(node.shard.expirer().step(partition -> false)).isFalse();
            assertThat(node.map.entries()).isEqualTo(2);
            node.sweep();
            assertThat(node.expired).containsExactly(1L);
        }
    }

    @Example
    void onlyEntriesWithADeadlinePayForIt() {
        try (Node plain = new Node(settings("PUT_IF_ABSENT", 0), 0);
                Node expiring = new Node(settings("PUT_IF_ABSENT", 0), 0)) {
            for (long id = 0; id < 20_000; id++) {
                plain.set(id, 100, -1, -1);
                expiring.set(id, 100, 60_000, -1);
            }
            // A wide slot, and a word for the time-to-live in the record.
            assertThat((expiring.map.bytes() - plain.map.bytes()) / 20_000.0).isBetween(8.0, 20.0);
        }
    }

    @Example
    void eachMergePolicyPicksItsWinner() {
        // The loser's entry is older, but was read later and more often, and expires sooner.
        Map<String, Boolean> loserWins = Map.of(
                "PUT_IF_ABSENT", false,
                "PASS_THROUGH", true,
                "LATEST_UPDATE", false,
                "LATEST_ACCESS", true,
                "HIGHER_HITS", true,
                "EXPIRATION_TIME", false);
        loserWins.forEach((policy, expected) -> {
            try (Node winner = new Node(settings(policy, 0), 0);
                    Node loser = new Node(settings(policy, 0), 0)) {
                loser.set(1, 10, 10_000, 0);
                loser.set(2, 10, 0, 0);
                now += 10;
                winner.set(1, 20, 20_000, 0);
                now += 10;
                loser.shard.get(loser.map, loser.key(1));

                loser.mergeInto(winner);

                assertThat(winner.meta(1).ttlMillis).as(policy).isEqualTo(expected ? 10_000 : 20_000);
                assertThat(winner.map.entries()).as(policy).isEqualTo(2);
            }
        });
    }

    @Test
    void aMergeLeavesItToTheDatabaseWhichSideWasTheLast() {
        try (Node winner = new Node(settings("PASS_THROUGH", 0), 0);
                Node loser = new Node(settings("PASS_THROUGH", 0), 0)) {
            winner.map.backed = () -> true;
            List.of(1, 2, 3).forEach(id -> loser.set(id, 10, 0, 0));
            winner.set(1, 10, 0, 0);
            winner.set(2, 20, 0, 0);

            loser.mergeInto(winner);

            assertThat(winner.shard.peek(winner.map, winner.key(1)))
                    .as("the same on both sides")
                    .isNotNull();
            assertThat(winner.shard.peek(winner.map, winner.key(2)))
                    .as("written on one")
                    .isNull();
            assertThat(winner.shard.peek(winner.map, winner.key(3)))
                    .as("perhaps deleted")
                    .isNull();
        }
    }

    private void checkBackup(Node backup, long id, Life life) {
        long deadline = backup.shard
                .shard()
                .find(backup.map.keyspace(), backup.key(id))
                .words()
                .deadline();
        if (life.deadline == Long.MAX_VALUE) {
            assertEquals(0, deadline);
        } else {
            assertThat(deadline - BACKUP_CLOCK_AHEAD - life.deadline).isBetween(0L, 2 + life.maxIdleMillis / 8);
        }
    }

    private static int visibleInScans(Node node) {
        List<EntryRecord> seen = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            node.shard.scan(node.map, partition, Shard.START, seen::add);
        }
        return seen.size();
    }

    private static MapSettings settings(String policy, long maxIdleMillis) {
        boolean stats = policy.equals("per-entry-stats");
        return new MapSettings(
                1,
                0,
                0,
                0,
                stats ? MergePolicy.PUT_IF_ABSENT : MergePolicy.valueOf(policy),
                0,
                maxIdleMillis,
                stats,
                Eviction.NONE,
                List.of(),
                Set.of());
    }
}
