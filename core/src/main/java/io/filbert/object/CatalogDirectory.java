package io.filbert.object;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers from the cluster's catalog, and has it create the objects that are written to. Thread-safe. */
public final class CatalogDirectory<S> implements ObjectDirectory<S> {
    /** Further writes to new objects wait for their turn. */
    private static final int MAX_OPENING = 1024;

    private final ObjectType type;
    private final Catalog catalog;
    private final Function<ObjectSettings, S> decoder;
    private final BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> requests;
    private final Set<String> opening = ConcurrentHashMap.newKeySet();

    /** {@code requests} hands a request to the cluster, from any thread and without waiting. */
    public CatalogDirectory(
            ObjectType type,
            Catalog catalog,
            Function<ObjectSettings, S> decoder,
            BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> requests) {
        this.type = type;
        this.catalog = catalog;
        this.decoder = decoder;
        this.requests = requests;
    }

    @Override
    public S settingsOf(String name) {
        try {
            return decoder.apply(catalog.settingsOf(type.named(name)));
        } catch (AmbiguousNameException ambiguous) {
            throw new ObjectRefusedException(String.valueOf(ambiguous.getMessage()));
        }
    }

    @Override
    public @Nullable CatalogEntry entryOf(String name) {
        return catalog.find(type.named(name));
    }

    /** Never true, even if the entry has just come: the object may not have its settings yet. */
    @Override
    public boolean open(String name) {
        ObjectName object = type.named(name);
        String refusal = catalog.refusalToCreate(object);
        if (refusal != null) {
            throw new ObjectRefusedException(refusal);
        }
        CatalogEntry entry = catalog.find(object);
        if ((entry == null || !entry.isOpen()) && opening.size() < MAX_OPENING && opening.add(name)) {
            requests.accept(new CatalogRequest.Open(object, false), answer -> opening.remove(name));
        }
        return false;
    }
}
