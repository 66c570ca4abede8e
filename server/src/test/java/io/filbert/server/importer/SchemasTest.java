package io.filbert.server.importer;

import static com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder.compact;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.SerializationConfig;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.serialization.impl.compact.SchemaService;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import io.filbert.protocol.Schema;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes are those that Hazelcast writes. */
class SchemasTest {
    private static final GenericRecord ORDER = compact("order")
            .setString("long enough for wide offsets", "x".repeat(300))
            .setArrayOfGenericRecord("lines", new GenericRecord[] {
                compact("line")
                        .setGenericRecord(
                                "part", compact("part").setInt32("id", 1).build())
                        .build()
            })
            .build();

    private final Map<Long, Schema> inSource = new HashMap<>();
    private final List<String> published = new ArrayList<>();
    private final Schemas schemas = new Schemas(inSource::get, (id, schema) -> published.add(schema.typeName()));

    static final class Envelope implements DataSerializable {
        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            out.writeByte(7);
            out.writeObject(ORDER);
        }

        @Override
        public void readData(ObjectDataInput in) {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "plain little-endian", "wrapped", "wrapped little-endian"})
    void findsEachSchemaOnce(String form) {
        byte[] data = serialize(
                form.startsWith("plain") ? ORDER : new Envelope(),
                form.endsWith("little-endian") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);

        schemas.carry(data);
        schemas.carry(data);

        assertThat(published).containsExactly("order", "line", "part");
    }

    @Test
    void bytesThatOnlyLookLikeRecordsDoNoHarm() {
        byte[] data = serialize(ORDER, ByteOrder.BIG_ENDIAN);
        Random random = new Random(19);
        for (int i = 0; i < 20_000; i++) {
            byte[] damaged = data.clone();
            random.ints(3, 0, data.length).forEach(at -> damaged[at] = (byte) random.nextInt());
            schemas.carry(damaged);
        }

        assertThat(published).containsExactlyInAnyOrder("order", "line", "part");
    }

    private byte[] serialize(Object object, ByteOrder order) {
        SchemaService source = new SchemaService() {
            @Override
            public com.hazelcast.internal.serialization.impl.compact.Schema get(long id) {
                return null;
            }

            @Override
            public void put(com.hazelcast.internal.serialization.impl.compact.Schema schema) {
                List<Schema.Field> fields = schema.getFields().stream()
                        .map(field -> new Schema.Field(
                                field.getFieldName(), field.getKind().getId()))
                        .toList();
                inSource.put(schema.getSchemaId(), new Schema(schema.getTypeName(), fields));
            }

            @Override
            public void putLocal(com.hazelcast.internal.serialization.impl.compact.Schema schema) {
                put(schema);
            }
        };
        return new DefaultSerializationServiceBuilder()
                .setConfig(new SerializationConfig().setByteOrder(order))
                .setSchemaService(source)
                .build()
                .toData(object)
                .toByteArray();
    }
}
