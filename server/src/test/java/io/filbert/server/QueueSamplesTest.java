package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectSettings;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.ObjectShard;
import io.filbert.object.Replicator;
import io.filbert.protocol.MessageType;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.wire.WireSamples;
import io.filbert.store.Shard;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What members of wire level 1 send each other about a queue. */
class QueueSamplesTest {
    private static final int PARTITION = 5;

    /** Far ahead of the clock, so that the next item gets the next number. */
    private static final long NUMBER = 1L << 62;

    @Test
    void itsSettings() {
        BlockConfig block = new BlockConfig(2, 1, null, true, Durability.SYNCED, Map.of("max-size", 500));
        ObjectSettings settings = BlockCodec.encode(block);
        WireSamples.check(1, "queue-settings", settings.details().array());
        assertThat(BlockCodec.decodePlain(settings)).isEqualTo(block);
    }

    @Test
    void anotherMembersItemIsServedAndOursFollowsIt() throws IOException {
        byte[] value = Wire.data("first");
        ByteBuffer effect = ByteBuffer.allocate(20 + 1 + 16 + value.length).order(ByteOrder.LITTLE_ENDIAN);
        effect.put((byte) 1)
                .put((byte) 2)
                .putShort((short) 1)
                .putInt(16)
                .putInt(value.length)
                .putLong(0);
        effect.put((byte) 'q').put(Calls.key(PARTITION, NUMBER)).put(value).flip();
        try (TestMember member = new TestMember(TestMember.Layout.ONE_WORKER)) {
            Connection client = member.connect();
            ObjectShard shard = member.engine().objects().shardOf(PARTITION);
            synchronized (shard.shard()) {
                assertThat(shard.replicator().apply(PARTITION, effect, true)).isTrue();
            }

            client.call(Calls.request(
                            MessageType.QUEUE_PUT, 1, PARTITION, Frame.of("q"), Frame.of(Wire.data("second"))))
                    .requireSuccess();
            assertThat(client.call(Calls.request(MessageType.QUEUE_TAKE, 2, PARTITION, Frame.of("q")))
                            .value())
                    .isEqualTo(value);

            synchronized (shard.shard()) {
                Replicator.Copy copy =
                        shard.replicator().copy(PARTITION, Shard.START, 0, 1 + BlockConfig.MAX_BACKUPS, 1 << 10);
                byte[] written = Arrays.copyOf(copy.effects, copy.length);
                assertThat(WireSamples.check(1, "queue-item", written))
                        .containsSequence(Calls.key(PARTITION, NUMBER + 1));
            }
        }
    }
}
