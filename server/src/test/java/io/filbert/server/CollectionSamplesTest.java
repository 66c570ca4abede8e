package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.ObjectShard;
import io.filbert.object.Replicator;
import io.filbert.protocol.Data;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.wire.WireSamples;
import io.filbert.store.Shard;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What members of wire level 1 send each other, and store, of a set, a list and a multimap. */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers wrap whole arrays.
class CollectionSamplesTest {
    private static final int PARTITION = 5;
    private static final int PUT = 1;
    private static final int CUTS = 18;
    private static final byte[] ITEM = Wire.data("item");
    private static final byte[] NO_VALUE = Arrays.copyOf(Wire.data(0L), Data.HEADER_BYTES);

    @Test
    void anotherMembersEntriesAreServedAndCopiedAsTheyCame() throws IOException {
        byte[] key = Calls.key(PARTITION, 7);
        byte[] pair = keyOf(littleEndian(Integer.BYTES + key.length + ITEM.length)
                .putInt(2 * (key.length - Data.TYPE_OFFSET) + 1)
                .put(key, Data.TYPE_OFFSET, key.length - Data.TYPE_OFFSET)
                .put(ITEM, Data.TYPE_OFFSET, ITEM.length - Data.TYPE_OFFSET)
                .putLong(99));
        byte[] inSet =
                ByteBuffer.wrap(ITEM.clone()).put(key, 0, Data.TYPE_OFFSET).array();
        ByteBuffer effects = littleEndian(1 << 10);
        add(effects, PUT, 3, inSet, NO_VALUE);
        add(effects, CUTS, 4, keyOf(place(0, 0)), place(1, 2).array());
        add(effects, PUT, 4, keyOf(place(3, 4)), ITEM);
        add(effects, PUT, 5, pair, NO_VALUE);
        byte[] sent = Arrays.copyOf(effects.array(), effects.position());

        try (TestMember member = new TestMember(TestMember.Layout.ONE_WORKER)) {
            ObjectShard shard = member.engine().objects().shardOf(PARTITION);
            synchronized (shard.shard()) {
                assertThat(shard.replicator().apply(PARTITION, ByteBuffer.wrap(sent), true))
                        .isTrue();
                Replicator.Copy copy =
                        shard.replicator().copy(PARTITION, Shard.START, 0, 1 + BlockConfig.MAX_BACKUPS, 1 << 10);
                assertThat(WireSamples.check(1, "collection-items", Arrays.copyOf(copy.effects, copy.length)))
                        .isEqualTo(sent);
            }
            Connection client = member.connect();
            for (MessageType type :
                    List.of(MessageType.SET_GET_ALL, MessageType.LIST_GET_ALL, MessageType.MULTI_MAP_GET)) {
                assertThat(client.call(Calls.request(type, 1, PARTITION, Frame.of("c"), Frame.of(key)))
                                .frames()
                                .get(2)
                                .content())
                        .isEqualTo(ByteBuffer.wrap(ITEM));
            }
        }
    }

    private static void add(ByteBuffer effects, int kind, int typeCode, byte[] key, byte[] value) {
        effects.put((byte) kind).put((byte) typeCode).putShort((short) 1);
        effects.putInt(key.length).putInt(value.length).putLong(0);
        effects.put((byte) 'c').put(key).put(value);
    }

    private static byte[] keyOf(ByteBuffer body) {
        return WireSamples.join(Arrays.copyOf(Calls.key(PARTITION, 0), Data.HEADER_BYTES), body.array());
    }

    private static ByteBuffer place(long high, long low) {
        return littleEndian(2 * Long.BYTES).putLong(high).putLong(low);
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
