package io.filbert.server.structure.cache;

import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.ObjectType;
import io.filbert.map.GridMap;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.call.Call;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.map.MapServices;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JCache: its description, and the operations of its parts. */
public final class CacheStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("cache");

    /** Those beside {@link CacheConfig}'s. */
    private static final BlockType KEYS = new BlockType(
            List.of(),
            Map.of(
                    "event-journal", "remove it",
                    "wan-replication-ref", "remove it",
                    "partition-lost-listeners", "remove it, and listen from a client",
                    "user-code-namespace", "remove it"),
            Map.of(
                    "merkle-tree",
                    "",
                    "disable-per-entry-invalidation-events",
                    "near caches always hear of each change"));

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE, Set.of(Action.READ, Action.PUT, Action.REMOVE, Action.LISTEN), KEYS, CacheStructure::new);

    /** How long a cache's end waits for user code that is slow to close. */
    private static final long CLOSE_WAIT_MILLIS = 5000;

    private final MapServices services;
    private final Caches caches;

    private CacheStructure(Engine engine, MapServices services) {
        this.services = services;
        caches = new Caches(services);
    }

    static Need need(Action... actions) {
        return Need.on(TYPE, actions);
    }

    /** Null unless a map is that of a cache whose statistics are on. */
    public @Nullable CacheStatistics statisticsOf(GridMap map) {
        Cache cache = map.maps().equals(caches.maps) ? caches.find(map.name()) : null;
        return cache != null && cache.block().statisticsEnabled() ? cache.statistics() : null;
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:cacheService", caches.maps);
    }

    @Override
    public List<Operation> operations() {
        CacheListeners listeners = new CacheListeners(services.engine(), caches);
        return Stream.of(
                        KeyCalls.operations(services, caches, listeners),
                        new ManyKeyCalls(services, caches, listeners).operations(),
                        new ConfigCalls(services, caches).operations(),
                        listeners.operations())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void catalogChanged(CatalogChanges changes) {
        caches.follow(changes);
    }

    /** JCache has the loader, the writer and the policy closed by the time that {@code destroyCache} returns. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Either outcome goes on.
    public void beforeDestroy(Call call, String name, Runnable then) {
        Session session = call.session;
        boolean[] goneOn = {false};
        Runnable goOn = () -> session.post(() -> {
            if (!goneOn[0]) {
                goneOn[0] = true;
                then.run();
            }
        });
        CompletableFuture<?> closed = caches.whenClosed(name);
        if (!closed.isDone()) {
            session.worker.after(CLOSE_WAIT_MILLIS, goOn);
        }
        closed.whenComplete((nothing, failure) -> goOn.run());
    }
}
