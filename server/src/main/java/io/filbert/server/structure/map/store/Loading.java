package io.filbert.server.structure.map.store;

import io.filbert.memory.HeapShare;
import io.filbert.object.Outcome;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.usercode.BackingStore;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads many keys of a map, each on its partition's owner. Confined to the stores' worker.
 *
 * <pre>
 * PARTITION_LOAD: | type code: 1 | replaces: 1 | the map's id in the catalog, or 0 for any: 8 | map's name | keys |
 * </pre>
 */
final class Loading {

    private static final int STEPS_AT_ONCE = 4;
    private static final int MAX_KEYS_PER_STEP = 1000;

    // How many of the store's keys are on the Java heap at a time.
    private static final int MAX_CHUNK_KEYS = HeapShare.of(100_000);
    private static final int MAX_CHUNK_BYTES = HeapShare.of(8 << 20);

    private final Backing backing;
    private final boolean replaces;
    private final long mapId;

    // Used by one job at a time.
    private Stream<byte[]> source = Stream.empty();
    private @Nullable Iterator<byte[]> keys;

    Loading(Backing backing, boolean replaces, long mapId) {
        this.backing = backing;
        this.replaces = replaces;
        this.mapId = mapId;
    }

    /** Executes a step, whose map has this backing. */
    static Outcome execute(Backing backing, Request request) {
        long id = request.message.fixedLong(2);
        if (!backing.engine.catalog().hasHeardOf(id)) {
            return Outcome.NOT_READY;
        }
        if (id != 0 && id != backing.initialLoad.openId()) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE, "The " + backing.name + " was destroyed during its load");
        }
        return backing.reads.loadAll(request, request.message.fixedByte(1) != 0);
    }

    /** Loads all that the store names, for as long as it is wanted. */
    void loadAll(BooleanSupplier isWanted, Consumer<@Nullable RequestException> then) {
        Consumer<@Nullable RequestException> end = failure -> backing.runInBackground(
                store -> source.close(), closing -> then.accept(failure != null ? failure : closing));
        loadNextChunk(isWanted, end);
    }

    void load(List<byte[]> given, Consumer<@Nullable RequestException> then) {
        int partitionCount = backing.engine.store().partitionCount();
        Map<Integer, List<byte[]>> byPartition = given.stream()
                .collect(Collectors.groupingBy(
                        key -> Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, partitionCount)));
        List<Steps.Task> steps = new ArrayList<>();
        byPartition.forEach((partition, own) -> {
            for (int from = 0; from < own.size(); from += MAX_KEYS_PER_STEP) {
                List<byte[]> part = own.subList(from, Math.min(own.size(), from + MAX_KEYS_PER_STEP));
                steps.add(end -> backing.stores.steps.send(
                        MessageType.PARTITION_LOAD,
                        partition,
                        out -> write(part, out),
                        reply -> end.accept(null),
                        end));
            }
        });
        Steps.runAll(steps, STEPS_AT_ONCE, then);
    }

    private void loadNextChunk(BooleanSupplier isWanted, Consumer<@Nullable RequestException> end) {
        List<byte[]> chunk = new ArrayList<>();
        backing.runInBackground(store -> fill(store, chunk), failure -> {
            if (failure != null || chunk.isEmpty() || !isWanted.getAsBoolean()) {
                end.accept(failure != null || chunk.isEmpty() ? failure : Failures.outcomeUnknown());
                return;
            }
            load(chunk, error -> {
                if (error == null) {
                    loadNextChunk(isWanted, end);
                } else {
                    end.accept(error);
                }
            });
        });
    }

    private void fill(BackingStore store, List<byte[]> chunk) {
        if (keys == null) {
            source = store.keys();
            keys = source.iterator();
        }
        for (long bytes = 0; chunk.size() < MAX_CHUNK_KEYS && bytes < MAX_CHUNK_BYTES && keys.hasNext(); ) {
            byte[] key = keys.next();
            chunk.add(key);
            bytes += key.length;
        }
    }

    private void write(List<byte[]> part, MessageWriter out) {
        out.putByte(backing.map.typeCode()).putBoolean(replaces).putLong(mapId);
        out.string(backing.name.name()).begin();
        part.forEach(out::bytes);
        out.end();
    }
}
