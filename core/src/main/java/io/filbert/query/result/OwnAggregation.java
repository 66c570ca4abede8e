package io.filbert.query.result;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.Data;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.Output;
import io.filbert.query.read.UserCode;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An aggregator of a user's class. Its partial result is the aggregator itself, serialized. */
final class OwnAggregation extends Aggregation {
    private Object aggregator;

    /** Whether it has become another's partial result, whose accumulation is finished. */
    private boolean merges;

    OwnAggregation(Source source, @Nullable Object aggregator) {
        super(source);
        if (aggregator == null) {
            throw Errors.invalid("The aggregator is null");
        }
        this.aggregator = aggregator;
    }

    @Override
    void gather(EntryReader reader) {
        code(reader).accumulate(reader.copy(true), reader.copy(false));
    }

    @Override
    void take(Cell value, EntryReader reader) {
        throw new IllegalStateException("It reads no attribute");
    }

    @Override
    void write(Output out, EntryReader reader) {
        finish(reader);
        out.putBytes(reader.userCode().serialize(aggregator));
    }

    /** As in Hazelcast, the first partial result takes the others in. */
    @Override
    void merge(Input in, EntryReader reader) {
        Object other = reader.userCode().read(ByteBuffer.wrap(in.bytes()).position(Data.TYPE_OFFSET));
        if (merges) {
            code(reader).combine(requireNonNull(other));
        } else {
            aggregator = requireNonNull(other);
            merges = true;
        }
    }

    @Override
    byte @Nullable [] result(EntryReader reader) {
        return finish(reader).result();
    }

    private UserCode.Aggregator finish(EntryReader reader) {
        UserCode.Aggregator code = code(reader);
        if (!merges) {
            code.finishAccumulation();
            merges = true;
        }
        return code;
    }

    private UserCode.Aggregator code(EntryReader reader) {
        return reader.userCode().aggregator(reader.map(), aggregator);
    }
}
