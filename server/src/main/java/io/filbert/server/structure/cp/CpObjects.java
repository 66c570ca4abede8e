package io.filbert.server.structure.cp;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.catalog.Protection;
import io.filbert.memory.HeapShare;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.store.Shard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects of one CP structure on this member, and the calls that wait for them. */
final class CpObjects extends StoredObjects<BlockSettings, CpObject> {
    /** Beyond this many, the oldest have surely had no client left to tell. */
    private static final int MAX_ENDED = HeapShare.of(32_768);

    final Engine engine;
    final Function<Shard, ItemKey> keys;

    private final ShardAccess shards;

    /** By partition and under its lock, then by object. None is empty. */
    private final List<Map<String, Waiters>> waiters;

    /** By ticket, the errors of waiting calls that have yet to run again and get them. Guarded by itself. */
    private final Map<Long, RequestException> ended = new LinkedHashMap<>();

    /** Those that the catalog has not answered yet. */
    private final Set<CatalogRequest> asked = ConcurrentHashMap.newKeySet();

    /** Never opens an object that is being destroyed. It would be left without its entry, and so count as lost. */
    private record Directory(ObjectDirectory<BlockSettings> catalog) implements ObjectDirectory<BlockSettings> {
        @Override
        public BlockSettings settingsOf(String name) {
            return catalog.settingsOf(name);
        }

        @Override
        public @Nullable CatalogEntry entryOf(String name) {
            return catalog.entryOf(name);
        }

        @Override
        public boolean open(String name) {
            return entryOf(name) == null && catalog.open(name);
        }
    }

    CpObjects(Engine engine, ObjectType type, int typeCode) {
        super(engine.objects(), type, typeCode, new Directory(engine.directory(type, CpObjects::decode)));
        this.engine = engine;
        keys = ItemKey.byShard(engine.store());
        shards = new ShardAccess(engine);
        waiters = Stream.<Map<String, Waiters>>generate(LinkedHashMap::new)
                .limit(engine.store().partitionCount())
                .toList();
    }

    static BlockSettings decode(ObjectSettings settings) {
        return new BlockSettings(
                settings.syncBackups(),
                settings.asyncBackups(),
                Protection.MAJORITY,
                Protection.MAJORITY,
                BlockCodec.decodePlain(settings));
    }

    /** If nobody waits, they are new, and are kept once somebody joins them. */
    Waiters waitersOf(int partition, String name) {
        Waiters present = waiters.get(partition).get(name);
        return present != null ? present : new Waiters(this, partition, name, waiters.get(partition));
    }

    /** Says that what a session had held in this partition is free. */
    void sessionEnded(int partition) {
        waiters.get(partition).values().forEach(Waiters::recheck);
    }

    void end(long ticket, RequestException error) {
        synchronized (ended) {
            ended.put(ticket, error);
            if (ended.size() > MAX_ENDED) {
                ended.remove(ended.keySet().iterator().next());
            }
        }
    }

    void throwIfEnded(long ticket) {
        synchronized (ended) {
            RequestException error = ended.remove(ticket);
            if (error != null) {
                throw error;
            }
        }
    }

    boolean isAsking(CatalogRequest request) {
        return asked.contains(request);
    }

    /**
     * Sends a request to the catalog once all that the partition has done is committed, unless it is under way. Called under
     * the partition's lock. The call that needs it runs again, and asks again if nothing has come of it.
     */
    Outcome ask(int partition, CatalogRequest request) {
        if (asked.add(request)) {
            Runnable send = () -> engine.parts.catalogRequests().accept(request, answer -> asked.remove(request));
            if (shards.isCommitted(partition)) {
                send.run();
            } else {
                shards.awaitCommit(partition, Protection.MAJORITY, error -> {
                    if (error == null) {
                        send.run();
                    } else {
                        asked.remove(request);
                    }
                });
            }
        }
        return Outcome.NOT_READY;
    }

    @Override
    protected CpObject create(StoredObject.Identity identity, BlockSettings settings) {
        return new CpObject(this, identity, settings);
    }

    @Override
    protected boolean reconfigure(CpObject object, BlockSettings settings) {
        object.block = settings.block();
        return false;
    }

    @Override
    protected void ownerChanged(int partition) {
        List.copyOf(waiters.get(partition).values()).forEach(Waiters::dismiss);
    }
}
