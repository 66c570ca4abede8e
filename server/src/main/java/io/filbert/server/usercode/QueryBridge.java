package io.filbert.server.usercode;

import io.filbert.protocol.Data;
import io.filbert.query.read.UserCode;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives queries the operator's classes, and sees to it that those run on their own threads only. */
public record QueryBridge(UserClasses classes, Function<String, Map<String, String>> extractors) implements UserCode {

    @Override
    public boolean hasExtractor(String map, String name) {
        return extractors.apply(map).containsKey(name);
    }

    @Override
    public @Nullable Object attribute(String map, byte[] data, String path) {
        return adapterFor(data).attribute(extractors.apply(map), data, path);
    }

    @Override
    public @Nullable Object read(ByteBuffer object) {
        byte[] data = new byte[Data.TYPE_OFFSET + object.remaining()];
        object.get(object.position(), data, Data.TYPE_OFFSET, object.remaining());
        return adapterFor(data).read(object);
    }

    @Override
    public byte[] serialize(Object value) {
        return adapter().serialize(value);
    }

    @Override
    public byte[] withPartitionHash(byte[] key) {
        Object object = classes.isPresent() ? read(ByteBuffer.wrap(key).position(Data.TYPE_OFFSET)) : null;
        return object == null
                ? key
                : ByteBuffer.wrap(key.clone())
                        .put(serialize(object), 0, Data.TYPE_OFFSET)
                        .array();
    }

    @Override
    public boolean test(String map, Object predicate, byte[] key, byte[] value) {
        return adapter().test(extractors.apply(map), predicate, key, value);
    }

    @Override
    public int compare(String map, Object comparator, byte[] key1, byte[] value1, byte[] key2, byte[] value2) {
        return adapter().compare(extractors.apply(map), comparator, key1, value1, key2, value2);
    }

    @Override
    public byte @Nullable [] project(String map, Object projection, byte[] key, byte[] value) {
        return adapter().project(extractors.apply(map), projection, key, value);
    }

    @Override
    public Aggregator aggregator(String map, Object aggregator) {
        return adapter().aggregator(extractors.apply(map), aggregator);
    }

    @Override
    public boolean isInstance(byte[] data, String className) {
        return adapterFor(data).isInstance(data, className);
    }

    private Adapter adapterFor(byte[] data) {
        if (!classes.isPresent()) {
            throw classes.missing("The class", data);
        }
        return adapter();
    }

    private Adapter adapter() {
        if (!classes.isPresent()) {
            throw UserErrors.missing("A class that this query needs");
        }
        if (!UserThreads.isCurrent()) {
            throw new NeedsUserThread();
        }
        return classes.adapter();
    }
}
