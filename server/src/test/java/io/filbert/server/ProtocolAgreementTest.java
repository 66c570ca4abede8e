package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.impl.clientside.ClientLoggingService;
import com.hazelcast.client.impl.protocol.ClientExceptionFactory;
import com.hazelcast.client.impl.protocol.ClientMessage;
import com.hazelcast.client.impl.protocol.ClientMessageReader;
import com.hazelcast.instance.BuildInfoProvider;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.internal.serialization.impl.compact.FieldDescriptor;
import com.hazelcast.internal.util.HashUtil;
import com.hazelcast.nio.serialization.FieldKind;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The protocol's numbers and functions are the ones in Hazelcast's own client. */
class ProtocolAgreementTest {
    private static final List<FieldKind> KINDS = List.of(
            FieldKind.BOOLEAN, FieldKind.INT32, FieldKind.STRING, FieldKind.COMPACT, FieldKind.ARRAY_OF_NULLABLE_INT64);

    @Test
    void everyMessageTypeHasTheIdOfTheCodecThatItsLabelNames() throws ReflectiveOperationException {
        for (MessageType type : MessageType.values()) {
            if (type.isStandard()) {
                assertThat(type.id()).as(type.label()).isEqualTo(idOf(type.label()));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ExecutorService.shutdown, IExecutorService",
        "ReplicatedMap.fetchEntryViews, ReplicatedMap",
        "XATransaction.create, XA transactions",
        "TransactionalMap.put, TransactionalMap",
        "TransactionalMultiMap.put, TransactionalMultiMap",
        "TransactionalSet.add, TransactionalSet",
        "TransactionalList.add, TransactionalList",
        "TransactionalQueue.offer, TransactionalQueue",
        "ContinuousQuery.publisherCreate, continuous query caches",
        "DynamicConfig.addExecutorConfig, dynamic configuration",
        "CPSubsystem.addMembershipListener, the management of CP",
        "CPMap.get, CPMap",
        "MC.getMemberConfig, Management Center",
        "Sql.execute, SQL",
        "Jet.submitJob, Jet"
    })
    void anotherServiceIsCalledByItsName(String label, String name) throws ReflectiveOperationException {
        assertThat(MessageType.describe(idOf(label))).startsWith(name + " (");
    }

    @Test
    void theClientTurnsEveryErrorIntoTheExceptionThatItNames() {
        var logging = new ClientLoggingService("test", "none", BuildInfoProvider.getBuildInfo(), "test", false, false);
        var exceptions = new ClientExceptionFactory(false, getClass().getClassLoader(), logging);
        for (ErrorCode code : ErrorCode.values()) {
            HeapMessageWriter writer = new HeapMessageWriter();
            writer.error(1, new RequestException(code, "the reason"));
            ClientMessageReader reader = new ClientMessageReader(-1);
            assertThat(reader.readFrom(ByteBuffer.wrap(writer.toArray()), true)).isTrue();
            ClientMessage message = reader.getClientMessage();

            Throwable thrown = exceptions.createException(message);

            assertThat(thrown).hasMessageContaining("the reason");
            assertThat(writer.toArray()).asString().contains(thrown.getClass().getName());
        }
    }

    @Property(seed = "1")
    void aKeyHasTheClientsPartition(
            @ForAll @Size(max = 40) byte[] payload,
            @ForAll int hash,
            @ForAll boolean explicit,
            @ForAll @IntRange(min = 1, max = 2000) int partitions) {
        byte[] key = new byte[Data.HEADER_BYTES + payload.length];
        ByteBuffer.wrap(key).putInt(explicit ? hash : 0).putInt(TypeId.STRING).put(payload);

        assertThat(Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, partitions))
                .isEqualTo(HashUtil.hashToIndex(new HeapData(key).getPartitionHash(), partitions));
    }

    @Property(seed = "2", tries = 200)
    void aSchemaHasTheClientsId(
            @ForAll @StringLength(max = 20) String typeName,
            @ForAll @Size(max = 8) Set<@StringLength(max = 6) String> names,
            @ForAll long seed) {
        Random random = new Random(seed);
        List<Schema.Field> ours = new ArrayList<>();
        List<FieldDescriptor> theirs = new ArrayList<>();
        for (String name : names) {
            FieldKind kind = KINDS.get(random.nextInt(KINDS.size()));
            ours.add(new Schema.Field(name, kind.getId()));
            theirs.add(new FieldDescriptor(name, kind));
        }

        assertThat(new Schema(typeName, ours).id())
                .isEqualTo(
                        new com.hazelcast.internal.serialization.impl.compact.Schema(typeName, theirs).getSchemaId());
    }

    private static int idOf(String label) throws ReflectiveOperationException {
        int dot = label.indexOf('.');
        String codec =
                label.substring(0, dot) + Character.toUpperCase(label.charAt(dot + 1)) + label.substring(dot + 2);
        return Class.forName("com.hazelcast.client.impl.protocol.codec." + codec + "Codec")
                .getField("REQUEST_MESSAGE_TYPE")
                .getInt(null);
    }
}
