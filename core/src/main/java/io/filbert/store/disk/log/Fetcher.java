package io.filbert.store.disk.log;

import io.filbert.memory.HeapShare;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads entries on other threads, and holds each on the Java heap until whoever asked for it has used it. It is no
 * cache: an entry that is read again and again returns to memory. Thread-safe.
 */
public final class Fetcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

    /** Above this, no further call begins its reads. Those that have begun may hold twice as much. */
    private static final long MAX_HELD_BYTES = HeapShare.of(48 << 20);

    private static final long LOG_PAUSE_MILLIS = 10_000;

    /** An entry's record, or why it could not be read. */
    public static final class Fetched {
        public final byte @Nullable [] record;
        public final String failure;

        /** Whether the entry is intact, and only its call wanted too much at once. */
        public final boolean overloaded;

        /** Guarded by the map's lock for its place. */
        private int holders = 1;

        private Fetched(byte @Nullable [] record, String failure, boolean overloaded) {
            this.record = record;
            this.failure = failure;
            this.overloaded = overloaded;
        }

        private int bytes() {
            return record == null ? 0 : record.length;
        }
    }

    private final Log log;
    private final Executor readers;
    private final LongSupplier clock;
    private final ConcurrentHashMap<DiskPlace, Fetched> held = new ConcurrentHashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();

    /** Calls that wait for {@link #heldBytes} to fall. Each is a parked request, which its connection bounds. */
    private final Queue<Runnable> deferred = new ConcurrentLinkedQueue<>();

    private final Queue<BlockReader> idleReaders = new ConcurrentLinkedQueue<>();
    private volatile long nextLogMillis;

    public Fetcher(Log log, Executor readers, LongSupplier clock) {
        this.log = log;
        this.readers = readers;
        this.clock = clock;
    }

    public @Nullable Fetched get(DiskPlace place) {
        return held.get(place);
    }

    /** Runs {@code done} on some thread once all are held. They stay so until {@link #release}. Sorts the list. */
    public void fetch(List<DiskPlace> places, Runnable done) {
        places.sort(Comparator.comparingInt(DiskPlace::page));
        Call call = new Call(places.size(), done);
        for (int from = 0, to; from < places.size(); from = to) {
            DiskPlace first = places.get(from);
            to = from + 1;
            while (to < places.size()
                    && places.get(to).page() == first.page()
                    && places.get(to).generation() == first.generation()) {
                to++;
            }
            List<DiskPlace> ofBlock = places.subList(from, to);
            readers.execute(() -> call.readUnlessFull(ofBlock));
        }
    }

    public void release(List<DiskPlace> places) {
        for (DiskPlace place : places) {
            held.computeIfPresent(place, (unused, fetched) -> {
                if (--fetched.holders > 0) {
                    return fetched;
                }
                heldBytes.addAndGet(-fetched.bytes());
                return null;
            });
        }
        resumeDeferred();
    }

    /** No read may be under way. */
    @Override
    public void close() {
        idleReaders.forEach(BlockReader::close);
    }

    private void resumeDeferred() {
        if (!deferred.isEmpty() && heldBytes.get() < MAX_HELD_BYTES) {
            for (int left = deferred.size(); left > 0; left--) {
                Runnable read = deferred.poll();
                if (read != null) {
                    readers.execute(read);
                }
            }
        }
    }

    private void read(List<DiskPlace> ofBlock) {
        BlockReader idle = idleReaders.poll();
        BlockReader reader = idle != null ? idle : new BlockReader(log);
        DiskPlace first = ofBlock.get(0);
        int next = 0;
        try {
            try {
                log.pageReads.add(reader.read(first.page(), first.generation()));
            } catch (IOException maybeOnlyOnce) {
                log.pageReads.add(reader.read(first.page(), first.generation()));
            }
            for (; next < ofBlock.size(); next++) {
                hold(
                        ofBlock.get(next),
                        new Fetched(reader.record(ofBlock.get(next).fingerprint()), "", false));
            }
        } catch (IOException | RuntimeException | OutOfMemoryError failure) {
            report(first, failure);
            for (; next < ofBlock.size(); next++) {
                hold(
                        ofBlock.get(next),
                        new Fetched(null, String.valueOf(failure.getMessage()), failure instanceof OutOfMemoryError));
            }
        } finally {
            idleReaders.add(reader);
        }
    }

    private void report(DiskPlace place, Throwable failure) {
        // Otherwise cleaning has moved the entry meanwhile, and nobody will look here.
        if (log.segmentOf(place.page()).generation == place.generation()) {
            log.errors.increment();
            if (clock.getAsLong() >= nextLogMillis) {
                nextLogMillis = clock.getAsLong() + LOG_PAUSE_MILLIS;
                LOG.error("The disk tier cannot read page {}: {}", place.page(), failure.toString());
            }
        }
    }

    private void hold(DiskPlace place, Fetched fresh) {
        held.compute(place, (unused, earlier) -> {
            Fetched kept = earlier == null || (earlier.record == null && !fresh.overloaded) ? fresh : earlier;
            kept.holders = earlier == null ? 1 : earlier.holders + 1;
            heldBytes.addAndGet(kept.bytes() - (earlier == null ? 0 : earlier.bytes()));
            return kept;
        });
    }

    private final class Call {
        private final AtomicInteger unread;
        private final Runnable done;

        /** Guarded by this. */
        private boolean begun;

        private final List<List<DiskPlace>> waiting = new ArrayList<>(0);

        Call(int places, Runnable done) {
            unread = new AtomicInteger(places);
            this.done = done;
        }

        void readUnlessFull(List<DiskPlace> ofBlock) {
            if (!begin(ofBlock)) {
                resumeDeferred();
                return;
            }
            if (heldBytes.get() < 2 * MAX_HELD_BYTES) {
                read(ofBlock);
            } else {
                ofBlock.forEach(place -> hold(place, new Fetched(null, "", true)));
            }
            if (unread.addAndGet(-ofBlock.size()) == 0) {
                done.run();
            }
        }

        /** A call that has begun never waits, or several could each hold a part and wait for the others. */
        private synchronized boolean begin(List<DiskPlace> ofBlock) {
            if (!begun && (!waiting.isEmpty() || heldBytes.get() >= MAX_HELD_BYTES)) {
                waiting.add(ofBlock);
                if (waiting.size() == 1) {
                    deferred.add(this::resume);
                }
                return false;
            }
            begun = true;
            return true;
        }

        private void resume() {
            List<List<DiskPlace>> blocks;
            synchronized (this) {
                blocks = List.copyOf(waiting);
                waiting.clear();
            }
            blocks.forEach(ofBlock -> readers.execute(() -> readUnlessFull(ofBlock)));
        }
    }
}
