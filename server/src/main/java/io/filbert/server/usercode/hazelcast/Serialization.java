package io.filbert.server.usercode.hazelcast;

import com.hazelcast.config.CompactSerializationConfigAccessor;
import com.hazelcast.config.GlobalSerializerConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SerializerConfig;
import com.hazelcast.internal.serialization.InternalSerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.serialization.impl.compact.FieldDescriptor;
import com.hazelcast.internal.serialization.impl.compact.Schema;
import com.hazelcast.internal.serialization.impl.compact.SchemaService;
import com.hazelcast.nio.serialization.FieldKind;
import com.hazelcast.partition.strategy.DefaultPartitioningStrategy;
import io.filbert.protocol.Schema.Field;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.usercode.Adapter;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Builds Hazelcast's serialization service from the member's settings. */
public final class Serialization {
    private Serialization() {}

    static InternalSerializationService open(
            SerializationConfig config, ClassGate gate, UserContext context, Adapter.SchemaStore schemas) {
        return new DefaultSerializationServiceBuilder()
                .setConfig(config)
                .setClassLoader(gate)
                .setManagedContext(context)
                .setHazelcastInstance(context.instance)
                .setPartitioningStrategy(new DefaultPartitioningStrategy())
                .setSchemaService(new ClusterSchemas(schemas))
                .build();
    }

    /** A client in the member's own JVM takes these settings too. */
    @SuppressWarnings("removal") // Portable is deprecated, and still in use.
    public static SerializationConfig configOf(UserCodeConfig settings) {
        UserCodeConfig.Serializers classes = settings.serializers();
        UserCodeConfig.Options options = settings.options();
        SerializationConfig config = new SerializationConfig()
                .setPortableVersion(options.portableVersion())
                .setByteOrder(options.littleEndian() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)
                .setEnableCompression(options.compression())
                .setEnableSharedObject(options.sharedObject())
                .setCheckClassDefErrors(options.checkClassDefinitions())
                .setAllowOverrideDefaultSerializers(options.overrideDefaultSerializers());
        classes.dataSerializableFactories().forEach(config::addDataSerializableFactoryClass);
        classes.portableFactories().forEach(config::addPortableFactoryClass);
        classes.byType()
                .forEach((type, serializer) -> config.addSerializerConfig(
                        new SerializerConfig().setTypeClassName(type).setClassName(serializer)));
        if (classes.global() != null) {
            config.setGlobalSerializerConfig(new GlobalSerializerConfig()
                    .setClassName(classes.global())
                    .setOverrideJavaSerialization(options.globalOverridesJava()));
        }
        var compact = config.getCompactSerializationConfig();
        classes.compactSerializers()
                .forEach(name -> CompactSerializationConfigAccessor.registerSerializer(compact, name));
        classes.compactClasses().forEach(name -> CompactSerializationConfigAccessor.registerClass(compact, name));
        return config;
    }

    private static final class ClusterSchemas implements SchemaService {
        private final Adapter.SchemaStore store;
        private final Map<Long, Schema> converted = new ConcurrentHashMap<>();
        private final Set<Long> published = ConcurrentHashMap.newKeySet();

        ClusterSchemas(Adapter.SchemaStore store) {
            this.store = store;
        }

        @Override
        public @Nullable Schema get(long id) {
            return converted.computeIfAbsent(id, this::convert);
        }

        @Override
        public void put(Schema schema) {
            if (!published.contains(schema.getSchemaId())) {
                List<Field> fields = schema.getFields().stream()
                        .map(field ->
                                new Field(field.getFieldName(), field.getKind().getId()))
                        .toList();
                store.put(new io.filbert.protocol.Schema(schema.getTypeName(), fields));
                published.add(schema.getSchemaId());
            }
        }

        @Override
        public void putLocal(Schema schema) {
            put(schema);
        }

        private @Nullable Schema convert(long id) {
            var stored = store.get(id);
            if (stored == null) {
                return null;
            }
            List<FieldDescriptor> fields = new ArrayList<>();
            stored.fields()
                    .forEach(field -> fields.add(new FieldDescriptor(field.name(), FieldKind.get(field.kind()))));
            return new Schema(stored.typeName(), fields);
        }
    }
}
