package io.filbert.query;

import io.filbert.protocol.RequestException;
import io.filbert.store.record.EntryRecord;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of Hazelcast's built-in aggregators. */
public abstract class Aggregation implements Accumulator {
    static final int FACTORY = -29;

    final AttributePath path;

    private final String map;
    private final ThreadLocal<Reading> readings;
    private final Sink sink = this::offer;

    /** What all kinds are made with. */
    record Source(String map, ThreadLocal<Reading> readings, AttributePath path) {}

    Aggregation(Source source) {
        map = source.map;
        readings = source.readings;
        path = source.path;
    }

    static Aggregation read(
            String map, ThreadLocal<Reading> readings, Input in, Function<String, AttributePath> paths) {
        int classId = in.builtIn(FACTORY);
        if (classId == Input.NOT_BUILT_IN) {
            throw RequestException.unsupported("aggregators of users' own classes");
        }
        String attribute = in.string();
        Source source = new Source(map, readings, attribute == null ? AttributePath.VALUE : paths.apply(attribute));
        return switch (classId) {
            case 0, 1 -> new Total(source, Total.Kind.BIG_DECIMAL, classId == 0);
            case 2, 3 -> new Total(source, Total.Kind.BIG_INTEGER, classId == 2);
            case 4 -> new Total(source, Total.Kind.COUNT, false);
            case 5 -> new Distinct(source);
            case 6, 7 -> new Total(source, Total.Kind.DOUBLE, classId == 6);
            case 8 -> new Total(source, Total.Kind.FIXED_POINT, false);
            case 9, 16 -> new Total(source, Total.Kind.FLOATING_POINT, classId == 16);
            case 10, 11 -> new Total(source, Total.Kind.INT, classId == 10);
            case 12, 13 -> new Total(source, Total.Kind.LONG, classId == 12);
            case 14, 15 -> new Extreme(source, classId == 14, false);
            case 17, 18 -> new Extreme(source, classId == 17, true);
            default -> throw RequestException.unsupported("the aggregator with class id " + classId);
        };
    }

    @Override
    public final boolean add(EntryRecord entry) {
        try {
            gather(readings.get().of(map, entry));
            return true;
        } catch (NeedsUserCode e) {
            return false;
        }
    }

    @Override
    public final void add(byte[] key, byte[] value) {
        gather(readings.get().of(map, key, value));
    }

    @Override
    public final byte[] partial() {
        Output out = new Output();
        write(out, readings.get().detached(map));
        return out.toArray();
    }

    @Override
    public final void merge(byte[] partial) {
        Reading reading = readings.get().detached(map);
        Input.parse(partial, 0, "partial result", reading, in -> {
            merge(in, reading);
            return this;
        });
    }

    /** The answer for the client, or null. */
    public final byte @Nullable [] result() {
        return result(readings.get().detached(map));
    }

    void gather(Reading reading) {
        reading.read(path, sink);
    }

    abstract void take(Cell value, Reading reading);

    abstract void write(Output out, Reading reading);

    abstract void merge(Input in, Reading reading);

    abstract byte @Nullable [] result(Reading reading);

    private boolean offer(Cell cell, Reading reading) {
        if (cell.family == Family.NESTED_JSON && path.steps.length == 0) {
            // It is the whole key or value, which counts.
            cell.setObject(cell.toObject());
        }
        if (cell.family != Family.NESTED_JSON && !(cell.family == Family.NULL && cell.isPlaceholder)) {
            take(cell, reading);
        }
        return false;
    }
}
