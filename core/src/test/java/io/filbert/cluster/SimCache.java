package io.filbert.cluster;

import io.filbert.catalog.CatalogEntry;
import io.filbert.cluster.CacheCall.Answer;
import io.filbert.cluster.port.Calls;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.eviction.Evictor;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Ownership;
import io.filbert.object.Replicator;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A simulated member's real maps, on a tiny heap, with the request path and the upkeep that a server puts around them.
 * Effects and chunks travel behind the true time at which they were made, so that their delay can be measured.
 */
final class SimCache
        implements Replicas, Calls, EffectConsumer, Ownership, ObjectDirectory<MapSettings>, AutoCloseable {
    private static final long UPKEEP_NANOS = 100 * Scheduler.MILLIS;

    final Maps maps;

    private final SimMember member;
    private final World world;
    private final CacheClients clients;
    private final StoreRig rig;
    private final Evictor evictor;
    private final int[] roles;
    private final long startMillis;

    SimCache(SimMember member, World world) {
        this.member = member;
        this.world = world;
        clients = world.cacheClients;
        roles = new int[world.settings.partitionCount()];
        Arrays.fill(roles, -1);
        rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 4 << 10, 2, roles.length);
        // Members' clocks differ by up to an hour.
        startMillis = 1_800_000_000_000L + world.clock.upTo(3_600_000);
        maps = new Maps(new ObjectStore(rig.store, this::millis, this), this);
        evictor = new Evictor(maps, this);
        clients.caches.add(this);
        member.later(world.clock.upTo(UPKEEP_NANOS), this::upkeep);
    }

    int role(int partition) {
        return roles[partition];
    }

    GridMap map(String name) {
        return maps.get(new NameKey().set(name));
    }

    Key key(long number) {
        return rig.key(Serialized.number(number));
    }

    /** Describes each entry that is stored, whether or not it has expired. */
    Map<String, String> contents(int partition) {
        Map<String, String> contents = new TreeMap<>();
        MapShard shard = maps.shardOf(partition);
        for (GridMap map : maps.all()) {
            shard.shard().scan(map.keyspace(), partition, Shard.START, entry -> {
                contents.put(
                        map.name() + Arrays.toString(Serialized.keyOf(entry)),
                        CacheCall.numberIn(Serialized.valueOf(entry)) + " version " + entry.version()
                                + (shard.isLocked(map, entry) ? " locked" : ""));
                return true;
            });
        }
        return contents;
    }

    void request(CacheCall call, Consumer<Answer> ending) {
        handle(call, ending, null);
    }

    @Override
    public void execute(ClusterMember sender, int partition, ByteBuffer request, Reply reply) {
        handle(clients.calls.unpack(request), answer -> reply.answer(clients.answers.pack(answer)), reply);
    }

    private void handle(CacheCall call, Consumer<Answer> ending, Reply forwardedBy) {
        Key key = key(call.key());
        int partition = key.partition();
        Cluster cluster = member.cluster;
        Runnable retry =
                () -> member.later(world.clock.upTo(world.latencyNanos), () -> handle(call, ending, forwardedBy));
        synchronized (lock(partition)) {
            Route route = cluster.route(partition, member.nanos());
            if (route == Route.SERVE) {
                serve(call, key, ending, retry);
                evictor.collect(partition);
            } else if (route == Route.WAIT) {
                cluster.awaitChange(partition, retry);
            } else if (route == Route.REFUSE) {
                ending.accept(Answer.UNKNOWN);
            } else if (forwardedBy != null) {
                forwardedBy.notExecuted();
            } else {
                forward(partition, call, ending, retry);
            }
        }
        evictor.evictCollected();
    }

    private void serve(CacheCall call, Key key, Consumer<Answer> ending, Runnable retry) {
        if (member.cluster.memberCount() < world.minimumSize) {
            ending.accept(Answer.UNKNOWN);
            return;
        }
        int partition = key.partition();
        Answer answer = call.body()
                .apply(new CacheCall.Site(maps.shardOf(partition), map(call.map()), key, world.clock.now(), ending));
        if (answer == null) {
            return;
        }
        switch (answer.outcome()) {
            case APPLIED, SKIPPED, BLOCKED ->
                atCommit(partition, committed -> ending.accept(committed ? answer : Answer.UNKNOWN));
            case NOT_READY -> member.cluster.awaitChange(partition, retry);
            default -> throw new AssertionError(member + " has no room: " + answer.outcome());
        }
    }

    private void forward(int partition, CacheCall call, Consumer<Answer> ending, Runnable retry) {
        member.cluster.forward(partition, clients.calls.pack(call), new Routing.ForwardCallback() {
            @Override
            public void answered(ByteBuffer response) {
                ending.accept(clients.answers.unpack(response));
            }

            @Override
            public void notExecuted() {
                member.cluster.awaitChange(partition, retry);
            }

            @Override
            public void unknown() {
                ending.accept(Answer.UNKNOWN);
            }
        });
    }

    private void atCommit(int partition, Consumer<Boolean> then) {
        Routing.CommitWaiter waiter = new Routing.CommitWaiter() {
            @Override
            public void committed() {
                then.accept(member.cluster.memberCount() >= world.minimumSize);
            }

            @Override
            public void abandoned() {
                then.accept(false);
            }
        };
        if (member.cluster.isCommitted(partition)) {
            waiter.committed();
        } else {
            member.cluster.awaitCommit(partition, waiter);
        }
    }

    private void upkeep() {
        for (Shard shard : rig.store.shards()) {
            synchronized (shard) {
                shard.upkeep(false);
                maps.objects().shardOf(shard).waitQueues().tick(this::serves);
                maps.shardOf(shard).locks().step(this::serves);
                maps.shardOf(shard).expirer().step(this::serves);
            }
        }
        evictor.upkeep();
        member.later(UPKEEP_NANOS, this::upkeep);
    }

    @Override
    public boolean isCommitted(int partition) {
        return member.cluster.isCommitted(partition);
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return member.cluster.backupShortBytes(partition, totalBackups, writeBytes);
    }

    @Override
    public boolean serves(int partition) {
        return member.cluster.route(partition, member.nanos()) == Route.SERVE;
    }

    private long millis() {
        return startMillis + (long) (world.clock.now() * member.clockRate) / Scheduler.MILLIS;
    }

    @Override
    public Outcome admit(StoredObject map, int partition, int bytes) {
        return switch (member.cluster.admit(partition, bytes, map.replication(partition))) {
            case GO -> Outcome.APPLIED;
            case WAIT -> Outcome.NOT_READY;
            case NO_ROOM -> Outcome.BACKUP_FULL;
        };
    }

    @Override
    public boolean wants(StoredObject map, int partition) {
        return true;
    }

    @Override
    public Reservation reserve(StoredObject map, Effect effect) {
        boolean lost = (world.sabotage == Sabotage.LOSE_TOUCHES && effect.kind == Effect.Kind.TOUCHED)
                || (world.sabotage == Sabotage.LOSE_LOCKS && effect.kind == Effect.Kind.STATE);
        int partition = effect.partition;
        byte[] bytes = EffectFormat.encode(map, effect);
        long born = effect.kind.hasValue() ? numberIn(effect) : 0;
        long ended = effect.old == null ? 0 : numberIn(effect.old);
        return () -> {
            if (!lost && member.cluster.hasReceivers(partition, map.replication(partition))) {
                member.cluster.append(partition, stamped(bytes, bytes.length), map.replication(partition));
            }
            if (born != 0 || ended != 0) {
                atCommit(partition, committed -> {
                    if (committed) {
                        clients.sawChange(born, ended);
                    }
                });
            }
        };
    }

    private static long numberIn(EntryRecord entry) {
        byte[] value = new byte[entry.valueLength()];
        entry.copyValue(ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN), 0);
        return CacheCall.numberIn(value);
    }

    private static long numberIn(Effect effect) {
        byte[] value = new byte[effect.value.length()];
        effect.value.copyTo(ByteBuffer.wrap(value), 0);
        return CacheCall.numberIn(value);
    }

    private byte[] stamped(byte[] effects, int length) {
        return ByteBuffer.allocate(Long.BYTES + length)
                .putLong(world.clock.now())
                .put(effects, 0, length)
                .array();
    }

    private ByteBuffer unstamped(int partition, ByteBuffer effects) {
        ByteBuffer rest = effects.slice();
        clients.sawDelay(partition, world.clock.now() - rest.getLong());
        return rest;
    }

    private Replicator replicator(int partition) {
        return maps.objects().shardOf(partition).replicator();
    }

    @Override
    public Object lock(int partition) {
        return rig.store.shardOf(partition);
    }

    @Override
    public Result apply(int partition, ByteBuffer effects) {
        return replicator(partition).apply(partition, unstamped(partition, effects), false)
                ? Result.APPLIED
                : Result.FULL;
    }

    @Override
    public Chunk copy(int partition, long cursor, int from, int to, int maxBytes) {
        Replicator.Copy copy = replicator(partition).copy(partition, cursor, from, to, maxBytes);
        return new Chunk(stamped(copy.effects, copy.length), Long.BYTES + copy.length, copy.nextCursor);
    }

    @Override
    public void lookUp(int partition, byte[] question, Consumer<byte[]> answer) {
        throw new AssertionError("Nothing is damaged in a world without disks");
    }

    @Override
    public void drop(int partition, int to) {
        replicator(partition).drop(partition, to);
    }

    @Override
    public long bytes(int partition, int from, int to) {
        return replicator(partition).bytes(partition, from, to);
    }

    @Override
    public Result merge(int partition, ByteBuffer effects, int sideSize) {
        Outcome outcome = replicator(partition).merge(unstamped(partition, effects), sideSize);
        return outcome == Outcome.APPLIED ? Result.APPLIED : Result.SHORT_OF_ROOM;
    }

    @Override
    public MapSettings settingsOf(String name) {
        return clients.settingsOf(name);
    }

    @Override
    public CatalogEntry entryOf(String name) {
        return member.directory.entryOf(name);
    }

    @Override
    public boolean open(String name) {
        return member.directory.open(name);
    }

    @Override
    public void followBackups(int partition, int version, int targetVersion) {
        maps.objects().backupsVersions().set(partition, version, targetVersion);
    }

    @Override
    public void roleChanged(int partition, int index) {
        roles[partition] = index;
        maps.objects().setOwned(partition, index == 0);
        if (index == 0) {
            clients.sawNewOwner(partition);
        }
    }

    @Override
    public long freeBytes() {
        return rig.store.unusedBytes();
    }

    @Override
    public void adoptHashSeed(long seed) {
        rig.store.adoptHashSeed(seed);
    }

    @Override
    public void close() {
        rig.close();
    }
}
