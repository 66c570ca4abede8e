package io.filbert.server.backup.member;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.Order;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.engine.Worker;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a backup's orders on this member, which takes part in one backup at a time. Thread-safe. */
final class Captures {
    private static final Logger LOG = LoggerFactory.getLogger(Captures.class);

    /** A backup that has not read for so long is forgotten, in case nobody is left to end it. */
    private static final long LEASE_SECONDS = 10;

    private static final long CHECK_MILLIS = 1000;

    // Guarded by this, which is taken before any shard's lock.
    private @Nullable Capture current;

    /** An order to read can come after its backup's end, and must not begin it again. */
    private @Nullable UUID lastEnded;

    /** {@code answer} gets a whole message, now or later. It has the type and the id of the command's request. */
    void execute(Worker worker, UUID backup, Order order, long correlationId, Consumer<byte[]> answer) {
        worker.wake();
        if (order instanceof Order.Read read) {
            new Harvest(worker, open(worker, backup, read.selection()), read, correlationId, answer).start();
            return;
        }
        HeapMessageWriter out = new HeapMessageWriter();
        out.beginResponse(MessageType.BACKUP_CUT, correlationId);
        Capture capture = find(backup);
        if (order instanceof Order.End) {
            end(worker, backup);
        } else if (capture != null && order instanceof Order.Hold hold) {
            capture.hold(worker.shards, hold.attempt());
        } else if (capture != null && order instanceof Order.Release release) {
            capture.release(worker.shards, release.attempt()).forEach(mark -> mark.write(out));
        }
        out.endMessage();
        answer.accept(out.toArray());
    }

    /** Returns null while another backup runs. */
    private synchronized @Nullable Capture open(Worker worker, UUID backup, Selection selection) {
        if (current == null && !backup.equals(lastEnded)) {
            Capture capture = new Capture(worker.engine, backup, selection);
            current = capture;
            capture.begin(worker.shards);
            LOG.info("A backup has begun");
            worker.after(CHECK_MILLIS, () -> checkLease(worker, capture));
        }
        return find(backup);
    }

    private synchronized @Nullable Capture find(UUID backup) {
        return current != null && current.id.equals(backup) ? current : null;
    }

    private synchronized void end(Worker worker, UUID backup) {
        lastEnded = backup;
        Capture capture = find(backup);
        if (capture != null) {
            capture.end(worker.shards);
            current = null;
            LOG.info("A backup has ended; its longest hold on writes took {} ms", capture.longestHoldMillis());
        }
    }

    private synchronized void checkLease(Worker worker, Capture capture) {
        if (capture.hasEnded()) {
            return;
        }
        if (worker.engine.nanoTime() - capture.lastReadNanos < TimeUnit.SECONDS.toNanos(LEASE_SECONDS)) {
            worker.after(CHECK_MILLIS, () -> checkLease(worker, capture));
        } else {
            capture.end(worker.shards);
            current = null;
            LOG.warn("A backup has ended, as its command has not read for {} s", LEASE_SECONDS);
        }
    }
}
