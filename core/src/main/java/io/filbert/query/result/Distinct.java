package io.filbert.query.result;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.Output;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The different values, null among them. Numbers are the same if their values are, and all else if its bytes are. */
final class Distinct extends Aggregation {
    private static final int SET_CLASS = 19;

    /** What a value costs on the Java heap beside its bytes. */
    private static final int OVERHEAD_BYTES = 128;

    /** Serialized values. Numbers are found by their canonical form, and the others by these same bytes. */
    private final Map<Object, byte[]> values = new HashMap<>();

    private long bytes;

    Distinct(Source source) {
        super(source);
    }

    @Override
    public long heapBytes() {
        return bytes;
    }

    @Override
    void take(Cell value, EntryReader reader) {
        if (!value.kind.isNumber() || !values.containsKey(canonical(value))) {
            keep(Output.dataOf(value.toObject(), reader), reader);
        }
    }

    @Override
    void write(Output out, EntryReader reader) {
        out.putInt(values.size());
        values.values().forEach(out::putBytes);
    }

    @Override
    void merge(Input in, EntryReader reader) {
        for (int left = in.count(); left > 0; left--) {
            keep(in.bytes(), reader);
        }
    }

    @Override
    byte[] result(EntryReader reader) {
        Output out = Output.data().builtIn(FACTORY, SET_CLASS).putInt(values.size());
        values.values().forEach(out::embed);
        return out.toArray();
    }

    private void keep(byte[] data, EntryReader reader) {
        ByteBuffer in = ByteBuffer.wrap(data);
        int type = in.getInt(Data.TYPE_OFFSET);
        boolean isNumber = type == TypeId.BYTE || (type <= TypeId.SHORT && type >= TypeId.DOUBLE);
        // Buffers are comparable, so that colliding hashes cannot make the map slow.
        Object identity =
                isNumber ? canonical(reader.cell.read(in, type, Data.HEADER_BYTES)) : in.position(Data.TYPE_OFFSET);
        if (values.putIfAbsent(identity, data) == null) {
            bytes += data.length + OVERHEAD_BYTES;
            if (bytes > Output.MAX_BYTES) {
                throw Errors.tooLarge("The distinct values of a query", Output.MAX_BYTES);
            }
        }
    }

    private static Object canonical(Cell number) {
        return number.isWhole() ? (Object) number.whole() : (Object) number.real();
    }
}
