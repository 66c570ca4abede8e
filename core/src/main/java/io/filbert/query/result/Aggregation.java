package io.filbert.query.result;

import io.filbert.protocol.RequestException;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.NeedsUserCode;
import io.filbert.query.read.Output;
import io.filbert.query.read.ValueSink;
import io.filbert.query.value.Cell;
import io.filbert.query.value.ValueKind;
import io.filbert.store.record.EntryRecord;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An aggregator: one of Hazelcast's built-in ones, or a user's. */
public abstract class Aggregation implements Accumulator {
    static final int FACTORY = -29;

    final AttributePath path;

    private final String map;
    private final ThreadLocal<EntryReader> readers;
    private final ValueSink sink = this::offer;

    /** What all kinds are made with. */
    record Source(String map, ThreadLocal<EntryReader> readers, AttributePath path) {}

    Aggregation(Source source) {
        map = source.map;
        readers = source.readers;
        path = source.path;
    }

    public static Aggregation read(
            String map, ThreadLocal<EntryReader> readers, Input in, Function<String, AttributePath> paths) {
        int classId = in.builtIn(FACTORY);
        if (classId == Input.NOT_BUILT_IN) {
            return new OwnAggregation(new Source(map, readers, AttributePath.VALUE), in.code("aggregator"));
        }
        String attribute = in.string();
        Source source = new Source(map, readers, attribute == null ? AttributePath.VALUE : paths.apply(attribute));
        return switch (classId) {
            case 0, 1 -> new Sum(source, Sum.Type.BIG_DECIMAL, classId == 0);
            case 2, 3 -> new Sum(source, Sum.Type.BIG_INTEGER, classId == 2);
            case 4 -> new Sum(source, Sum.Type.COUNT, false);
            case 5 -> new Distinct(source);
            case 6, 7 -> new Sum(source, Sum.Type.DOUBLE, classId == 6);
            case 8 -> new Sum(source, Sum.Type.FIXED_POINT, false);
            case 9, 16 -> new Sum(source, Sum.Type.FLOATING_POINT, classId == 16);
            case 10, 11 -> new Sum(source, Sum.Type.INT, classId == 10);
            case 12, 13 -> new Sum(source, Sum.Type.LONG, classId == 12);
            case 14, 15 -> new MinMax(source, classId == 14, false);
            case 17, 18 -> new MinMax(source, classId == 17, true);
            default -> throw RequestException.unsupported("the aggregator with class id " + classId);
        };
    }

    @Override
    public final boolean add(EntryRecord entry) {
        try {
            gather(readers.get().of(map, entry));
            return true;
        } catch (NeedsUserCode e) {
            return false;
        }
    }

    @Override
    public final void add(byte[] key, byte[] value) {
        gather(readers.get().of(map, key, value));
    }

    @Override
    public final byte[] partial() {
        Output out = new Output();
        write(out, readers.get().detached(map));
        return out.toArray();
    }

    @Override
    public final void merge(byte[] partial) {
        EntryReader reader = readers.get().detached(map);
        Input.parse(partial, 0, "partial result", reader, in -> {
            merge(in, reader);
            return this;
        });
    }

    /** The answer for the client, or null. */
    public final byte @Nullable [] result() {
        return result(readers.get().detached(map));
    }

    void gather(EntryReader reader) {
        reader.read(path, sink);
    }

    abstract void take(Cell value, EntryReader reader);

    abstract void write(Output out, EntryReader reader);

    abstract void merge(Input in, EntryReader reader);

    abstract byte @Nullable [] result(EntryReader reader);

    private boolean offer(Cell cell, EntryReader reader) {
        if (cell.kind == ValueKind.NESTED_JSON && path.steps.length == 0) {
            // It is the whole key or value, which counts.
            cell.setObject(cell.toObject());
        }
        if (cell.kind != ValueKind.NESTED_JSON && !(cell.kind == ValueKind.NULL && cell.isPlaceholder)) {
            take(cell, reader);
        }
        return false;
    }
}
