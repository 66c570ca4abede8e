package io.filbert.server.inquiry;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.map.GridMap;
import io.filbert.map.index.IndexSpec;
import io.filbert.object.StoredObject;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.engine.Engine;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Which objects exist, how big they are, and under which settings. It knows structures only through the catalog and the store. */
record ObjectList(Engine engine) implements Topic<ObjectList.Part> {
    /** What says nothing, for a key that the built-in settings lack. */
    private static final Set<Object> UNSET = Set.of("absent", false, List.of());

    /** A row with all its settings takes about 1 KiB. */
    private static final Route ROUTE = new Route("/objects.json", false, 0, 1000, 10_000);

    /** By its id in the catalog, which is shorter than a name. {@code bytes} include the backups. */
    record Size(long id, long ownedEntries, long backupEntries, long bytes) {
        static final Size EMPTY = new Size(0, 0, 0, 0);

        Size plus(Size other) {
            return new Size(
                    id, ownedEntries + other.ownedEntries, backupEntries + other.backupEntries, bytes + other.bytes);
        }
    }

    /** It leaves out the objects of which the member holds nothing. */
    record Part(List<Size> sizes) {}

    /** {@code indexes} include those that clients have added. */
    private record Setup(ObjectType type, ObjectSettings settings, List<IndexSpec> indexes) {}

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public Class<Part> answerType() {
        return Part.class;
    }

    @Override
    public CompletableFuture<Part> answer(Question question) {
        List<Size> sizes = new ArrayList<>();
        for (StoredObject object : engine.objects().all()) {
            CatalogEntry entry =
                    question.includes(object.name()) ? engine.catalog().find(object.objectName()) : null;
            long bytes = entry == null ? 0 : object.bytes();
            if (entry != null && bytes > 0) {
                long owned = object.ownedEntries();
                sizes.add(new Size(entry.id(), owned, Math.max(0, object.entries() - owned), bytes));
            }
        }
        return CompletableFuture.completedFuture(new Part(sizes));
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        Map<Long, Size> sizes = round.answers().values().stream()
                .flatMap(part -> part.sizes.stream())
                .collect(Collectors.toMap(Size::id, size -> size, Size::plus));
        Function<CatalogEntry, Size> sizeOf = entry -> sizes.getOrDefault(entry.id(), Size.EMPTY);
        List<CatalogEntry> all = engine.catalog().entries().stream()
                .filter(entry -> round.question().includes(entry.name().name()))
                .toList();
        Map<ObjectName, StoredObject> stored = new HashMap<>();
        engine.objects().all().forEach(object -> stored.put(object.objectName(), object));
        // Many objects share few settings.
        Map<Setup, JsonObject> described = new HashMap<>();
        return new JsonObject()
                .with("cluster", engine.parts.clusterName())
                .with("objectCount", all.size())
                .with(
                        "objects",
                        all.stream()
                                .sorted(Comparator.comparingLong(entry -> -sizeOf.apply(entry).bytes))
                                .limit(round.question().limit())
                                .map(entry -> {
                                    JsonObject row = toJson(entry.name(), sizeOf.apply(entry));
                                    List<IndexSpec> indexes = stored.get(entry.name()) instanceof GridMap map
                                            ? map.indexSpecs()
                                            : List.of();
                                    row.putAll(described.computeIfAbsent(
                                            new Setup(entry.name().type(), entry.settings(), indexes), this::describe));
                                    return row;
                                })
                                .toList());
    }

    private static JsonObject toJson(ObjectName object, Size size) {
        return new JsonObject()
                .with("type", object.type().label())
                .with("name", object.name())
                .with("entries", size.ownedEntries)
                .with("backupEntries", size.backupEntries)
                .with("bytes", size.bytes);
    }

    /** All settings by their keys in a file, and the keys of those that differ from the built-in ones. */
    private JsonObject describe(Setup setup) {
        ObjectType type = setup.type;
        ObjectSettings builtIn = engine.catalog()
                .agreement()
                .inForce()
                .configuration()
                .defaults()
                .get(type);
        Map<String, Object> keys =
                new TreeMap<>(builtIn == null ? Map.of() : PendingSettings.keysOf(type, setup.settings));
        if (!setup.indexes.isEmpty()) {
            keys.put(
                    "indexes",
                    setup.indexes.stream()
                            .map(index -> (index.sorted() ? "SORTED " : "HASH ") + index.attributes())
                            .toList());
        }
        Map<String, Object> usual = builtIn == null ? Map.of() : PendingSettings.keysOf(type, builtIn);
        Map<String, Object> shown = new TreeMap<>(keys);
        shown.replaceAll((key, value) -> plain(value));
        return new JsonObject()
                .with("settings", shown)
                .with(
                        "changedSettings",
                        keys.keySet().stream()
                                .filter(key -> usual.containsKey(key)
                                        ? !Objects.equals(keys.get(key), usual.get(key))
                                        : !UNSET.contains(shown.get(key)))
                                .toList());
    }

    /** A structure's settings can be of any class. A password's text is a mask. */
    private static Object plain(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(ObjectList::plain).toList();
        } else if (value instanceof Map<?, ?> map) {
            JsonObject fields = new JsonObject();
            map.forEach((key, field) -> fields.put(String.valueOf(key), plain(field)));
            return fields;
        }
        return value instanceof Boolean || value instanceof Number ? value : String.valueOf(value);
    }
}
