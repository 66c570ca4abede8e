package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.ObjectShard;
import io.filbert.object.Replicator;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.wire.WireSamples;
import io.filbert.store.Shard;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** What members of wire level 1 send each other, and store, of a ringbuffer beside its items. */
class RingSamplesTest {
    private static final int PARTITION = 5;

    @Test
    void anEmptyRingbufferGoesOnFromItsNotedEnd() throws IOException {
        ByteBuffer effect = ByteBuffer.allocate(20 + 1 + 8).order(ByteOrder.LITTLE_ENDIAN);
        effect.put((byte) 16)
                .put((byte) 7)
                .putShort((short) 1)
                .putInt(0)
                .putInt(8)
                .putLong(0);
        effect.put((byte) 'r').putLong(1234).flip();

        try (TestMember member = new TestMember(TestMember.Layout.ONE_WORKER)) {
            ObjectShard shard = member.engine().objects().shardOf(PARTITION);
            synchronized (shard.shard()) {
                assertThat(shard.replicator().apply(PARTITION, effect, true)).isTrue();
            }
            member.connect()
                    .call(Calls.request(
                            MessageType.RINGBUFFER_ADD, 1, PARTITION, Frame.of("r"), Frame.of(Wire.data("a"))))
                    .requireSuccess();

            synchronized (shard.shard()) {
                Replicator.Copy copy =
                        shard.replicator().copy(PARTITION, Shard.START, 0, 1 + BlockConfig.MAX_BACKUPS, 1 << 10);
                assertThat(WireSamples.check(1, "ringbuffer", Arrays.copyOf(copy.effects, copy.length)))
                        .startsWith(effect.array())
                        .containsSequence(Calls.key(PARTITION, 1234));
            }
        }
    }
}
