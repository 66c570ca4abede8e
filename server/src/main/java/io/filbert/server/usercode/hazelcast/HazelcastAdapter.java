package io.filbert.server.usercode.hazelcast;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.config.AttributeConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.core.IFunction;
import com.hazelcast.core.ReadOnly;
import com.hazelcast.internal.nio.BufferObjectDataInput;
import com.hazelcast.internal.serialization.InternalSerializationService;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.projection.Projection;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.extractor.ValueExtractor;
import com.hazelcast.query.impl.CachedQueryEntry;
import com.hazelcast.query.impl.getters.Extractors;
import com.hazelcast.query.impl.getters.MultiResult;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.query.read.UserCode;
import io.filbert.server.config.Application;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.usercode.Adapter;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.CacheCode;
import io.filbert.server.usercode.Callbacks;
import io.filbert.server.usercode.Processed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Runs classes that were written against Hazelcast's API. */
public final class HazelcastAdapter implements Adapter {
    private final Application.Beans beans;
    private final UserContext context;
    private final ClassGate gate;
    private final InternalSerializationService serialization;

    /** By the extractor classes of a map block, so their number is bounded. */
    private final Map<Map<String, String>, Extractors> extractorsByClasses = new ConcurrentHashMap<>();

    public HazelcastAdapter(UserCodeConfig settings, @Nullable Application application, SchemaStore schemas) {
        beans = application == null ? Application.Beans.NONE : application.beans();
        context = new UserContext(beans);
        gate = new ClassGate(settings.allowList(), application == null ? name -> false : application.owns());
        SerializationConfig config =
                beans.serialization() instanceof SerializationConfig given ? given : Serialization.configOf(settings);
        serialization = Serialization.open(config, gate, context, schemas);
        gate.arm();
    }

    @Override
    @SuppressWarnings("unchecked") // A wrong type fails in the processor, as it would in Hazelcast.
    public Processed process(byte[] processor, byte[] key, byte @Nullable [] value, Lock lock, boolean objectFormat) {
        EntryProcessor<Object, Object, Object> code = asCode(read(processor), EntryProcessor.class);
        boolean readOnly = code instanceof ReadOnly;
        if (lock == Lock.OF_ANOTHER && !readOnly) {
            return Processed.NOT_RUN;
        }
        ProcessedEntry entry = new ProcessedEntry(this, key, value, lock != Lock.NONE);
        Object result = code.process(entry);
        if (objectFormat && !readOnly) {
            entry.keepChangeInPlace();
        }
        Processed outcome = entry.outcome(result);
        if (readOnly && outcome.change() != Processed.Change.NONE) {
            throw new UnsupportedOperationException(
                    "The entry processor " + code.getClass().getName() + " is ReadOnly, but has changed its entry");
        }
        return outcome;
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public Processed replace(byte[] function, byte[] key, byte[] value) {
        BiFunction<Object, Object, Object> code = asCode(read(function), BiFunction.class);
        ProcessedEntry entry = new ProcessedEntry(this, key, value, false);
        entry.setValue(code.apply(entry.getKey(), entry.getValue()));
        return entry.outcome(null);
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public java.util.function.Predicate<byte[]> filter(byte[] function) {
        IFunction<Object, Boolean> code = asCode(read(function), IFunction.class);
        return item -> code.apply(read(item));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public @Nullable Object apply(byte[] function, @Nullable Object value) {
        return asCode(read(function), IFunction.class).apply(value);
    }

    @Override
    public void loadExtractor(String className) {
        try {
            if (!ValueExtractor.class.isAssignableFrom(Class.forName(className, false, gate.getParent()))) {
                throw new IllegalArgumentException(className + " is no ValueExtractor");
            }
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public void checkStore(MapStoreConfig config) {
        if (config.origin().isClass() && !beans.hasStore(config.source())) {
            HazelcastStore.classOf(config);
        }
    }

    @Override
    public BackingStore openStore(String map, MapStoreConfig config) {
        return new HazelcastStore(this, context.instance, map, config, beans.store(map, config.source()));
    }

    @Override
    public @Nullable Object attribute(Map<String, String> extractors, byte[] data, String path) {
        Object found = extractorsOf(extractors).extract(new HeapData(data), path, null);
        return found instanceof MultiResult<?> many
                ? new UserCode.Many(many.getResults(), many.isNullEmptyTarget())
                : found;
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
    public @Nullable Object read(ByteBuffer object) {
        BufferObjectDataInput in = serialization.createObjectDataInput(object.array());
        in.position(object.position());
        Object read = serialization.readObject(in);
        object.position(in.position());
        return read;
    }

    @Override
    public byte[] serialize(Object value) {
        return serialization.toData(value).toByteArray();
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public boolean test(Map<String, String> extractors, Object predicate, byte[] key, byte[] value) {
        return asCode(predicate, Predicate.class).apply(entryOf(extractors, key, value));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public int compare(
            Map<String, String> extractors, Object comparator, byte[] key1, byte[] value1, byte[] key2, byte[] value2) {
        return asCode(comparator, Comparator.class)
                .compare(entryOf(extractors, key1, value1), entryOf(extractors, key2, value2));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public byte @Nullable [] project(Map<String, String> extractors, Object projection, byte[] key, byte[] value) {
        return write(asCode(projection, Projection.class).transform(entryOf(extractors, key, value)));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public UserCode.Aggregator aggregator(Map<String, String> extractors, Object aggregator) {
        Aggregator<Object, Object> code = asCode(aggregator, Aggregator.class);
        return new UserCode.Aggregator() {
            @Override
            public void accumulate(byte[] key, byte[] value) {
                code.accumulate(entryOf(extractors, key, value));
            }

            @Override
            public void finishAccumulation() {
                code.onAccumulationFinished();
            }

            @Override
            public void combine(Object other) {
                code.combine(asCode(other, Aggregator.class));
            }

            @Override
            public byte @Nullable [] result() {
                code.onCombinationFinished();
                return write(code.aggregate());
            }
        };
    }

    @Override
    public Callbacks callbacks() {
        return new HazelcastCallbacks(this, serialization, gate.getParent());
    }

    @Override
    public boolean isInstance(byte[] data, String className) {
        Object value = read(data);
        return value != null && UserCode.isOrExtends(value.getClass(), className);
    }

    @Override
    public @Nullable Object read(byte[] serialized) {
        return serialization.toObject(new HeapData(serialized));
    }

    @Override
    public CacheCode caches() {
        if (gate.getParent().getResource("javax/cache/Cache.class") == null) {
            throw new RequestException(
                    ErrorCode.SERIALIZATION,
                    "A cache's own classes need JCache; put cache-api's jar in " + UserCodeConfig.DIRECTORY_KEY);
        }
        return new JCacheAdapter(this, gate);
    }

    byte @Nullable [] write(@Nullable Object object) {
        return object == null ? null : serialize(object);
    }

    private Map.Entry<Object, Object> entryOf(Map<String, String> extractors, byte[] key, byte[] value) {
        return new CachedQueryEntry<>(serialization, new HeapData(key), new HeapData(value), extractorsOf(extractors));
    }

    private Extractors extractorsOf(Map<String, String> classes) {
        return extractorsByClasses.computeIfAbsent(classes, unused -> {
            // A client may have named them, in addMapConfig.
            classes.values().forEach(this::loadExtractor);
            List<AttributeConfig> attributes = new ArrayList<>();
            classes.forEach((name, className) -> attributes.add(new AttributeConfig(name, className)));
            return Extractors.newBuilder(serialization)
                    .setAttributeConfigs(attributes)
                    .setClassLoader(gate.getParent())
                    .build();
        });
    }

    <T> T asCode(@Nullable Object code, Class<T> type) {
        if (code instanceof GenericRecord record) {
            // A Compact or Portable object becomes this when its class is missing or not allowed.
            throw new RequestException(
                    ErrorCode.SERIALIZATION,
                    "The class of " + record + " has to be in the member's " + UserCodeConfig.DIRECTORY_KEY
                            + ", and allowed by its " + UserCodeConfig.AllowList.KEY);
        }
        if (code == null || !type.isInstance(code)) {
            throw RequestException.malformed("no " + type.getSimpleName() + " was given");
        }
        // Hazelcast's own factories make objects by number, past the gate, and some of those do more than users may.
        if (code.getClass().getName().startsWith("com.hazelcast.")) {
            gate.check(code.getClass().getName());
        }
        return type.cast(code);
    }
}
