package io.filbert.server.backup.tool;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.protocol.Data;
import io.filbert.protocol.FramingException;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageScanner;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.FileInput;
import io.filbert.server.backup.format.RecordInput;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.backup.format.RecordOutput;
import io.filbert.server.backup.format.Summary;
import io.filbert.store.record.EntryMeta;
import io.filbert.wire.Decoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a first reading of a file has found: that it is whole, and which of its records a later one has voided. It grows with
 * the objects and the partitions, and not with the entries.
 */
final class Contents {
    /** Far more than the indexes of a map. Only an object that is not spread can have more, and needs none of them kept. */
    private static final int MAX_SHARED_STATES = 256;

    final CatalogRecords catalog = new CatalogRecords();
    final List<Schema> schemas = new ArrayList<>();
    final Summary summary;
    final int partitionCount;

    private final FileInput file;
    private final EntryMeta meta = new EntryMeta();
    private final Map<ObjectName, Saved> saved = new HashMap<>();

    /** By partition, the number of the last {@code RESTART}. Records count from 1. */
    private long[] restartedAt = {};

    // Where a reading is.
    private long number;
    private @Nullable ObjectName named;
    private int partition;
    private @Nullable Saved current;

    /** Hears of the changes that count, in order. */
    interface Changes {
        void accept(ObjectName object, int partition, RecordInput change);
    }

    /** What the file has of one object in the partitions. */
    private static final class Saved {
        // By partition, the numbers of the last change and the last clear.
        final long[] changedAt;
        long @Nullable [] clearedAt;

        /** By kind and bytes, the last record of each state that has no key. */
        final Map<List<Object>, State> keyless = new LinkedHashMap<>();

        int largestBytes;
        boolean hasKeyWithoutHash;
        boolean hasMoreState;

        Saved(int partitionCount) {
            changedAt = new long[partitionCount];
        }
    }

    private record State(int partition, long number, RecordOutput record) {}

    /** Reads the whole file. */
    Contents(FileInput file, Progress progress) {
        this.file = file;
        summary = read("Verifying", progress, this::note);
        partitionCount = file.partitionCount();
        // An object can have been destroyed between the cut and the reading of the catalog.
        saved.keySet().stream()
                .filter(object -> partitionsOf(object).findAny().isPresent())
                .forEach(catalog.objects()::add);
    }

    /** Reads the file again. */
    void replay(Progress progress, Changes changes) {
        read("Restoring", progress, in -> {
            if (in.isChange() && counts(requireNonNull(current), partition, number)) {
                changes.accept(requireNonNull(named), partition, in);
            }
        });
    }

    /** The partitions in which an object has changes that count. */
    IntStream partitionsOf(ObjectName object) {
        Saved found = saved.get(object);
        return found == null
                ? IntStream.empty()
                : IntStream.range(0, partitionCount).filter(each -> counts(found, each, found.changedAt[each]));
    }

    /** The state without a key that a spread object had at the cut, each as a record. */
    List<ByteBuffer> sharedStateOf(ObjectName object) {
        Saved found = saved.get(object);
        return found == null
                ? List.of()
                : found.keyless.values().stream()
                        .filter(state -> counts(found, state.partition, state.number))
                        .map(state -> state.record.records())
                        .toList();
    }

    /** Throws {@link BackupException} if {@link #sharedStateOf} would leave some out. */
    void requireFewStates(ObjectName object) {
        Saved found = saved.get(object);
        if (found != null && found.hasMoreState) {
            throw new BackupException(
                    "Nothing was restored, because " + object + " has more than " + MAX_SHARED_STATES + " indexes");
        }
    }

    /** Of a key and its value. */
    int largestBytesOf(ObjectName object) {
        Saved found = saved.get(object);
        return found == null ? 0 : found.largestBytes;
    }

    boolean hasKeyWithoutHash(ObjectName object) {
        Saved found = saved.get(object);
        return found != null && found.hasKeyWithoutHash;
    }

    private boolean counts(Saved object, int inPartition, long record) {
        return record > restartedAt[inPartition]
                && (object.clearedAt == null || record > object.clearedAt[inPartition]);
    }

    private Summary read(String activity, Progress progress, Consumer<RecordInput> records) {
        number = 0;
        long size = file.size();
        Summary found = file.read(in -> {
            if (restartedAt.length == 0) {
                restartedAt = new long[file.partitionCount()];
            }
            named = null;
            while (in.next()) {
                number++;
                follow(in);
                records.accept(in);
            }
            progress.update(activity, (double) file.position() / size, file.position());
        });
        progress.update(activity, 1, size);
        return found;
    }

    /** Keeps track of what the records are about, and checks that they are about something. */
    private void follow(RecordInput in) {
        int kind = in.kind();
        if (kind == RecordLayout.RESTART || kind == RecordLayout.OBJECT) {
            named = kind == RecordLayout.OBJECT ? in.object() : null;
            partition = in.partition();
            require(partition < restartedAt.length && partition >= (named == null ? 0 : RecordLayout.NO_PARTITION));
            current = named == null || partition < 0
                    ? null
                    : saved.computeIfAbsent(named, unused -> new Saved(restartedAt.length));
        } else if (kind != RecordLayout.SCHEMA) {
            require(named != null
                    && (current == null) == (kind == RecordLayout.LISTED || kind == RecordLayout.SETTINGS));
        }
    }

    private void note(RecordInput in) {
        switch (in.kind()) {
            case RecordLayout.OBJECT -> {}
            case RecordLayout.RESTART -> restartedAt[partition] = number;
            case RecordLayout.SCHEMA -> schemas.add(readSchema(in.copyValue()));
            case RecordLayout.LISTED -> catalog.add(requireNonNull(named), in);
            case RecordLayout.SETTINGS -> {
                requireNonNull(Decoder.decode(ObjectSettings.class, ByteBuffer.wrap(in.copyValue())));
                catalog.add(requireNonNull(named), in);
            }
            case RecordLayout.CLEAR -> {
                Saved object = requireNonNull(current);
                object.clearedAt = object.clearedAt == null ? new long[restartedAt.length] : object.clearedAt;
                object.clearedAt[partition] = number;
            }
            default -> noteChange(requireNonNull(current), in);
        }
    }

    private void noteChange(Saved object, RecordInput in) {
        object.changedAt[partition] = number;
        object.largestBytes = Math.max(object.largestBytes, in.keyBytes() + in.valueBytes());
        in.readMeta(meta);
        int stateKind = in.kind() == RecordLayout.STATE ? in.stateKind() : 0;
        if (in.keyBytes() > 0) {
            require(Data.partition(in.buffer(), in.keyAt(), in.keyBytes(), restartedAt.length) == partition);
            object.hasKeyWithoutHash |= Data.explicitPartitionHash(in.buffer(), in.keyAt()) == 0;
        } else {
            RecordOutput record = new RecordOutput();
            record.copy(in);
            List<Object> identity = List.of(stateKind, ByteBuffer.wrap(in.copyValue()));
            if (object.keyless.size() < MAX_SHARED_STATES || object.keyless.containsKey(identity)) {
                object.keyless.put(identity, new State(partition, number, record));
            } else {
                object.hasMoreState = true;
            }
        }
    }

    private static Schema readSchema(byte[] request) {
        ByteBuffer bytes = HeapMessageWriter.littleEndian(request);
        try {
            require(new MessageScanner().scan(bytes, 0, request.length, request.length) == request.length);
            return Schema.read(new MessageReader().wrapRequest(bytes, 0, request.length));
        } catch (FramingException | RequestException malformed) {
            throw new IllegalArgumentException("a malformed schema", malformed);
        }
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("a record out of place");
        }
    }
}
