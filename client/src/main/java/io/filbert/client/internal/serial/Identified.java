package io.filbert.client.internal.serial;

import io.filbert.client.query.Aggregator;
import io.filbert.client.query.Predicate;
import io.filbert.client.query.Projection;
import io.filbert.client.serialization.ObjectDataOutput;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.TypeId;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.LinkedHashSet;

/**
 * A predicate, aggregator or projection that members know by two numbers. Its payload is {@code byte 1, int32 factoryId,
 * int32 classId, fields}.
 */
public record Identified<A, B>(int factoryId, int classId, Fields fields)
        implements Predicate<A, B>, Aggregator<A, B>, Projection<A, B> {
    public static final int PREDICATES = -20;
    public static final int AGGREGATORS = -29;

    static final Codec<Object> CODEC = new Codec<>(
            TypeId.DATA_SERIALIZABLE, (out, object) -> ((Identified<?, ?>) object).write(out), Identified::read);

    private static final int MAPS = -4;
    private static final int ENTRY_CLASS = 120;
    private static final int SET_CLASS = 19;

    /** Writes what follows the two numbers. */
    public interface Fields {
        void write(ObjectDataOutput out) throws IOException;
    }

    private void write(Output out) throws IOException {
        out.writeBoolean(true);
        out.writeInt(factoryId);
        out.writeInt(classId);
        fields.write(out);
    }

    /** Reads the two results of queries that come in this format. */
    private static Object read(Input in) {
        if (in.readBoolean()) {
            int factoryId = in.readInt();
            int classId = in.readInt();
            if (factoryId == MAPS && classId == ENTRY_CLASS) {
                return new AbstractMap.SimpleImmutableEntry<>(in.readObject(), in.readObject());
            }
            if (factoryId == AGGREGATORS && classId == SET_CLASS) {
                return new LinkedHashSet<>(BuiltIns.readItems(in));
            }
        }
        throw new SerializationException("Filbert's client cannot read values that were written with DataSerializable");
    }
}
