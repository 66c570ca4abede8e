package io.filbert.server.catalog;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.cluster.Cluster;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.object.CatalogDirectory;
import io.filbert.object.ObjectDirectory;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.file.MapBlocks;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The cluster's objects and the settings in force, as the rest of a member uses them. Thread-safe. */
public final class ClusterCatalog {
    private record Decoded(MapConfig block, MapSettings settings) {}

    private final Cluster cluster;
    private final Catalog catalog;
    private final Executor control;
    private final boolean hasUserCode;
    private final boolean naturalEventTypes;
    private final CatalogDirectory<MapSettings> directory;
    private final PendingSettings pending;

    /** At most one for each block, since it is emptied when the blocks change. */
    private final Map<ObjectSettings, Decoded> decoded = new ConcurrentHashMap<>();

    public ClusterCatalog(MemberConfig config, Cluster cluster, Executor control) {
        this.cluster = cluster;
        this.control = control;
        catalog = cluster.catalog();
        hasUserCode = config.userCode().directory() != null;
        naturalEventTypes = config.naturalEventTypes();
        directory = new CatalogDirectory<>(
                Maps.TYPE, catalog, settings -> decode(settings).settings(), cluster::request);
        pending = new PendingSettings(catalog.agreement());
    }

    public ObjectDirectory<MapSettings> mapDirectory() {
        return directory;
    }

    public @Nullable CatalogEntry find(ObjectName name) {
        return catalog.find(name);
    }

    /** A live view, in the order of types and names. */
    public Collection<CatalogEntry> entries() {
        return catalog.entries();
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

    /** See {@link Cluster#request}. */
    public void request(CatalogRequest request, Consumer<CatalogAnswer> callback) {
        cluster.request(request, callback);
    }

    /**
     * Reads a client's block as a file's would be, but with the rules in force. That is too slow for a worker, so it is
     * done on the control thread.
     *
     * @param keys a YAML mapping on one line
     */
    public CompletableFuture<CatalogRequest> readMapBlock(String name, String keys) {
        return CompletableFuture.supplyAsync(
                () -> {
                    List<SplitBrainProtection> rules =
                            catalog.agreement().inForce().configuration().rules().values().stream()
                                    .map(MapConfigCodec::decode)
                                    .toList();
                    MapConfig block = MapBlocks.read(name, keys, rules, hasUserCode);
                    return new CatalogRequest.AddBlock(Maps.TYPE.named(name), MapConfigCodec.encode(block));
                },
                control);
    }

    /** The largest value that every member can take. */
    public int maxValueBytes() {
        return catalog.agreement().inForce().maxValueBytes();
    }

    public List<PendingSettings.Difference> pendingSettings() {
        return pending.differences();
    }

    /** Passes an update on to the maps and the log. Called on the control thread. */
    public void apply(CatalogChanges changes, Maps maps) {
        if (changes.blocks()) {
            decoded.clear();
        }
        maps.objects().follow(changes);
        if (changes.agreement()) {
            pending.update(catalog.agreement(), cluster.view() != null);
        }
    }

    private Decoded decode(ObjectSettings settings) {
        return decoded.computeIfAbsent(settings, ClusterCatalog::decodeAnew);
    }

    private static Decoded decodeAnew(ObjectSettings settings) {
        MapConfig block = MapConfigCodec.decode(settings);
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
