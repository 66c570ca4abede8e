package io.filbert.query;

import io.filbert.protocol.RequestException;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes of each entry what a client has asked for. Thread-safe. */
public final class Projection {
    private static final int FACTORY = -30;

    // Class ids.
    private static final int SINGLE = 0;
    private static final int MULTIPLE = 1;
    private static final int IDENTITY = 2;

    private static final int MAX_ATTRIBUTES = 1024;

    private final String map;
    private final ThreadLocal<Reading> readings;
    private final Function<Reading, byte[]> project;

    Projection(String map, ThreadLocal<Reading> readings, Input in, Function<@Nullable String, AttributePath> paths) {
        this.map = map;
        this.readings = readings;
        int classId = in.builtIn(FACTORY);
        project = switch (classId) {
            case SINGLE -> single(checked(paths.apply(in.string())));
            case MULTIPLE -> multiple(in, paths);
            case IDENTITY -> reading -> Output.entry(reading.copy(true), reading.copy(false));
            case Input.NOT_BUILT_IN -> custom(in.code("projection"));
            default -> throw RequestException.unsupported("the projection with class id " + classId);
        };
    }

    /** Returns null if the entry needs {@link UserCode}. A result that is null is an object of type 0. */
    public byte @Nullable [] apply(EntryRecord entry) {
        try {
            return project.apply(readings.get().of(map, entry));
        } catch (NeedsUserCode e) {
            return null;
        }
    }

    public byte[] apply(byte[] key, byte[] value) {
        return project.apply(readings.get().of(map, key, value));
    }

    private static Function<Reading, byte[]> single(AttributePath path) {
        return reading -> Output.dataOf(valueOf(path, reading), reading);
    }

    private static Function<Reading, byte[]> multiple(Input in, Function<@Nullable String, AttributePath> paths) {
        int count = in.count();
        if (count > MAX_ATTRIBUTES) {
            throw Errors.invalid("A projection may have " + MAX_ATTRIBUTES + " attributes");
        }
        AttributePath[] all = new AttributePath[count];
        Arrays.setAll(all, i -> checked(paths.apply(in.string())));
        return reading -> {
            Output row = Output.data().putInt(Types.OBJECT_ARRAY).putInt(count);
            for (AttributePath path : all) {
                row.object(valueOf(path, reading), reading);
            }
            return row.toArray();
        };
    }

    private static Function<Reading, byte[]> custom(@Nullable Object projection) {
        if (projection == null) {
            throw Errors.invalid("The projection is null");
        }
        return reading -> {
            byte[] result =
                    reading.userCode().project(reading.map(), projection, reading.copy(true), reading.copy(false));
            return result != null ? result : Output.dataOf(null, reading);
        };
    }

    private static AttributePath checked(AttributePath path) {
        if (path.text.contains("[any]")) {
            throw Errors.invalid("A projection cannot use [any], as " + Errors.quote(path.text) + " does");
        }
        return path.text.equals("this") ? AttributePath.VALUE : path.text.equals("__key") ? AttributePath.KEY : path;
    }

    /** An extractor's several values make an array. */
    private static @Nullable Object valueOf(AttributePath path, Reading reading) {
        List<@Nullable Object> values = new ArrayList<>(1);
        reading.read(path, (cell, unused) -> !values.add(cell.toObject()));
        return values.size() > 1 ? new Items(Types.OBJECT_ARRAY, values) : values.isEmpty() ? null : values.get(0);
    }
}
