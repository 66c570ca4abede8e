package io.filbert.server;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.ObjectShard;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Entries;
import io.filbert.server.structure.shared.Words;
import io.filbert.server.wire.WireSamples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The entries of id generators, counters and the CP structures, as members of wire level 1 send and store them. */
class CpSamplesTest {
    /** That of the name {@code default}. */
    private static final int PARTITION = Wire.partitionOf(Wire.data("default"));

    private static final String NAME = "n@default";
    private static final long FAR_AHEAD = 1L << 62;

    private final HeapMessageWriter effects = new HeapMessageWriter();

    @Test
    void anotherMembersEntriesAreServed() throws IOException {
        addEntry(8, 0, words(FAR_AHEAD));
        addEntry(9, 77, words(-3, 2, 1));
        addEntry(11, 0, words(42));
        addEntry(12, 0, Wire.data("text"));
        addEntry(13, 0, words(1, 1, 0, FAR_AHEAD, 99_999, 1, 1));
        addEntry(14, 0, words(1, 1, 1, 4, 99_999, 2));
        addEntry(15, 0, words(1, 1, 6, 5));
        byte[] sample = WireSamples.check(1, "cp-entries", effects.toArray());

        try (TestMember member = new TestMember(TestMember.Layout.ONE_WORKER)) {
            Connection client = member.connect();
            for (String service : List.of("atomicLong", "atomicRef", "lock", "semaphore", "countDownLatch")) {
                client.call(Calls.request(
                                MessageType.CLIENT_CREATE_PROXY,
                                1,
                                -1,
                                Frame.of(NAME),
                                Frame.of("hz:raft:" + service + "Service")))
                        .requireSuccess();
            }
            ObjectShard shard = member.engine().objects().shardOf(PARTITION);
            synchronized (shard.shard()) {
                assertThat(shard.replicator().apply(PARTITION, littleEndian(sample), true))
                        .isTrue();
            }
            List<Frame> group = client.call(Calls.request(MessageType.CP_GROUP_CREATE_CP_GROUP, 1, -1, Frame.of("n")))
                    .frames()
                    .subList(1, 5);

            assertThat(firstLong(call(
                            client,
                            MessageType.FLAKE_ID_GENERATOR_NEW_ID_BATCH,
                            new byte[] {1, 0, 0, 0},
                            List.of(),
                            Frame.of(NAME))))
                    .isBetween(FAR_AHEAD + (1 << 16), FAR_AHEAD + (2 << 16) - 1);
            assertThat(firstLong(call(
                            client, MessageType.PN_COUNTER_GET, new byte[17], List.of(), Frame.of(NAME), Frame.of(""))))
                    .isEqualTo(-3);
            assertThat(firstLong(read(client, MessageType.ATOMIC_LONG_GET, group)))
                    .isEqualTo(42);
            assertThat(read(client, MessageType.ATOMIC_REF_GET, group).value()).isEqualTo(Wire.data("text"));
            assertThat(read(client, MessageType.COUNT_DOWN_LATCH_GET_ROUND, group)
                            .firstInt())
                    .isEqualTo(6);
            assertThat(read(client, MessageType.COUNT_DOWN_LATCH_GET_COUNT, group)
                            .firstInt())
                    .isEqualTo(5);
            // The session of their holder is not open here.
            assertThat(read(client, MessageType.SEMAPHORE_AVAILABLE_PERMITS, group)
                            .firstInt())
                    .isEqualTo(6);
            long session = firstLong(call(client, MessageType.CP_SESSION_CREATE_SESSION, new byte[0], group));
            byte[] caller = new byte[33];
            littleEndian(caller).putLong(session);
            assertThat(firstLong(call(client, MessageType.FENCED_LOCK_LOCK, caller, group, Frame.of("n"))))
                    .isEqualTo(FAR_AHEAD + 1);
        }
    }

    private void addEntry(int typeCode, long number, byte[] value) {
        byte[] key = Calls.key(PARTITION, number);
        ByteBuffer effect = littleEndian(new byte[20 + NAME.length() + key.length + value.length]);
        effect.put((byte) 1)
                .put((byte) typeCode)
                .putShort((short) NAME.length())
                .putInt(key.length)
                .putInt(value.length)
                .putLong(0);
        effect.put(NAME.getBytes(UTF_8)).put(key).put(value);
        effects.append(effect, 0, effect.limit());
    }

    private static byte[] words(long... words) {
        return Entries.of(Words.valueOf(words));
    }

    private static Reply read(Connection client, MessageType type, List<Frame> group) throws IOException {
        return call(client, type, new byte[0], group, Frame.of("n"));
    }

    private static Reply call(Connection client, MessageType type, byte[] fixed, List<Frame> group, Frame... more)
            throws IOException {
        Frame[] frames = Stream.concat(
                        group.stream().map(frame -> new Frame(frame.flags() & ~Wire.FINAL, frame.content())),
                        Stream.of(more))
                .toArray(Frame[]::new);
        return client.call(Wire.request(type.id(), 1, -1, fixed, frames)).requireSuccess();
    }

    private static long firstLong(Reply reply) {
        return reply.frames()
                .get(0)
                .content()
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong(Frames.RESPONSE_HEADER_BYTES - Frames.HEADER_BYTES);
    }
}
