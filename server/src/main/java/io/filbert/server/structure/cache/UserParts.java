package io.filbert.server.structure.cache;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.usercode.CacheCode;
import io.filbert.server.usercode.StoreHost;
import io.filbert.server.usercode.UserClasses;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache's loader, writer and expiry policy on this member. They are made when first needed. Thread-safe. */
final class UserParts {
    private static final Logger LOG = LoggerFactory.getLogger(UserParts.class);

    private final UserClasses classes;
    private final CacheConfig config;
    private final MapStoreConfig database;
    private final Executor threads;

    private CacheCode.@Nullable Parts opened;

    /** Ends once they are closed; null until that has begun. */
    private @Nullable CompletableFuture<@Nullable Void> closed;

    /** {@code id} tells them from all other parts of this member. */
    UserParts(UserClasses classes, CacheConfig config, String id) {
        this.classes = classes;
        this.config = config;
        database = new MapStoreConfig(MapStoreConfig.Origin.IMPLEMENTATION, id, Map.of(), 0, 1, true, false);
        StoreHost host = classes.stores();
        threads = host == null || config.loader() == null
                ? classes.threads(false)
                : host.newExecutor(classes.threadCount());
    }

    /** The settings by which the machinery of map stores tells them from former ones. A cache never writes behind. */
    MapStoreConfig database() {
        return database;
    }

    /** The error of a call that has begun with parts that are no longer its cache's. */
    static RequestException outdated() {
        return new RequestException(ErrorCode.ILLEGAL_STATE, "The cache was destroyed or changed during this call");
    }

    /** For its jobs. A processor can call the loader, so a cache with one has its own, and holds up no other's. */
    Executor threads() {
        return threads;
    }

    /** Whether they would be the same under this configuration. */
    boolean suit(CacheConfig other) {
        return Objects.equals(config.loader(), other.loader())
                && Objects.equals(config.writer(), other.writer())
                && config.writeThrough() == other.writeThrough()
                && config.expiry().equals(other.expiry());
    }

    /** For threads of user code. It runs none itself, so that the lock is never held for long. */
    synchronized CacheCode.Parts get() {
        if (closed != null) {
            throw outdated();
        }
        if (opened == null) {
            opened = classes.adapter().caches().open(config);
        }
        return opened;
    }

    /** Closes those that are {@code Closeable}, once and on a thread for user code. */
    synchronized CompletableFuture<@Nullable Void> close() {
        CacheCode.Parts parts = opened;
        if (closed == null) {
            closed = parts == null
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.runAsync(() -> close(parts), classes.threads(true));
        }
        return closed;
    }

    private static void close(CacheCode.Parts parts) {
        parts.close()
                .forEach(failure -> LOG.warn(
                        "Closing a cache's loader, writer or policy has failed: {}",
                        MapBlocks.quote(failure.toString())));
    }
}
