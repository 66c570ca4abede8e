package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The maps' settings, as the cluster's catalog has them in force. Thread-safe. */
public final class MapCatalog {
    /** What a block that is being read counts as in its connection's backlog. */
    private static final int REQUEST_BYTES = 16 << 10;

    private record Decoded(MapConfig block, MapSettings settings) {}

    private final Catalog catalog;
    private final Executor control;
    private final MemberConfig config;
    private final UserClasses userClasses;
    private final boolean naturalEventTypes;

    /** One for each block, for as long as the catalog has it. */
    private final Map<ObjectSettings, Decoded> decoded = Collections.synchronizedMap(new WeakHashMap<>());

    MapCatalog(MemberConfig config, Catalog catalog, Executor control, UserClasses userClasses) {
        this.userClasses = userClasses;
        this.catalog = catalog;
        this.control = control;
        this.config = config;
        naturalEventTypes = config.naturalEventTypes();
    }

    Operation operation() {
        return onConnection(MessageType.DYNAMIC_CONFIG_ADD_MAP_CONFIG, NONE, Need.CONFIG, this::addMapConfig);
    }

    MapSettings settingsOf(ObjectSettings settings) {
        return decode(settings).settings();
    }

    /** The block in force for a map. A name that can have none is refused wherever it is used, and gets the default. */
    public MapConfig blockOf(String map) {
        try {
            return decode(catalog.settingsOf(Maps.TYPE.named(map))).block();
        } catch (AmbiguousNameException ambiguous) {
            return MapConfig.DEFAULT;
        }
    }

    /** This holds for all maps, and each member goes by its own file. */
    public boolean hasNaturalEventTypes() {
        return naturalEventTypes;
    }

    /** It is answered once every member applies the block. */
    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handed to the worker.
    private void addMapConfig(Session session, Request request) {
        MapConfigMessage message =
                MapConfigMessage.read(request.message, name -> catalog.durabilityOfAdded(Maps.TYPE.named(name)));
        Call call = new Call(session, request);
        session.backlog.requests.accept(REQUEST_BYTES);
        readMapBlock(message.name(), message.keys())
                .whenComplete((block, failure) -> session.post(() -> {
                    session.backlog.requests.accept(-REQUEST_BYTES);
                    if (failure == null) {
                        call.askCatalog(block, answer -> call.respond());
                    } else {
                        session.refuse(
                                call.correlationId,
                                failure.getCause() instanceof ConfigException mistake
                                        ? new RequestException(
                                                ErrorCode.INVALID_CONFIGURATION, String.valueOf(mistake.getMessage()))
                                        : Failures.toError(new CompletionException(failure)));
                    }
                }));
    }

    /**
     * Reads a client's block as a file's would be, but with the rules in force. That is too slow for a worker, so it is
     * done on the control thread.
     *
     * @param keys a YAML mapping on one line
     */
    private CompletableFuture<CatalogRequest> readMapBlock(String name, String keys) {
        return CompletableFuture.supplyAsync(
                () -> {
                    List<SplitBrainProtection> rules =
                            catalog.agreement().inForce().configuration().rules().values().stream()
                                    .map(BlockCodec::decode)
                                    .toList();
                    MapConfig block = MapBlocks.read(name, keys, rules, config);
                    requireStoreClass(block.mapStore());
                    block.listeners().forEach(this::requireListenerClass);
                    return new CatalogRequest.AddBlock(Maps.TYPE.named(name), BlockCodec.encode(block));
                },
                control);
    }

    private void requireStoreClass(@Nullable MapStoreConfig store) {
        try {
            if (store != null) {
                requireNonNull(userClasses.stores()).check(store);
            }
        } catch (RuntimeException | LinkageError wrong) {
            throw new ConfigException(
                    "addMapConfig: map-store: " + UserErrors.toError(wrong).getMessage());
        }
    }

    private void requireListenerClass(MemberListenerConfig listener) {
        try {
            userClasses.callbacks("The class of " + listener).checkListener(listener);
        } catch (RuntimeException | LinkageError wrong) {
            throw new ConfigException("addMapConfig: entry-listeners: "
                    + UserErrors.toError(wrong).getMessage());
        }
    }

    private Decoded decode(ObjectSettings settings) {
        return decoded.computeIfAbsent(settings, MapCatalog::decodeAnew);
    }

    private static Decoded decodeAnew(ObjectSettings settings) {
        MapConfig block = BlockCodec.decode(settings);
        Protection rule = settings.protection();
        return new Decoded(
                block,
                new MapSettings(
                        block.backupCount(),
                        block.asyncBackupCount(),
                        rule == null ? 0 : rule.minMembersToRead(),
                        rule == null ? 0 : rule.minMembersToWrite(),
                        block.mergePolicy(),
                        block.timeToLive().toMillis(),
                        block.maxIdle().toMillis(),
                        block.perEntryStats(),
                        block.eviction(),
                        block.indexes().stream().map(IndexConfig::toSpec).toList(),
                        block.extractors().keySet()));
    }
}
