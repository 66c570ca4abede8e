package io.filbert.protocol;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecoderTest {
    private static final int MAX_BYTES = 4096;
    private static final int[] EDGES = {-1, 0, 5, 6, 7, 21, 22, MAX_BYTES, Integer.MAX_VALUE, Integer.MIN_VALUE};

    @Property(seed = "1", tries = 300)
    void whatIsWrittenIsRead(
            @ForAll long correlationId, @ForAll int partition, @ForAll long number, @ForAll long seed) {
        Schema schema = anySchema(new Random(seed));
        UUID uuid = seed % 2 == 0 ? null : new UUID(seed, number);
        HeapMessageWriter writer = new HeapMessageWriter();
        writer.beginRequest(MessageType.MAP_PUT, correlationId, partition);
        writer.putByte(7).putInt(partition).putLong(number).putUuid(uuid);
        schema.write(writer.string("größe").nullFrame());
        writer.endMessage();

        MessageReader reader = readerOf(writer.toArray());

        assertThat(MessageType.of(reader.type())).isEqualTo(MessageType.MAP_PUT);
        assertThat(reader.correlationId()).isEqualTo(correlationId);
        assertThat(reader.fixedByte(0)).isEqualTo((byte) 7);
        assertThat(reader.fixedInt(1)).isEqualTo(reader.partition()).isEqualTo(partition);
        assertThat(reader.fixedLong(5)).isEqualTo(number);
        assertThat(reader.fixedUuid(13)).isEqualTo(uuid);
        assertThat(reader.skipNull()).isFalse();
        assertThat(reader.nextString(7)).isEqualTo("größe");
        assertThat(reader.skipNull()).isTrue();
        assertThat(Schema.read(reader)).isEqualTo(schema);
        assertThatThrownBy(reader::nextBytes).isInstanceOf(RequestException.class);
        assertThatThrownBy(() -> reader.fixedByte(30)).isInstanceOf(RequestException.class);
    }

    @Property(seed = "2", tries = 300)
    void theScannerFindsTheSameMessagesWhereverTheStreamIsCut(@ForAll long seed) {
        Random random = new Random(seed);
        MessageScanner scanner = new MessageScanner();
        for (int i = 0; i < 5; i++) {
            byte[] message = sendSchema(anySchema(random));
            for (int arrived = 0; arrived < message.length; arrived += 1 + random.nextInt(20)) {
                // The bytes move between calls, and those that have not arrived cannot be read.
                int start = random.nextInt(9);
                ByteBuffer buffer = littleEndian(new byte[start + arrived]).put(start, message, 0, arrived);
                assertTrue(scanner.scan(buffer, start, start + arrived, MAX_BYTES) == MessageScanner.INCOMPLETE);
                assertTrue(scanner.neededBytes() > arrived && scanner.neededBytes() <= message.length);
                assertTrue(!scanner.knowsLength() || scanner.neededBytes() == message.length);
            }
            byte[] followed = Arrays.copyOf(message, message.length + random.nextInt(30));
            assertThat(scanner.scan(littleEndian(followed), 0, followed.length, MAX_BYTES))
                    .isEqualTo(message.length);
        }
    }

    /** Any other exception fails it. Each buffer ends with its message, so a read beyond that is one. */
    @Property(seed = "3", tries = 20)
    void aMutatedMessageIsReadRefusedOrIncomplete(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> endings = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            endings.add(decode(mutate(sendSchema(anySchema(random)), random)));
        }
        assertThat(endings).containsOnly("read", "refused", "incomplete", "closed");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 5, MAX_BYTES + 1, Integer.MAX_VALUE})
    void anImpossibleFrameLengthIsRefusedFromItsHeaderAlone(int length) {
        ByteBuffer header = littleEndian(new byte[Frames.HEADER_BYTES]).putInt(0, length);
        assertThatThrownBy(() -> new MessageScanner().scan(header, 0, Frames.HEADER_BYTES, MAX_BYTES))
                .isInstanceOf(FramingException.class);
    }

    @Test
    void theLimitHoldsForAllFramesTogether() {
        byte[] message = sendSchema(anySchema(new Random(1)));
        ByteBuffer buffer = littleEndian(message);
        assertThat(new MessageScanner().scan(buffer, 0, message.length, message.length))
                .isEqualTo(message.length);
        assertThatThrownBy(() -> new MessageScanner().scan(buffer, 0, message.length, message.length - 1))
                .isInstanceOf(FramingException.class);
    }

    @Test
    void aSchemaHasBounds() {
        List<Schema.Field> fields = IntStream.rangeClosed(0, Schema.MAX_FIELDS)
                .mapToObj(i -> new Schema.Field("f" + i, 1))
                .toList();
        Schema largest = new Schema("t".repeat(Schema.MAX_NAME_BYTES), fields.subList(1, fields.size()));
        assertThat(Schema.read(readerOf(sendSchema(largest)))).isEqualTo(largest);
        for (Schema schema : List.of(new Schema("t", fields), new Schema(largest.typeName() + "t", List.of()))) {
            assertThatThrownBy(() -> Schema.read(readerOf(sendSchema(schema)))).isInstanceOf(RequestException.class);
        }
    }

    @Test
    void whatALaterProtocolAddsToAStructureIsSkipped() {
        HeapMessageWriter writer = new HeapMessageWriter();
        writer.beginRequest(MessageType.CLIENT_SEND_SCHEMA, 1, -1).begin().string("t");
        writer.begin().begin().frame().putInt(9).putLong(0).string("f");
        writer.begin().begin().end().string("new").end().end().end();
        writer.nullFrame().end().string("next").endMessage();

        MessageReader reader = readerOf(writer.toArray());

        assertThat(Schema.read(reader)).isEqualTo(new Schema("t", List.of(new Schema.Field("f", 9))));
        assertThat(reader.nextString(4)).isEqualTo("next");
    }

    @Property(seed = "4", tries = 300)
    void onlyATypesOwnIdFindsIt(@ForAll MessageType type, @ForAll int other) {
        assertThat(MessageType.of(type.id())).isEqualTo(type);
        assertThat(MessageType.of(type.id() + 1)).isEqualTo(MessageType.UNKNOWN);
        assertThat(MessageType.of(type.id() | 1 << 24)).isEqualTo(MessageType.UNKNOWN);
        assertThat(MessageType.describe(other)).isNotBlank();
    }

    private static String decode(byte[] bytes) {
        try {
            int length = new MessageScanner().scan(littleEndian(bytes), 0, bytes.length, MAX_BYTES);
            if (length == MessageScanner.INCOMPLETE) {
                return "incomplete";
            }
            Schema.read(readerOf(Arrays.copyOf(bytes, length)));
            return "read";
        } catch (RequestException e) {
            assertTrue(e.code() == ErrorCode.ILLEGAL_ARGUMENT);
            return "refused";
        } catch (FramingException e) {
            return "closed";
        }
    }

    private static byte[] mutate(byte[] message, Random random) {
        ByteBuffer buffer = littleEndian(message);
        List<Integer> frames = new ArrayList<>();
        for (int at = 0; at < message.length; at += buffer.getInt(at)) {
            frames.add(at);
        }
        for (int i = random.nextInt(3); i >= 0; i--) {
            int frame = frames.get(random.nextInt(frames.size()));
            int flags = frame + Frames.FLAGS_OFFSET;
            switch (random.nextInt(4)) {
                case 0 -> buffer.putInt(frame, EDGES[random.nextInt(EDGES.length)]);
                case 1 -> buffer.putInt(frame, buffer.getInt(frame) + Frames.HEADER_BYTES * random.nextInt(4));
                case 2 -> buffer.putShort(flags, (short) (buffer.getShort(flags) ^ (1 << (9 + random.nextInt(7)))));
                default -> message[random.nextInt(message.length)] = (byte) random.nextInt();
            }
        }
        return message;
    }

    private static Schema anySchema(Random random) {
        List<Schema.Field> fields = IntStream.range(0, random.nextInt(8))
                .mapToObj(i -> new Schema.Field("é".repeat(random.nextInt(9)) + i, random.nextInt(50)))
                .toList();
        return new Schema("T".repeat(random.nextInt(300)), fields);
    }

    private static byte[] sendSchema(Schema schema) {
        HeapMessageWriter writer = new HeapMessageWriter();
        schema.write(writer.beginRequest(MessageType.CLIENT_SEND_SCHEMA, 1, Frames.NO_PARTITION));
        writer.endMessage();
        return writer.toArray();
    }

    private static MessageReader readerOf(byte[] message) {
        return new MessageReader().wrapRequest(littleEndian(message), 0, message.length);
    }
}
