package io.filbert.query.result;

import io.filbert.protocol.Data;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.Output;
import io.filbert.query.value.Cell;
import io.filbert.query.value.ValueKind;
import org.jspecify.annotations.Nullable;

/** The least or greatest value that is not null, or an entry that has it. */
final class MinMax extends Aggregation {
    private static final byte[] NOTHING = {};

    private final boolean greatest;
    private final boolean keepsEntry;
    private final Cell best = new Cell();
    private byte[] key = NOTHING;
    private byte[] value = NOTHING;

    MinMax(Source source, boolean greatest, boolean keepsEntry) {
        super(source);
        this.greatest = greatest;
        this.keepsEntry = keepsEntry;
    }

    @Override
    void take(Cell cell, EntryReader reader) {
        if (improve(reader.comparable(cell, path)) && keepsEntry) {
            key = reader.copy(true);
            value = reader.copy(false);
        }
    }

    @Override
    void write(Output out, EntryReader reader) {
        out.putBytes(Output.dataOf(best.toObject(), reader)).putBytes(key).putBytes(value);
    }

    @Override
    void merge(Input in, EntryReader reader) {
        if (improve(Cell.of(Input.parse(in.bytes(), Data.TYPE_OFFSET, "partial result", reader, Input::object)))) {
            key = in.bytes();
            value = in.bytes();
        }
    }

    @Override
    byte @Nullable [] result(EntryReader reader) {
        if (best.kind == ValueKind.NULL) {
            return null;
        }
        return keepsEntry ? Output.entry(key, value) : Output.dataOf(best.toObject(), reader);
    }

    private boolean improve(Cell other) {
        boolean better = other.kind != ValueKind.NULL
                && (best.kind == ValueKind.NULL || (greatest ? other.compareTo(best) > 0 : other.compareTo(best) < 0));
        if (better) {
            best.setObject(other.toObject());
        }
        return better;
    }
}
