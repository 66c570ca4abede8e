package io.filbert.query.result;

import io.filbert.protocol.RequestException;
import io.filbert.protocol.TypeId;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.NeedsUserCode;
import io.filbert.query.read.Output;
import io.filbert.query.value.ArrayValue;
import io.filbert.query.value.Errors;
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
    private final ThreadLocal<EntryReader> readers;
    private final Function<EntryReader, byte[]> project;

    public Projection(
            String map, ThreadLocal<EntryReader> readers, Input in, Function<@Nullable String, AttributePath> paths) {
        this.map = map;
        this.readers = readers;
        int classId = in.builtIn(FACTORY);
        project = switch (classId) {
            case SINGLE -> single(checked(paths.apply(in.string())));
            case MULTIPLE -> multiple(in, paths);
            case IDENTITY -> reader -> Output.entry(reader.copy(true), reader.copy(false));
            case Input.NOT_BUILT_IN -> custom(in.code("projection"));
            default -> throw RequestException.unsupported("the projection with class id " + classId);
        };
    }

    /** Returns null if the entry needs {@code UserCode}. A result that is null is an object of type 0. */
    public byte @Nullable [] apply(EntryRecord entry) {
        try {
            return project.apply(readers.get().of(map, entry));
        } catch (NeedsUserCode e) {
            return null;
        }
    }

    public byte[] apply(byte[] key, byte[] value) {
        return project.apply(readers.get().of(map, key, value));
    }

    private static Function<EntryReader, byte[]> single(AttributePath path) {
        return reader -> Output.dataOf(valueOf(path, reader), reader);
    }

    private static Function<EntryReader, byte[]> multiple(Input in, Function<@Nullable String, AttributePath> paths) {
        int count = in.count();
        if (count > MAX_ATTRIBUTES) {
            throw Errors.invalid("A projection may have " + MAX_ATTRIBUTES + " attributes");
        }
        AttributePath[] all = new AttributePath[count];
        Arrays.setAll(all, i -> checked(paths.apply(in.string())));
        return reader -> {
            Output row = Output.data().putInt(TypeId.OBJECT_ARRAY).putInt(count);
            for (AttributePath path : all) {
                row.object(valueOf(path, reader), reader);
            }
            return row.toArray();
        };
    }

    private static Function<EntryReader, byte[]> custom(@Nullable Object projection) {
        if (projection == null) {
            throw Errors.invalid("The projection is null");
        }
        return reader -> {
            byte[] result = reader.userCode().project(reader.map(), projection, reader.copy(true), reader.copy(false));
            return result != null ? result : Output.dataOf(null, reader);
        };
    }

    private static AttributePath checked(AttributePath path) {
        if (path.text.contains("[any]")) {
            throw Errors.invalid("A projection cannot use [any], as " + Errors.quote(path.text) + " does");
        }
        return path.text.equals("this") ? AttributePath.VALUE : path.text.equals("__key") ? AttributePath.KEY : path;
    }

    /** An extractor's several values make an array. */
    private static @Nullable Object valueOf(AttributePath path, EntryReader reader) {
        List<@Nullable Object> values = new ArrayList<>(1);
        reader.read(path, (cell, unused) -> !values.add(cell.toObject()));
        return values.size() > 1
                ? new ArrayValue(TypeId.OBJECT_ARRAY, values)
                : values.isEmpty() ? null : values.get(0);
    }
}
