package io.filbert.server.structure.cp;

import io.filbert.object.StoredObject;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.store.record.EntryMeta;
import org.jspecify.annotations.Nullable;

/** One atomic value, lock, semaphore or latch on this member. */
final class CpObject extends StoredObject {
    volatile BlockConfig block;

    private final CpObjects siblings;

    CpObject(CpObjects siblings, Identity identity, BlockSettings settings) {
        super(identity, settings);
        this.siblings = siblings;
        block = settings.block();
    }

    /** Another side's copy may be older than what this one has lost. */
    @Override
    protected boolean acceptsMerged(EntryMeta merging, @Nullable EntryMeta existing, int sideSize) {
        return false;
    }

    @Override
    protected void dropState(int partition) {
        siblings.waitersOf(partition, name()).dismiss();
    }
}
