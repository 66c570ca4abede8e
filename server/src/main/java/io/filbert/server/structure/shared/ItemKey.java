package io.filbert.server.structure.shared;

import io.filbert.protocol.Data;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Function;

/**
 * Turns an item's number into its key, and back. The key is a serialized long whose explicit partition hash puts it in the
 * object's partition. Each shard has one of these, guarded by its lock.
 *
 * <pre>
 * | partition + partition count: 4 | type, -8: 4 | number: 8 |        big-endian
 * </pre>
 */
public final class ItemKey {
    private static final int BYTES = Data.HEADER_BYTES + Long.BYTES;
    private static final int LONG_TYPE = -8;

    private final Store store;
    private final Key key = new Key();
    private final ByteBuffer written = ByteBuffer.allocateDirect(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer read = ByteBuffer.allocateDirect(BYTES);

    public ItemKey(Store store) {
        this.store = store;
        // An item that the disk has lost is then found as unknown, and can be removed.
        key.assume(Key.Assumption.UNREADABLE);
    }

    /** Makes one for each shard. */
    public static Function<Shard, ItemKey> byShard(Store store) {
        List<ItemKey> keys =
                store.shards().stream().map(shard -> new ItemKey(store)).toList();
        return shard -> keys.get(shard.number());
    }

    /** Valid until the next is asked for. */
    public Key of(int partition, long number) {
        // A hash of 0 would mean that there is none.
        written.putInt(0, Integer.reverseBytes(partition + store.partitionCount()))
                .putInt(Data.TYPE_OFFSET, Integer.reverseBytes(LONG_TYPE))
                .putLong(Data.HEADER_BYTES, Long.reverseBytes(number));
        return key.wrap(store, written, 0, BYTES);
    }

    public long numberOf(Key itemKey) {
        if (itemKey.length() != BYTES) {
            throw new IllegalArgumentException("An item has a key of " + itemKey.length() + " bytes");
        }
        itemKey.copyTo(read, 0);
        return read.getLong(Data.HEADER_BYTES);
    }
}
