package io.filbert.server.structure.collection;

import io.filbert.failure.JavaHeap;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.TypeId;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Function;

/** Makes the keys of a collection's entries. Each shard has one for each structure, guarded by its lock. */
public final class OwnKeys {
    /** A longer key gets an array of its own, which is not kept. */
    private static final int KEPT_BYTES = 4 << 10;

    /** Of an entry whose key says all. The store keeps none of its bytes. */
    public final Value noValue = new Value();

    private final Store store;
    private final Key key = new Key();
    private ByteBuffer kept = Bytes.NONE;

    private OwnKeys(Store store) {
        this.store = store;
        ByteBuffer header = ByteBuffer.allocateDirect(Data.HEADER_BYTES).putInt(Data.TYPE_OFFSET, TypeId.LONG);
        noValue.wrap(header.order(ByteOrder.LITTLE_ENDIAN), 0, Data.HEADER_BYTES);
        // An item that the disk has lost is then found as unknown, and can be removed.
        key.assume(Key.Assumption.UNREADABLE);
    }

    /** Makes one for each shard. */
    public static Function<Shard, OwnKeys> byShard(Store store) {
        List<OwnKeys> all =
                store.shards().stream().map(shard -> new OwnKeys(store)).toList();
        return shard -> all.get(shard.number());
    }

    /** Little-endian room for the next key, with a type that the store need not keep. */
    public ByteBuffer begin(int bytes) {
        if (kept.capacity() == 0) {
            kept = ByteBuffer.allocateDirect(KEPT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        }
        ByteBuffer room = bytes > KEPT_BYTES ? HeapMessageWriter.littleEndian(JavaHeap.allocate(bytes)) : kept;
        return room.putInt(Data.TYPE_OFFSET, Integer.reverseBytes(TypeId.LONG));
    }

    /** Gives a serialized key the hash that puts it in a partition. The result is valid until the next is asked for. */
    public Key end(ByteBuffer serialized, int bytes, int partition) {
        // A hash of 0 would mean that there is none.
        serialized.putInt(0, Integer.reverseBytes(partition + store.partitionCount()));
        return end(serialized, bytes);
    }

    /** Likewise for one that has its hash. */
    public Key end(ByteBuffer serialized, int bytes) {
        return key.wrap(store, serialized, 0, bytes);
    }
}
