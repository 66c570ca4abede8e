package io.filbert.server.structure.map.store;

import static java.util.Objects.requireNonNullElse;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.server.usercode.StoreHost;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call that loads some keys of one partition. Apart from {@link #call}, it is guarded by the partition's lock. */
final class Load implements StoreHost.Job {

    /** One key's part, which all who miss that key meanwhile share. */
    static final class Read {

        final Slot slot;
        final List<Visit> waiters = new ArrayList<>(1);
        private final int version;
        private final Backing backing;
        private final MapStoreConfig config;

        /** Both stay null if the call was never made. */
        @Nullable
        Row row;

        @Nullable
        RequestException failure;

        boolean finished;

        Read(Backing backing, Slot slot) {
            this.backing = backing;
            this.slot = slot;
            config = backing.config;
            version = slot.version;
        }

        /** Whether its key has been written since it began, or the map has got another database. */
        boolean isVoid() {
            return version != slot.version || !backing.isFor(config);
        }

        void finish() {
            finished = true;
            for (Visit visit : waiters) {
                visit.unfinishedReads--;
                visit.wakeIfReady();
            }
            waiters.clear();
        }
    }

    private final Backing backing;
    private final int partition;
    private final List<Read> reads;
    private final boolean inBatch;
    private List<@Nullable Row> rows = List.of();
    private @Nullable RequestException failure;

    Load(Backing backing, int partition, List<Read> reads, boolean inBatch) {
        this.backing = backing;
        this.partition = partition;
        this.reads = reads;
        this.inBatch = inBatch;
    }

    /** Nothing is loaded for callers that have all gone. */
    @Override
    public boolean mayCall() {
        return backing.stores.enter(partition, () -> reads.stream().anyMatch(read -> !read.waiters.isEmpty()));
    }

    @Override
    public boolean call() {
        List<byte[]> keys = reads.stream().map(read -> read.slot.key).toList();
        int maxBytes = backing.engine.budget().maxValueBytes();
        backing.loadedKeys.add(keys.size());
        failure = backing.call(store -> {
            List<@Nullable Row> found =
                    inBatch ? store.loadAll(keys) : Collections.singletonList(store.load(keys.get(0)));
            if (found.stream().anyMatch(row -> row != null && row.value().length > maxBytes)) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT, "A loaded value can have at most " + Sizes.rounded(maxBytes));
            }
            rows = found;
        });
        return false;
    }

    @Override
    public void end() {
        backing.stores.shards.enter(partition, () -> {
            for (int i = 0; i < reads.size(); i++) {
                Read read = reads.get(i);
                read.failure = failure;
                read.row = rows.isEmpty() ? null : requireNonNullElse(rows.get(i), Reads.ABSENT);
                if (read.row != null && !read.waiters.isEmpty()) {
                    backing.visits.charge(read.waiters.get(0), read.row.value().length);
                }
                read.finish();
            }
        });
    }
}
