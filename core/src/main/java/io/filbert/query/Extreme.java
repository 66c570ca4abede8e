package io.filbert.query;

import io.filbert.protocol.Data;
import org.jspecify.annotations.Nullable;

/** The least or greatest value that is not null, or an entry that has it. */
final class Extreme extends Aggregation {
    private static final byte[] NOTHING = {};

    private final boolean greatest;
    private final boolean keepsEntry;
    private final Cell best = new Cell();
    private byte[] key = NOTHING;
    private byte[] value = NOTHING;

    Extreme(Source source, boolean greatest, boolean keepsEntry) {
        super(source);
        this.greatest = greatest;
        this.keepsEntry = keepsEntry;
    }

    @Override
    void take(Cell cell, Reading reading) {
        if (improve(reading.comparable(cell, path)) && keepsEntry) {
            key = reading.copy(true);
            value = reading.copy(false);
        }
    }

    @Override
    void write(Output out, Reading reading) {
        out.putBytes(Output.dataOf(best.toObject(), reading)).putBytes(key).putBytes(value);
    }

    @Override
    void merge(Input in, Reading reading) {
        if (improve(Cell.of(Input.parse(in.bytes(), Data.TYPE_OFFSET, "partial result", reading, Input::object)))) {
            key = in.bytes();
            value = in.bytes();
        }
    }

    @Override
    byte @Nullable [] result(Reading reading) {
        if (best.family == Family.NULL) {
            return null;
        }
        return keepsEntry ? Output.entry(key, value) : Output.dataOf(best.toObject(), reading);
    }

    private boolean improve(Cell other) {
        boolean better = other.family != Family.NULL
                && (best.family == Family.NULL || (greatest ? other.compareTo(best) > 0 : other.compareTo(best) < 0));
        if (better) {
            best.setObject(other.toObject());
        }
        return better;
    }
}
