package io.filbert.server.structure.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.EffectFormat;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A ringbuffer's head and end after a merge or a repair. */
class RingTest {
    private static final int PARTITION = 5;
    private static final byte TYPE_CODE = 7;
    private static final int HAS_META = 0x80;

    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);
    private final ObjectStore objects = member.engine().objects();
    private final ObjectShard shard = objects.shardOf(PARTITION);

    @AfterEach
    void stop() throws IOException {
        member.close();
    }

    @Test
    void aMergeGoesOnFromTheHigherEndOfTheTwoSides() throws IOException {
        Ring ring = add(3);
        synchronized (shard.shard()) {
            merge(notedEnd(2));
            assertThat(ring.end()).isEqualTo(3);
            merge(notedEnd(40));
            assertThat(ring.end()).isEqualTo(40);
            merge(expiredItem(50));
            assertThat(ring.end()).isEqualTo(51);
            assertThat(ring.head()).isZero();
        }
    }

    @Test
    void aLostItemDoesNotEndThoseBeforeIt() throws IOException {
        Ring ring = add(2);
        ring.stored.fallbackDeadline = Long.MAX_VALUE;
        ring.stored.ttlMillis = 3_600_000;
        add(6);
        synchronized (shard.shard()) {
            // The first two expire, and a repair discards the fourth.
            ring.stored.fallbackDeadline = 0;
            shard.shard()
                    .remove(
                            ring.stored.keyspace(),
                            ring.stored.keysOf(shard.shard()).of(PARTITION, 3));

            assertThat(ring.head()).isEqualTo(2);
        }
    }

    private Ring add(int items) throws IOException {
        try (var connection = member.connect()) {
            for (int i = 0; i < items; i++) {
                connection
                        .call(Calls.request(
                                MessageType.RINGBUFFER_ADD, i, PARTITION, Frame.of("r"), Frame.of(Wire.data("a"))))
                        .requireSuccess();
            }
        }
        StoredRing stored = objects.all().stream()
                .filter(StoredRing.class::isInstance)
                .map(StoredRing.class::cast)
                .findAny()
                .orElseThrow();
        return new Ring(objects, stored, PARTITION);
    }

    private void merge(ByteBuffer effect) {
        assertThat(shard.replicator().merge(PARTITION, effect.flip(), 1)).isEqualTo(Outcome.APPLIED);
    }

    private static ByteBuffer notedEnd(long end) {
        return header(EffectFormat.FIRST_STATE_KIND, 0, Long.BYTES)
                .put((byte) 'r')
                .putLong(end);
    }

    private static ByteBuffer expiredItem(long sequence) {
        byte[] key = Calls.key(PARTITION, sequence);
        byte[] value = Wire.data("b");
        ByteBuffer effect = header(EffectFormat.PUT | HAS_META, key.length, value.length);
        // Its time-to-live of a second has ended 5 s ago.
        LongStream.of(1000, 0, Long.MIN_VALUE, -5000, 0, 0, 0, 0).forEach(effect::putLong);
        return effect.put((byte) 'r').put(key).put(value);
    }

    private static ByteBuffer header(int kind, int keyBytes, int valueBytes) {
        return ByteBuffer.allocate(256)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) kind)
                .put(TYPE_CODE)
                .putShort((short) 1)
                .putInt(keyBytes)
                .putInt(valueBytes)
                .putLong(0);
    }
}
