package io.filbert.map;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Has a member's maps follow its catalog. Thread-safe. */
public final class CatalogMaps implements MapDirectory {
    /** Further writes to new maps wait for their turn. */
    private static final int MAX_OPENING = 1024;

    private final Catalog catalog;
    private final Function<ObjectSettings, MapSettings> decoder;
    private final BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> requests;
    private final Set<String> opening = ConcurrentHashMap.newKeySet();

    /** {@code requests} hands a request to the cluster, from any thread and without waiting. */
    public CatalogMaps(
            Catalog catalog,
            Function<ObjectSettings, MapSettings> decoder,
            BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> requests) {
        this.catalog = catalog;
        this.decoder = decoder;
        this.requests = requests;
    }

    @Override
    public MapSettings settingsOf(String name) {
        try {
            return decoder.apply(catalog.settingsOf(Maps.TYPE.named(name)));
        } catch (AmbiguousNameException ambiguous) {
            throw new MapRefusedException(String.valueOf(ambiguous.getMessage()));
        }
    }

    @Override
    public @Nullable CatalogEntry entryOf(String name) {
        return catalog.find(Maps.TYPE.named(name));
    }

    /** Never true, even if the entry has just come: the map may not have its settings yet. */
    @Override
    public boolean open(String name) {
        ObjectName object = Maps.TYPE.named(name);
        String refusal = catalog.refusalToCreate(object);
        if (refusal != null) {
            throw new MapRefusedException(refusal);
        }
        CatalogEntry entry = catalog.find(object);
        if ((entry == null || !entry.isOpen()) && opening.size() < MAX_OPENING && opening.add(name)) {
            requests.accept(new CatalogRequest.Open(object, false), answer -> opening.remove(name));
        }
        return false;
    }

    /** Passes an update on to the maps. The caller holds no lock. */
    public void apply(CatalogChanges changes, Maps maps) {
        List<String> named = changes.objects().stream()
                .filter(object -> object.type().equals(Maps.TYPE))
                .map(ObjectName::name)
                .toList();
        named.forEach(maps::refresh);
        if (changes.blocks()) {
            maps.all().stream()
                    .filter(map -> !map.isListed())
                    .map(GridMap::name)
                    .toList()
                    .forEach(maps::refresh);
        }
    }
}
