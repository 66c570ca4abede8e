package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.BackupsVersions;
import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Routing.Admission;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A member's entries, as integers. It checks that the cluster holds the right lock and no other. An effect is {@code
 * int key, int value} (0 for a removal) and padding whose length follows from the value, so that some are large.
 */
final class SimStore implements Replicas {
    private final SimMember member;
    private final World world;
    private final Object[] shardLocks = {new Object(), new Object(), new Object()};
    private final List<NavigableMap<Integer, Integer>> partitions = new ArrayList<>();
    private final int[] roles;
    private final BitSet reading = new BitSet();
    private final BackupsVersions versions;
    private List<BackupHistory> histories = List.of();
    private long usedBytes;
    final SimDamage damage;
    long capacityBytes = Long.MAX_VALUE / 2;
    long reserveBytes;

    /** What the owners are told that they may rely on. More than the reserve stands for a wrong estimate. */
    long allowanceBytes = Long.MAX_VALUE;

    long promisedBytes;
    double shortOfRoomChance;
    long hashSeed;

    SimStore(SimMember member, World world) {
        this.member = member;
        this.world = world;
        this.damage = new SimDamage(member, world);
        this.roles = new int[world.settings.partitionCount()];
        this.versions = new BackupsVersions(roles.length);
        Arrays.fill(roles, -1);
        for (int p = 0; p < roles.length; p++) {
            partitions.add(new TreeMap<>());
        }
    }

    static int sizeOf(int value) {
        return value == 0 ? 0 : 8 + (value % 41 == 0 ? 700 : value % 5);
    }

    static byte[] effect(int key, int value) {
        return ByteBuffer.allocate(Math.max(8, sizeOf(value)))
                .putInt(key)
                .putInt(value)
                .array();
    }

    private static Map<Integer, Integer> parse(ByteBuffer effects) {
        Map<Integer, Integer> entries = new LinkedHashMap<>();
        while (effects.hasRemaining()) {
            int key = effects.getInt();
            int value = effects.getInt();
            effects.position(effects.position() + Math.max(0, sizeOf(value) - 8));
            entries.put(key, value);
        }
        return entries;
    }

    int get(int key) {
        return partitions.get(world.partitionOf(key)).getOrDefault(key, 0);
    }

    void set(int key, int value) {
        Map<Integer, Integer> entries = partitions.get(world.partitionOf(key));
        usedBytes += sizeOf(value) - sizeOf(get(key));
        damage.onWrite(key);
        if (value == 0) {
            entries.remove(key);
        } else {
            entries.put(key, value);
        }
    }

    int role(int partition) {
        return roles[partition];
    }

    long usedBytes() {
        return usedBytes;
    }

    Map<Integer, Integer> entries(int partition, int from, int to) {
        Map<Integer, Integer> selected = new TreeMap<>(partitions.get(partition));
        selected.keySet().removeIf(key -> !inRange(key, from, to));
        return selected;
    }

    private boolean inRange(int key, int from, int to) {
        return replicationOf(key).isIn(from, to);
    }

    Replication replicationOf(int key) {
        return versions.replication(histories.get(world.mapNumberOf(key)), world.partitionOf(key));
    }

    void followCatalog() {
        histories = IntStream.range(0, world.maps.size())
                .mapToObj(map -> member.cluster.catalog().find(World.nameOf(map)))
                .map(entry -> entry == null ? BackupHistory.of(0, 0) : entry.backups())
                .toList();
    }

    @Override
    public void followBackups(int partition, int version, int targetVersion) {
        checkLock(partition);
        versions.set(partition, version, targetVersion);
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
        for (int shard = 0; shard < shardLocks.length; shard++) {
            if (Thread.holdsLock(shardLocks[shard]) != (shard == partition % shardLocks.length)) {
                throw new AssertionError("Wrong locks held for partition " + partition);
            }
        }
    }

    @Override
    public Object lock(int partition) {
        return shardLocks[partition % shardLocks.length];
    }

    @Override
    public Result apply(int partition, ByteBuffer effects) {
        checkLock(partition);
        for (Map.Entry<Integer, Integer> entry : parse(effects).entrySet()) {
            int growth = sizeOf(entry.getValue()) - sizeOf(get(entry.getKey()));
            if (growth > 0 && usedBytes + growth > capacityBytes + reserveBytes) {
                return Result.FULL;
            }
            if (shortOfRoomChance > 0 && world.clock.chance(shortOfRoomChance)) {
                member.later(world.clock.upTo(50 * Scheduler.MILLIS), member.cluster::onRoom);
                return Result.SHORT_OF_ROOM;
            }
            set(entry.getKey(), entry.getValue());
        }
        return Result.APPLIED;
    }

    @Override
    public Chunk copy(int partition, long cursor, int from, int to, int maxBytes) {
        checkLock(partition);
        if (isReadingFromDisk(partition)) {
            return Chunk.PENDING;
        }
        ByteBuffer out = ByteBuffer.allocate(maxBytes + 720);
        int visited = 0;
        for (Map.Entry<Integer, Integer> entry :
                partitions.get(partition).tailMap((int) cursor, true).entrySet()) {
            if (out.position() >= maxBytes || visited++ == 16) {
                return new Chunk(out.array(), out.position(), entry.getKey());
            }
            if (inRange(entry.getKey(), from, to)) {
                if (damage.has(entry.getKey())) {
                    damage.read(entry.getKey(), member.cluster::onRoom);
                    return out.position() == 0 ? Chunk.PENDING : new Chunk(out.array(), out.position(), entry.getKey());
                }
                out.put(effect(entry.getKey(), entry.getValue()));
            }
        }
        return new Chunk(out.array(), out.position(), END);
    }

    @Override
    public long inspect(int partition, long cursor, int from, int to) {
        checkLock(partition);
        if (world.sabotage == Sabotage.SKIP_INSPECTION || damage.isEmpty()) {
            return END;
        }
        if (isReadingFromDisk(partition)) {
            return READING;
        }
        List<Integer> keys = entries(partition, from, to).keySet().stream()
                .filter(damage::has)
                .toList();
        keys.forEach(key -> damage.read(key, () -> {}));
        return keys.isEmpty() ? END : DAMAGED;
    }

    @Override
    public void lookUp(int partition, byte[] question, Consumer<byte[]> answer) {
        checkLock(partition);
        int key = ByteBuffer.wrap(question).getInt();
        answer.accept(get(key) == 0 || damage.has(key) ? new byte[0] : effect(key, get(key)));
    }

    @Override
    public void drop(int partition, int to) {
        checkLock(partition);
        entries(partition, 0, to).keySet().forEach(key -> set(key, 0));
    }

    @Override
    public long bytes(int partition, int from, int to) {
        checkLock(partition);
        return entries(partition, from, to).values().stream()
                .mapToLong(SimStore::sizeOf)
                .sum();
    }

    @Override
    public Result merge(int partition, ByteBuffer effects, int sideSize) {
        checkLock(partition);
        for (Map.Entry<Integer, Integer> entry : parse(effects).entrySet()) {
            if (get(entry.getKey()) == 0 && (sideSize == RESTORE || sideSize >= world.minimumSize)) {
                Admission admission = member.write(entry.getKey(), entry.getValue());
                if (admission != Admission.GO) {
                    return admission == Admission.WAIT ? Result.SHORT_OF_ROOM : Result.FULL;
                }
            }
        }
        return Result.APPLIED;
    }

    @Override
    public void roleChanged(int partition, int index) {
        checkLock(partition);
        roles[partition] = index;
    }

    @Override
    public long freeBytes() {
        return Math.max(0, capacityBytes - usedBytes - promisedBytes);
    }

    @Override
    public long allowanceBytes() {
        return allowanceBytes;
    }

    @Override
    public Result promise(int bytes) {
        if (bytes > freeBytes()) {
            return Result.FULL;
        }
        if (shortOfRoomChance > 0 && world.clock.chance(0.3)) {
            return Result.SHORT_OF_ROOM;
        }
        promisedBytes += bytes;
        return Result.APPLIED;
    }

    @Override
    public void withdraw(long bytes) {
        promisedBytes -= bytes;
        assertThat(promisedBytes).isNotNegative();
    }

    @Override
    public void adoptHashSeed(long seed) {
        assertThat(usedBytes).as("bytes held when adopting a hash seed").isZero();
        hashSeed = seed;
    }
}
