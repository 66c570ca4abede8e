package io.filbert.server.backup.tool;

import io.filbert.catalog.ObjectName;
import io.filbert.client.internal.net.Call;
import io.filbert.protocol.Data;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.RecordInput;
import io.filbert.server.backup.format.RecordOutput;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Sends a file's changes to the partitions that they belong to in this cluster, in batches and in order. */
final class Loader implements Contents.Changes {
    /** It bounds the time for which a member holds a shard's lock. Every member takes requests of this size. */
    private static final int BATCH_BYTES = 128 << 10;

    private static final int MAX_GATHERED_BYTES = 8 << 20;

    /** What a batch takes beside its array. */
    private static final int BATCH_OVERHEAD_BYTES = 192;

    /** The home of an object that is spread over all partitions. */
    static final int SPREAD = -1;

    /** The home of one whose changes stay in the partitions that the file names. */
    static final int AS_SAVED = -2;

    private final Link link;
    private final Map<ObjectName, Integer> homes;

    /** By object and partition. Only the changes within one of these have to stay in order. */
    private final Map<ObjectName, Map<Integer, RecordOutput>> batches = new HashMap<>();

    private int gatheredBytes;

    /** {@code homes} has the objects to load, each with its partition or one of the two constants. */
    Loader(Link link, Map<ObjectName, Integer> homes) {
        this.link = link;
        this.homes = homes;
    }

    /** Gives every partition a state that holds for a whole object. An index is so built as the entries come. */
    void share(ObjectName object, ByteBuffer record) {
        for (int partition = 0; partition < link.partitionCount; partition++) {
            send(object, partition, record);
        }
    }

    @Override
    public void accept(ObjectName object, int savedIn, RecordInput change) {
        Integer home = homes.get(object);
        if (home == null || (home == SPREAD && change.keyBytes() == 0)) {
            return;
        }
        if (home >= 0 && change.keyBytes() > 0) {
            // A hash of 0 would mean that there is none.
            change.buffer().putInt(change.keyAt(), Integer.reverseBytes(home + link.partitionCount));
        }
        int partition = home == SPREAD
                ? Data.partition(change.buffer(), change.keyAt(), change.keyBytes(), link.partitionCount)
                : home == AS_SAVED ? savedIn : home;
        Map<Integer, RecordOutput> ofObject = batches.computeIfAbsent(object, unused -> new HashMap<>());
        RecordOutput batch = ofObject.get(partition);
        if (batch == null || batch.length() + change.keyBytes() + change.valueBytes() > BATCH_BYTES) {
            if (batch != null) {
                gatheredBytes -= batch.capacity() + BATCH_OVERHEAD_BYTES;
                send(object, partition, batch.records());
            }
            batch = new RecordOutput();
            ofObject.put(partition, batch);
            gatheredBytes += BATCH_OVERHEAD_BYTES;
        }
        gatheredBytes -= batch.capacity();
        batch.copy(change);
        gatheredBytes += batch.capacity();
        if (gatheredBytes > MAX_GATHERED_BYTES) {
            flush();
        }
    }

    void flush() {
        batches.forEach(
                (object, ofObject) -> ofObject.forEach((partition, batch) -> send(object, partition, batch.records())));
        batches.clear();
        gatheredBytes = 0;
    }

    private void send(ObjectName object, int partition, ByteBuffer records) {
        Call call = new Call(
                MessageType.RESTORE_WRITE,
                partition,
                records.limit() + 3 * object.name().length());
        call.request
                .putLong(System.currentTimeMillis())
                .string(object.type().label())
                .string(object.name())
                .bytes(records, 0, records.limit());
        link.send(call);
    }
}
