package io.filbert.object;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/** Makes one shard's wait queues, and keeps their time. Guarded by the shard's lock. */
public final class WaitQueues {
    final ObjectStore objects;
    final Set<WaitQueue> occupied = new LinkedHashSet<>();

    WaitQueues(ObjectStore objects) {
        this.objects = objects;
    }

    /** {@code afterTick} runs whenever places may have lapsed, so that the next callers can be called. */
    public WaitQueue newQueue(int partition, Runnable afterTick) {
        return new WaitQueue(this, partition, afterTick);
    }

    /** {@code serves} says whether this member may change a partition now. Call it about ten times a second. */
    public void tick(IntPredicate serves) {
        for (WaitQueue queue : List.copyOf(occupied)) {
            if (!queue.isEmpty()) {
                queue.tick(serves, objects.nowMillis());
            }
        }
    }
}
