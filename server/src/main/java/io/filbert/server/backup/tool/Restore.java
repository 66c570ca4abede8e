package io.filbert.server.backup.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.filbert.catalog.ObjectName;
import io.filbert.client.FilbertException;
import io.filbert.client.internal.net.Call;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Capabilities;
import io.filbert.server.backup.format.Capabilities.Kind;
import io.filbert.server.backup.format.FileInput;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.format.Summary;
import io.filbert.server.config.Sizes;
import io.filbert.server.importer.Endpoint;
import io.filbert.server.sizing.MemoryBudget;
import io.filbert.wire.Decoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Restores one file. Nothing changes before the whole file is verified and the cluster is found able to take it, and nothing is
 * destroyed before all its objects have been created.
 */
public final class Restore {
    /** So many of the longest names fit the smallest request that a member takes. */
    private static final int OBJECTS_PER_COUNT = 128;

    /** Above the frames and the records' headers around one entry. */
    private static final int REQUEST_OVERHEAD_BYTES = 256;

    private static final int MAX_NAMED = 5;

    private final Link link;
    private final Contents contents;
    private final CatalogRecords catalog;
    private final Progress progress;
    private final Capabilities capabilities;

    /** The objects that have contents, as {@link Loader} wants them. */
    private final Map<ObjectName, Integer> homes = new LinkedHashMap<>();

    /** The selected objects of a file. {@code entries} are those that they have in the cluster or, if verified only, the file's. */
    public record Result(Summary summary, Set<ObjectName> objects, long entries) {}

    private Restore(Link link, Contents contents, CatalogRecords catalog, Progress progress) {
        this.link = link;
        this.contents = contents;
        this.catalog = catalog;
        this.progress = progress;
        capabilities = Decoder.decode(
                Capabilities.class,
                link.call(new Call(MessageType.RESTORE_DESCRIBE)).nextFrame());
    }

    /** Reads the whole file, and needs no cluster. Like the next, it throws {@link BackupException}. */
    public static Result verify(Path path, Progress progress) {
        try (FileInput file = new FileInput(path)) {
            Contents contents = new Contents(file, progress);
            return new Result(contents.summary, contents.catalog.objects(), contents.summary.entries());
        }
    }

    public static Result run(Endpoint cluster, Path path, boolean replaces, Selection selection, Progress progress) {
        try (FileInput file = new FileInput(path)) {
            Contents contents = new Contents(file, progress);
            selection.requireMatches(contents.catalog.objects(), path.toString());
            try (Link link = new Link(cluster)) {
                return new Restore(link, contents, contents.catalog.only(selection), progress).run(replaces);
            }
        } catch (FilbertException
                | UnsupportedOperationException
                | IllegalArgumentException
                | IllegalStateException e) {
            throw new BackupException(String.valueOf(e.getMessage()), e);
        }
    }

    private Result run(boolean replaces) {
        catalog.objects().forEach(this::plan);
        catalog.blocks().keySet().forEach(this::kindOf);
        Set<ObjectName> occupied = countEntries().keySet();
        if (!occupied.isEmpty() && !replaces) {
            throw new BackupException("Nothing was restored, because these are not empty: " + list(occupied)
                    + ". Add --replace to discard what they hold");
        }
        new SettingsCheck(capabilities, CatalogRecords.read(link, schemas -> {}), catalog)
                .run(object -> contents.partitionsOf(object).findAny().isPresent());
        try {
            addToCatalog();
        } catch (RuntimeException e) {
            throw new BackupException(
                    "The restore has stopped before it wrote or discarded any entry. The cluster keeps those of the file's"
                            + " schemas, settings and empty objects that were added by then. "
                            + requireNonNullElse(e.getMessage(), e.toString()),
                    e);
        }
        try {
            // Unlike a clear, this also ends the locks and the indexes.
            occupied.forEach(object -> link.send(onProxy(MessageType.CLIENT_DESTROY_PROXY, object)));
            link.finish();
            // An object's own settings have gone with it.
            addSettings(occupied::contains);
            create(occupied);
            load();
            long entries =
                    countEntries().values().stream().mapToLong(Long::longValue).sum();
            return new Result(contents.summary, catalog.objects(), entries);
        } catch (RuntimeException e) {
            throw new BackupException(
                    "The restore has stopped, and has left its objects incomplete. "
                            + requireNonNullElse(e.getMessage(), e.toString())
                            + ". Once that is put right, run it again with --replace",
                    e);
        }
    }

    /** Decides where an object goes, or refuses it. */
    private void plan(ObjectName object) {
        Kind kind = kindOf(object);
        int[] savedIn = contents.partitionsOf(object).toArray();
        if (!kind.stored()) {
            if (savedIn.length > 0) {
                throw new BackupException("This cluster cannot keep the contents of " + object);
            }
            return;
        }
        int largest = contents.largestBytesOf(object);
        if (largest + object.name().getBytes(UTF_8).length + REQUEST_OVERHEAD_BYTES
                > MemoryBudget.requestBytesFor(capabilities.maxValueBytes())) {
            throw new BackupException("Nothing was restored, because " + object + " has an entry of "
                    + Sizes.rounded(largest) + ", and the members' memory allows values of at most "
                    + Sizes.rounded(capabilities.maxValueBytes()));
        }
        if (kind.spread()) {
            contents.requireFewStates(object);
            homes.put(object, Loader.SPREAD);
        } else if (savedIn.length == 0 || contents.partitionCount == link.partitionCount) {
            homes.put(object, Loader.AS_SAVED);
        } else {
            homes.put(object, newHomeOf(object, savedIn));
        }
    }

    /** Clients choose an object's partition by its name, whose length they write in the byte order that they are set to. */
    private int newHomeOf(ObjectName object, int[] savedIn) {
        int[] candidates = Stream.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)
                .filter(order ->
                        savedIn.length == 1 && savedIn[0] == partitionOf(object, order, contents.partitionCount))
                .mapToInt(order -> partitionOf(object, order, link.partitionCount))
                .toArray();
        if (candidates.length == 0 || contents.hasKeyWithoutHash(object)) {
            throw new BackupException("Nothing was restored, because " + object + " needs a cluster with "
                    + contents.partitionCount + " partitions, and this one has " + link.partitionCount
                    + ". Add --map '*' to restore only the maps");
        }
        return candidates[0];
    }

    private static int partitionOf(ObjectName object, ByteOrder order, int partitionCount) {
        byte[] text = object.name().substring(object.name().indexOf('@') + 1).getBytes(UTF_8);
        byte[] key = new byte[Data.HEADER_BYTES + Integer.BYTES + text.length];
        ByteBuffer.wrap(key)
                .putInt(0)
                .putInt(TypeId.STRING)
                .order(order)
                .putInt(text.length)
                .put(text);
        return Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, partitionCount);
    }

    /** Of the objects to load that are not empty. */
    private Map<ObjectName, Long> countEntries() {
        Map<ObjectName, Long> counts = new TreeMap<>();
        List<ObjectName> all = List.copyOf(homes.keySet());
        for (int first = 0; first < all.size(); first += OBJECTS_PER_COUNT) {
            List<ObjectName> some = all.subList(first, Math.min(all.size(), first + OBJECTS_PER_COUNT));
            for (int partition = 0; partition < link.partitionCount; partition++) {
                Call call = new Call(MessageType.RESTORE_COUNT, partition, 0);
                call.request.putLong(System.currentTimeMillis());
                some.forEach(
                        object -> call.request.string(object.type().label()).string(object.name()));
                link.send(call, reply -> {
                    for (int i = 0; i < some.size(); i++) {
                        counts.merge(some.get(i), reply.reader.fixedLong(i * Long.BYTES), Long::sum);
                    }
                });
            }
        }
        link.finish();
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    private void addToCatalog() {
        for (Schema schema : contents.schemas) {
            Call call = new Call(MessageType.CLIENT_SEND_SCHEMA);
            schema.write(call.request);
            link.send(call);
        }
        addSettings(block -> true);
        create(catalog.objects());
    }

    private void addSettings(Predicate<ObjectName> which) {
        catalog.blocks().forEach((block, settings) -> {
            if (!which.test(block)) {
                return;
            }
            Call call = new Call(MessageType.RESTORE_SETTINGS);
            call.request.string(block.type().label()).string(block.name()).bytes(settings);
            link.send(call, reply -> {
                if (!reply.isTrue()) {
                    progress.note(
                            "The cluster has other settings for " + block + " than the backup, and keeps its own");
                }
            });
        });
        link.finish();
    }

    private void create(Set<ObjectName> objects) {
        objects.forEach(object -> link.send(onProxy(MessageType.CLIENT_CREATE_PROXY, object)));
        link.finish();
    }

    private void load() {
        Loader loader = new Loader(link, homes);
        homes.forEach((object, home) -> {
            if (home == Loader.SPREAD) {
                contents.sharedStateOf(object).forEach(state -> loader.share(object, state));
            }
        });
        link.finish();
        contents.replay(progress, loader);
        loader.flush();
        link.finish();
    }

    private Call onProxy(MessageType type, ObjectName object) {
        Call call = new Call(type);
        call.request.string(object.name()).string(kindOf(object).service());
        return call;
    }

    private Kind kindOf(ObjectName object) {
        return capabilities.kinds().stream()
                .filter(kind -> kind.type().equals(object.type()))
                .findAny()
                .orElseThrow(() -> new BackupException(
                        "Nothing was restored, because the cluster's release lacks the structure of " + object));
    }

    private static String list(Set<ObjectName> objects) {
        return objects.stream().limit(MAX_NAMED).map(ObjectName::toString).collect(Collectors.joining(", "))
                + (objects.size() > MAX_NAMED ? " and " + (objects.size() - MAX_NAMED) + " more" : "");
    }
}
