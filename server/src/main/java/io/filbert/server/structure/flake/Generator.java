package io.filbert.server.structure.flake;

import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;

/** One id generator on this member. */
final class Generator extends StoredObject {
    private static final long LAST_ID = 0;

    /** However far ids may run ahead, a generator that starts afresh skips no more than this. */
    private static final int MAX_SKIPPED_MILLIS = 60_000;

    private final Generators generators;
    private volatile IdLayout layout;

    /** How far an earlier owner's clock was ahead of this one's, in slots. Guarded by the partition's lock. */
    private long inheritedLead;

    Generator(Generators generators, Identity identity, BlockSettings settings) {
        super(identity, settings);
        this.generators = generators;
        follow(settings);
    }

    void follow(BlockSettings settings) {
        layout = IdLayout.of(settings.block());
    }

    /** Writes a batch of as many ids as may be given now. If that is none, the call waits for the cluster's next tick. */
    Outcome give(int asked, long turn, boolean hasMajority, Words words, MessageWriter out) {
        IdLayout ids = layout;
        if (!hasMajority && ids.nodeCount() < 2) {
            throw new RequestException(
                    ErrorCode.SPLIT_BRAIN_PROTECTION,
                    "The " + objectName() + " has only one node id, and so needs a majority of the members");
        }
        long[] last = words.read(this, LAST_ID);
        long unused = last != null
                ? ids.slotAfter(last[0])
                : ids.slotAt(generators.forgotAtMillis + Math.min(ids.futureMillis(), MAX_SKIPPED_MILLIS) + 1);
        long nowMillis = generators.objects().nowMillis();
        long now = ids.slotAt(nowMillis);
        long limit = ids.slotAt(nowMillis + ids.futureMillis() + 1);
        // A lead that this member cannot have made only shifts the limit. Waiting it out could take hours.
        inheritedLead = Math.max(Math.max(0, unused - limit), Math.min(inheritedLead, unused - now));
        limit = Math.addExact(limit, inheritedLead);
        long first = Math.max(unused, Math.min(now, limit - asked));
        int count = (int) Math.min(asked, limit - first);
        if (count == 0) {
            return Outcome.NOT_READY;
        }
        long nodeId = ids.nodeId(turn, hasMajority);
        out.putLong(ids.idOf(first, nodeId)).putLong(ids.increment()).putInt(count);
        return words.write(this, LAST_ID, ids.idOf(first + count - 1, nodeId));
    }

    @Override
    protected long clear(Shard shard, int partition) {
        long entries = super.clear(shard, partition);
        if (entries > 0) {
            generators.forgotAtMillis = generators.objects().nowMillis();
        }
        return entries;
    }
}
