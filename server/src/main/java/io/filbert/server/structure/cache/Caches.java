package io.filbert.server.structure.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectSettings;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.UserClasses;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The caches that the catalog has, and their maps. Thread-safe, also under a shard's lock. */
final class Caches {
    private static final int TYPE_CODE = 16;
    private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(null);

    final Maps maps;

    private final Catalog catalog;
    private final UserClasses classes;

    /** Those that have been used here. Changed under this object's lock. */
    private final Map<String, Cache> byName = new ConcurrentHashMap<>();

    /** By name, the user's parts of former caches that are still being closed. */
    private final Map<String, CompletableFuture<?>> closing = new ConcurrentHashMap<>();

    /** Guarded by this. */
    private long partsMade;

    Caches(MapServices services) {
        catalog = services.engine().catalog();
        classes = services.userClasses();
        maps = services.maps()
                .sibling(
                        CacheStructure.TYPE,
                        TYPE_CODE,
                        services.engine().directory(CacheStructure.TYPE, Caches::settingsOf));
        services.stores().attach(maps, this::databaseOf, this::openDatabase);
    }

    @Nullable
    Cache find(String name) {
        Cache cache = byName.get(name);
        return cache != null ? cache : refresh(name);
    }

    Cache require(String name) {
        Cache cache = find(name);
        if (cache == null) {
            throw new RequestException(
                    ErrorCode.CACHE_NOT_EXISTS,
                    "The " + CacheStructure.TYPE.named(name) + " has been destroyed, or was never created");
        }
        return cache;
    }

    /** The cluster's name for what users call so, under whichever manager. */
    String fullNameOf(String ownName) {
        return catalog.entries().stream()
                .filter(entry -> entry.isDefined() && entry.name().type().equals(CacheStructure.TYPE))
                .filter(entry -> requireNonNull(entry.settings().own()).name().equals(ownName))
                .map(entry -> entry.name().name())
                .findFirst()
                .orElse("/hz/" + ownName);
    }

    synchronized void follow(CatalogChanges changes) {
        changes.objects().stream()
                .filter(name -> name.type().equals(CacheStructure.TYPE) && byName.containsKey(name.name()))
                .forEach(name -> refresh(name.name()));
    }

    /** Ends when this member has closed the loader, the writer and the policy of a cache that is gone. */
    CompletableFuture<?> whenClosed(String name) {
        return closing.getOrDefault(name, DONE);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing reports its own failures.
    private synchronized @Nullable Cache refresh(String name) {
        CatalogEntry entry = catalog.find(CacheStructure.TYPE.named(name));
        Cache before = byName.get(name);
        Cache now = entry != null && entry.isDefined() ? decode(entry, before) : null;
        byName.compute(name, (same, old) -> now);
        if (before != null && (now == null || now.parts() != before.parts())) {
            CompletableFuture<?> closed = before.parts().close();
            closing.put(name, closed);
            closed.whenComplete((nothing, failure) -> closing.remove(name, closed));
        }
        return now;
    }

    private Cache decode(CatalogEntry entry, @Nullable Cache known) {
        BlockConfig block = BlockCodec.decodePlain(entry.settings());
        CacheConfig config = requireNonNullElse(block.cache(), CacheConfig.DEFAULT);
        Cache before = known != null && known.entry().id() == entry.id() ? known : null;
        UserParts parts = before != null && before.parts().suit(config)
                ? before.parts()
                : new UserParts(classes, config, String.valueOf(++partsMade));
        return new Cache(
                entry.name().name(),
                entry,
                block,
                config,
                StandardPolicies.of(config.expiry()),
                parts,
                before == null ? new CacheStatistics() : before.statistics());
    }

    private @Nullable MapStoreConfig databaseOf(String name) {
        Cache cache = find(name);
        return cache != null && cache.hasDatabase() ? cache.parts().database() : null;
    }

    private BackingStore openDatabase(String name, MapStoreConfig config) {
        Cache cache = require(name);
        if (!cache.parts().database().equals(config)) {
            throw UserParts.outdated();
        }
        return new CacheDatabase(cache, maps::nowMillis);
    }

    /** The map has no lifetimes of its own, since each write brings one. */
    private static MapSettings settingsOf(ObjectSettings settings) {
        BlockSettings common = BlockSettings.decode(settings);
        CacheConfig config = requireNonNullElse(common.block().cache(), CacheConfig.DEFAULT);
        return new MapSettings(
                common.syncBackups(),
                common.asyncBackups(),
                common.minMembersToRead(),
                common.minMembersToWrite(),
                config.mergePolicy(),
                0,
                0,
                false,
                config.eviction(),
                List.of(),
                Set.of());
    }
}
