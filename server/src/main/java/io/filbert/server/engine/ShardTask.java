package io.filbert.server.engine;

import io.filbert.object.Outcome;
import io.filbert.server.buffer.Outbox;

/**
 * The caller of a {@code PARTITION_TASK}: a read in one partition that is code of this member's rather than a message. It is parked
 * and held like any other, and never forwarded.
 */
public interface ShardTask extends Caller {
    /** Adds to the reply that has been begun, under the shard's lock. The contract is that of {@link Operation.InPartition}. */
    Outcome run(Request request, Outbox out);
}
