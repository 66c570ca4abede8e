package io.filbert.query;

import com.hazelcast.internal.nio.BufferObjectDataInput;
import com.hazelcast.internal.serialization.InternalSerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.internal.serialization.impl.compact.Schema;
import com.hazelcast.internal.serialization.impl.compact.SchemaService;
import com.hazelcast.projection.Projection;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.impl.CachedQueryEntry;
import com.hazelcast.query.impl.getters.Extractors;
import com.hazelcast.query.impl.getters.MultiResult;
import io.filbert.query.read.UserCode;
import io.filbert.query.value.DataBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** Hazelcast's own serialization, without a member: it makes the tests' bytes, and stands for the user's classes. */
@SuppressWarnings("unchecked")
final class Classes implements UserCode, SchemaService {
    /** An attribute with an extractor, which gives the letters of a string. */
    static final String LETTERS = "letters";

    int calls;

    private final Map<Long, Schema> schemas = new HashMap<>();
    private final InternalSerializationService service =
            new DefaultSerializationServiceBuilder().setSchemaService(this).build();
    private final Extractors extractors = Extractors.newBuilder(service).build();

    byte[] data(Object object) {
        return service.toData(object).toByteArray();
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T object(byte[] data) {
        return data == null ? null : service.toObject(new HeapData(data));
    }

    /** An entry as Hazelcast's member gives it to predicates. */
    Map.Entry<Object, Object> entry(byte[] key, byte[] value) {
        return new CachedQueryEntry<>(service, new HeapData(key), new HeapData(value), extractors);
    }

    io.filbert.protocol.Schema schema(long id) {
        Schema schema = schemas.get(id);
        return schema == null
                ? null
                : new io.filbert.protocol.Schema(
                        schema.getTypeName(),
                        schema.getFields().stream()
                                .map(field -> new io.filbert.protocol.Schema.Field(
                                        field.getFieldName(), field.getKind().getId()))
                                .toList());
    }

    @Override
    public Schema get(long id) {
        return schemas.get(id);
    }

    @Override
    public void put(Schema schema) {
        schemas.put(schema.getSchemaId(), schema);
    }

    @Override
    public void putLocal(Schema schema) {
        put(schema);
    }

    @Override
    public boolean hasExtractor(String map, String name) {
        return name.equals(LETTERS);
    }

    @Override
    public Object attribute(String map, byte[] data, String path) {
        calls++;
        if (path.equals(LETTERS)) {
            return new Many(
                    this.<String>object(data)
                            .chars()
                            .mapToObj(Character::toString)
                            .toList(),
                    false);
        }
        Object result = extractors.extract(new HeapData(data), path, null);
        return result instanceof MultiResult<?> many ? new Many(many.getResults(), many.isNullEmptyTarget()) : result;
    }

    @Override
    public Object read(ByteBuffer object) {
        calls++;
        try {
            BufferObjectDataInput in = service.createObjectDataInput(DataBuffer.arrayOf(object));
            in.position(object.position());
            Object result = in.readObject();
            object.position(in.position());
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte[] withPartitionHash(byte[] key) {
        return key;
    }

    @Override
    public byte[] serialize(Object value) {
        calls++;
        return data(value);
    }

    @Override
    public boolean test(String map, Object predicate, byte[] key, byte[] value) {
        calls++;
        return ((Predicate<Object, Object>) predicate).apply(entry(key, value));
    }

    @Override
    public int compare(String map, Object comparator, byte[] key1, byte[] value1, byte[] key2, byte[] value2) {
        calls++;
        return ((Comparator<Object>) comparator).compare(entry(key1, value1), entry(key2, value2));
    }

    @Override
    public byte[] project(String map, Object projection, byte[] key, byte[] value) {
        calls++;
        return data(((Projection<Object, Object>) projection).transform(entry(key, value)));
    }

    @Override
    public UserCode.Aggregator aggregator(String map, Object aggregator) {
        throw new AssertionError("These tests have no aggregators of their own");
    }

    @Override
    public boolean isInstance(byte[] data, String className) {
        calls++;
        return object(data).getClass().getName().equals(className);
    }
}
