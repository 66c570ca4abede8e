package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Replicas;
import io.filbert.object.OwnerComparison;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Stands between the cluster and a member's real replicas. It checks that the cluster holds the right lock and no other,
 * and adds the faults of memory and disks. For {@link CacheClients}, effects and chunks travel behind the true time at
 * which they were made, so that their delay can be measured.
 */
final class SimReplicas implements Replicas {
    static final long UNSQUEEZED = Long.MAX_VALUE / 2;

    private final SimMember member;
    private final World world;
    private final Store store;
    private final Replicas real;
    private final int[] roles;
    private final BitSet reading = new BitSet();
    final SimDamage damage;
    long capacityBytes = UNSQUEEZED;
    long reserveBytes;

    /** What the owners are told that they may rely on. More than the reserve stands for a wrong estimate. */
    long allowanceBytes = Long.MAX_VALUE;

    long promisedBytes;
    double shortOfRoomChance;

    SimReplicas(SimMember member, World world, Store store, Replicas real) {
        this.member = member;
        this.world = world;
        this.store = store;
        this.real = real;
        damage = new SimDamage(member, world);
        roles = new int[store.partitionCount()];
        Arrays.fill(roles, -1);
    }

    int role(int partition) {
        return roles[partition];
    }

    long usedBytes() {
        long bytes = 0;
        for (StoredObject object : member.engine.objects().all()) {
            bytes += object.bytes();
        }
        return bytes;
    }

    /** What {@link #capacityBytes} leaves. */
    long unsqueezedBytes() {
        return capacityBytes == UNSQUEEZED ? UNSQUEEZED : Math.max(0, capacityBytes - usedBytes() - promisedBytes);
    }

    /** The value of one of the {@link Workload}'s keys. */
    int get(int key) {
        byte[] bytes = Numbers.key(key, roles.length);
        Key view = new Key().wrap(store, HeapMessageWriter.littleEndian(bytes), 0, bytes.length);
        Shard shard = store.shardOf(view.partition());
        synchronized (shard) {
            EntryRecord entry = shard.find(member.map(world.mapNameOf(key)).keyspace(), view);
            return entry == null ? 0 : Numbers.in(entry);
        }
    }

    /** The {@link Workload}'s entries in a partition. */
    Map<Integer, Integer> entries(int partition) {
        Map<Integer, Integer> entries = new TreeMap<>();
        scan(partition, (object, entry) -> entries.put(Numbers.inKeyOf(entry), Numbers.in(entry)));
        return entries;
    }

    /** Visits each entry that is stored, whether or not it has expired. */
    void scan(int partition, BiConsumer<StoredObject, EntryRecord> visitor) {
        Shard shard = store.shardOf(partition);
        synchronized (shard) {
            for (StoredObject object : member.engine.objects().all()) {
                shard.scan(object.keyspace(), partition, Shard.START, entry -> {
                    visitor.accept(object, entry);
                    return true;
                });
            }
        }
    }

    Replication replicationOf(int key) {
        return member.map(world.mapNameOf(key)).replication(world.partitionOf(key));
    }

    /** Stores an effect behind the cluster's back. */
    void force(int partition, ByteBuffer effect) {
        synchronized (lock(partition)) {
            real.apply(partition, effect);
        }
    }

    /** Returns an array of at least that length. */
    byte[] stamped(byte[] effects, int length) {
        return world.cacheClients == null
                ? effects
                : ByteBuffer.allocate(Long.BYTES + length)
                        .putLong(world.clock.now())
                        .put(effects, 0, length)
                        .array();
    }

    private ByteBuffer unstamped(int partition, ByteBuffer effects) {
        if (world.cacheClients == null) {
            return effects;
        }
        ByteBuffer rest = effects.slice();
        world.cacheClients.sawDelay(partition, world.clock.now() - rest.getLong());
        return rest;
    }

    /** A read ends only when simulated time has passed, so whoever waits for it in a loop waits for ever. */
    private boolean isReadingFromDisk(int partition) {
        if (!reading.get(partition) && shortOfRoomChance > 0 && world.clock.chance(shortOfRoomChance)) {
            reading.set(partition);
            member.later(world.clock.upTo(5 * Scheduler.MILLIS), () -> {
                reading.clear(partition);
                member.cluster.onRoom();
            });
        }
        return reading.get(partition);
    }

    private void checkLock(int partition) {
        for (Shard shard : store.shards()) {
            if (Thread.holdsLock(shard) != shard.equals(store.shardOf(partition))) {
                throw new AssertionError("Wrong locks held for partition " + partition);
            }
        }
    }

    @Override
    public Object lock(int partition) {
        return real.lock(partition);
    }

    @Override
    public Result apply(int partition, ByteBuffer effects) {
        return apply(partition, effects, real::apply);
    }

    @Override
    public Result applyNext(int partition, ByteBuffer effect) {
        return apply(partition, effect, real::applyNext);
    }

    private Result apply(int partition, ByteBuffer effects, BiFunction<Integer, ByteBuffer, Result> storing) {
        checkLock(partition);
        boolean stores = effects.remaining() > Workload.MAX_REMOVAL_BYTES;
        if (stores && capacityBytes != UNSQUEEZED && usedBytes() + effects.remaining() > capacityBytes + reserveBytes) {
            return Result.FULL;
        }
        if (shortOfRoomChance > 0 && world.clock.chance(shortOfRoomChance)) {
            // The effects may be stored although they have to be offered again.
            if (world.clock.chance(0.5)) {
                real.apply(partition, unstamped(partition, effects));
            }
            member.later(world.clock.upTo(50 * Scheduler.MILLIS), member.cluster::onRoom);
            return Result.SHORT_OF_ROOM;
        }
        return storing.apply(partition, unstamped(partition, effects));
    }

    @Override
    public Chunk copy(int partition, long cursor, int from, int to, int maxBytes) {
        checkLock(partition);
        return awaitsDisk(partition, from, to)
                ? Chunk.PENDING
                : stamped(real.copy(partition, cursor, from, to, maxBytes));
    }

    @Override
    public Comparison compareAsOwner(int partition, int from, int to, int stepBytes) {
        if (world.sabotage == Sabotage.SKIP_LEVELLING) {
            return heard -> new Step(new byte[0], new Chunk(new byte[0], 0, END), false);
        }
        Comparison owner = real.compareAsOwner(partition, from, to, stepBytes);
        boolean[] begun = {false};
        return heard -> {
            checkLock(partition);
            if (begun[0] && awaitsDisk(partition, from, to)) {
                return Step.PENDING;
            }
            begun[0] = true;
            Step step = owner.step(heard);
            byte[] note = step.note().length == 0 ? step.note() : stamped(step.note(), step.note().length);
            return new Step(note, stamped(step.effects()), false);
        };
    }

    @Override
    public Comparison compareAsLearner(int partition, int stepBytes) {
        Comparison learner = real.compareAsLearner(partition, stepBytes);
        if (world.cacheClients != null) {
            world.cacheClients.sawDelay(partition, OwnerComparison.TOLERANCE_MILLIS * Scheduler.MILLIS);
        }
        return heard -> {
            checkLock(partition);
            if (isReadingFromDisk(partition)) {
                return Step.PENDING;
            }
            Step step = learner.step(unstamped(partition, heard));
            return new Step(
                    step.note(),
                    stamped(step.effects()),
                    !damage.keysIn(partition, 0, ALL).isEmpty());
        };
    }

    private boolean awaitsDisk(int partition, int from, int to) {
        if (isReadingFromDisk(partition)) {
            return true;
        }
        List<Integer> damaged = damage.keysIn(partition, from, to);
        if (!damaged.isEmpty()) {
            damage.read(damaged.get(0), member.cluster::onRoom);
        }
        return !damaged.isEmpty();
    }

    private Chunk stamped(Chunk chunk) {
        return world.cacheClients == null
                ? chunk
                : new Chunk(stamped(chunk.effects(), chunk.length()), Long.BYTES + chunk.length(), chunk.nextCursor());
    }

    @Override
    public long inspect(int partition, long cursor, int from, int to) {
        checkLock(partition);
        List<Integer> damaged = damage.keysIn(partition, from, to);
        if (world.sabotage == Sabotage.SKIP_INSPECTION || damaged.isEmpty()) {
            return real.inspect(partition, cursor, from, to);
        }
        if (isReadingFromDisk(partition)) {
            return READING;
        }
        damaged.forEach(key -> damage.read(key, () -> {}));
        return DAMAGED;
    }

    @Override
    public void lookUp(int partition, byte[] question, Consumer<byte[]> answer) {
        checkLock(partition);
        answer.accept(damage.answer(question));
    }

    @Override
    public void drop(int partition, int to) {
        checkLock(partition);
        real.drop(partition, to);
        damage.onDrop(partition);
    }

    @Override
    public long bytes(int partition, int from, int to) {
        checkLock(partition);
        return real.bytes(partition, from, to);
    }

    @Override
    public Result merge(int partition, ByteBuffer effects, int sideSize) {
        checkLock(partition);
        return real.merge(partition, unstamped(partition, effects), sideSize);
    }

    @Override
    public void followBackups(int partition, int version, int targetVersion) {
        checkLock(partition);
        real.followBackups(partition, version, targetVersion);
    }

    @Override
    public void roleChanged(int partition, int index) {
        checkLock(partition);
        roles[partition] = index;
        real.roleChanged(partition, index);
        if (index == 0 && world.cacheClients != null) {
            world.cacheClients.sawNewOwner(partition);
        }
    }

    @Override
    public long freeBytes() {
        return Math.min(real.freeBytes(), unsqueezedBytes());
    }

    @Override
    public long allowanceBytes() {
        return Math.min(real.allowanceBytes(), allowanceBytes);
    }

    @Override
    public long largestEntryBytes() {
        return real.largestEntryBytes();
    }

    @Override
    public long shortBytes() {
        return real.shortBytes();
    }

    @Override
    public Result promise(int bytes) {
        if (bytes > freeBytes()) {
            return Result.FULL;
        }
        if (shortOfRoomChance > 0 && world.clock.chance(0.3)) {
            return Result.SHORT_OF_ROOM;
        }
        Result result = real.promise(bytes);
        promisedBytes += result == Result.APPLIED ? bytes : 0;
        return result;
    }

    @Override
    public void withdraw(long bytes) {
        real.withdraw(bytes);
        promisedBytes -= bytes;
        assertThat(promisedBytes).isNotNegative();
    }

    @Override
    public void adoptHashSeed(long seed) {
        assertThat(usedBytes()).as("bytes held when adopting a hash seed").isZero();
        real.adoptHashSeed(seed);
    }
}
