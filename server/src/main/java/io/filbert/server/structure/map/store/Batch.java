package io.filbert.server.structure.map.store;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.server.usercode.StoreHost;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some keys that have been taken from a queue's partitions, and the calls that give their writes to the database. A key is in
 * one batch at a time. It belongs to the {@link Drain}, except while it runs as a job.
 *
 * <p>If a call for many keys fails, they are tried one by one, so that a write which the database will never take holds up no
 * other. A few failures in a row end the batch.
 */
final class Batch implements StoreHost.Job {

    private static final int USUAL_KEYS = 1000;
    private static final int MAX_KEYS = 100_000;
    private static final long MAX_BYTES = HeapShare.of(4 << 20);
    private static final int MAX_FAILURES_IN_A_ROW = 3;

    /** One key's writes, from the oldest on. */
    static final class Taken {

        final Part part;
        final byte[] key;
        final long version;
        final long sinceMillis;
        final int first;

        /** How many of its writes come before the latest. */
        final int earlier;

        /** Whether it has failed before. */
        final boolean troubled;

        final List<Change> changes = new ArrayList<>(1);
        boolean hasLatest = true;

        /** How many of the changes the database has. */
        int done;

        boolean failed;

        Taken(Part part, byte[] key, long version, QueuedWrite latest, long sinceMillis, boolean troubled) {
            this.part = part;
            this.key = key;
            this.version = version;
            this.sinceMillis = sinceMillis;
            this.troubled = troubled;
            first = latest.first();
            earlier = latest.number() - first;
        }

        ByteBuffer id() {
            return Slot.idOf(key);
        }

        /** Whether the database has all the writes that the key had when it was taken. */
        boolean isWhole() {
            return hasLatest && done == changes.size();
        }

        /** Returns whether any change is left. */
        private boolean advance() {
            while (done < changes.size() && changes.get(done).done) {
                done++;
            }
            return done < changes.size();
        }
    }

    /** What one step has taken from one partition. */
    static final class Part {

        final Tenure tenure;
        final long takenMillis;
        final List<Taken> keys = new ArrayList<>();
        long sinceMillis = Tenure.NOTHING;
        int settled;

        /** Whether the backups have its writes. Those that could yet be lost must not reach the database. */
        volatile boolean committed;

        private long bytes;

        Part(Tenure tenure, long takenMillis) {
            this.tenure = tenure;
            this.takenMillis = takenMillis;
        }

        void add(Taken taken, Change latest) {
            keys.add(taken);
            sinceMillis = Math.min(sinceMillis, taken.sinceMillis);
            addChange(taken, latest);
        }

        void addChange(Taken taken, Change change) {
            taken.changes.add(change);
            bytes += change.bytes();
        }
    }

    final List<Part> parts = new ArrayList<>();

    /** The entries that were looked at to fill it. */
    int visits;

    /** Whether its calls are over. */
    volatile boolean ended;

    @Nullable
    RequestException failure;

    boolean hasStoredAny;

    /** Whether a key has failed that had not before. */
    boolean hasNewFailure;

    private final Backing backing;
    private final int keysPerCall;
    private final int maxKeys;
    private final Deque<List<Taken>> calls = new ArrayDeque<>();
    private int keys;
    private long bytes;
    private boolean planned;
    private int failuresInARow;

    Batch(Backing backing) {
        this.backing = backing;
        MapStoreConfig config = backing.config;
        int size = config.writeBatchSize() < 2 ? USUAL_KEYS : Math.min(config.writeBatchSize(), MAX_KEYS);
        keysPerCall = config.writeCoalescing() ? size : 1;
        maxKeys = size * Math.max(1, USUAL_KEYS / size);
    }

    boolean isFull() {
        return keys >= maxKeys || bytes >= MAX_BYTES;
    }

    boolean hasRoomBeside(Part part) {
        return keys + part.keys.size() < maxKeys && hasBytesBeside(part);
    }

    boolean hasBytesBeside(Part part) {
        return bytes + part.bytes < MAX_BYTES;
    }

    void add(Part part) {
        parts.add(part);
        keys += part.keys.size();
        bytes += part.bytes;
    }

    /** Leaves out the keys of partitions that are no longer served here. */
    @Override
    public boolean mayCall() {
        if (!planned) {
            plan();
        }
        while (!calls.isEmpty()) {
            List<Taken> allowed = new ArrayList<>();
            Part asked = null;
            boolean may = false;
            for (Taken taken : calls.remove()) {
                if (!taken.part.equals(asked)) {
                    asked = taken.part;
                    may = asked.committed && backing.drain.mayStore(asked.tenure);
                }
                if (may) {
                    allowed.add(taken);
                }
            }
            if (!allowed.isEmpty()) {
                calls.addFirst(allowed);
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean call() {
        List<Taken> group = calls.remove();
        List<Change> changes =
                group.stream().map(taken -> taken.changes.get(taken.done)).toList();
        RequestException error = backing.call(store -> {
            if (changes.size() == 1) {
                store.write(changes.get(0));
            } else {
                store.writeAll(changes);
            }
            changes.forEach(change -> change.done = true);
        });
        long stored = changes.stream().filter(change -> change.done).count();
        backing.storedKeys.add(stored);
        hasStoredAny |= stored > 0;
        failuresInARow = error == null ? 0 : failuresInARow + 1;
        failure = error == null ? failure : error;
        if (error != null && group.size() == 1) {
            group.get(0).failed = true;
            hasNewFailure |= !group.get(0).troubled;
        } else {
            for (int i = group.size() - 1; i >= 0; i--) {
                if (group.get(i).advance()) {
                    calls.addFirst(List.of(group.get(i)));
                }
            }
        }
        return failuresInARow <= MAX_FAILURES_IN_A_ROW;
    }

    @Override
    public void end() {
        ended = true;
        backing.drain.wake();
    }

    /** Keys that have failed before go last and alone. */
    private void plan() {
        planned = true;
        List<Taken> stores = new ArrayList<>();
        List<Taken> deletions = new ArrayList<>();
        List<Taken> troubled = new ArrayList<>();
        for (Part part : parts) {
            for (Taken taken : part.keys) {
                if (taken.advance()) {
                    (taken.troubled ? troubled : taken.changes.get(taken.done).value == null ? deletions : stores)
                            .add(taken);
                }
            }
        }
        plan(deletions, keysPerCall);
        plan(stores, keysPerCall);
        plan(troubled, 1);
    }

    private void plan(List<Taken> all, int size) {
        for (int from = 0; from < all.size(); from += size) {
            calls.add(all.subList(from, Math.min(all.size(), from + size)));
        }
    }
}
