package io.filbert.server.importer;

import io.filbert.client.internal.map.RawMap;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads many keys from both sides at once, in bounded memory. A value's size is known only when it arrives, so replies
 * beyond the bound are dropped, and their keys are read again in a smaller batch.
 */
final class Reader {
    static final int MAX_KEYS = 1024;

    /** No application's thread has this id, so the import never shares one of their locks. */
    static final long THREAD = -1;

    private static final long MAX_BYTES = 8 << 20;

    /** One look at a key. */
    static final class Look {
        final Lead lead;
        final Note note;

        /** If not, the target is taken to lack the key, and the write that follows finds out. */
        final boolean readsTarget;

        final int attempt;

        @Nullable
        Entry source;

        @Nullable
        Entry target;

        private volatile boolean isDropped;

        Look(Lead lead, Note note, boolean readsTarget, int attempt) {
            this.lead = lead;
            this.note = note;
            this.readsTarget = readsTarget;
            this.attempt = attempt;
        }
    }

    private record Reading(
            Look look, CompletableFuture<@Nullable Entry> source, CompletableFuture<@Nullable Entry> target) {}

    private final Side source;
    private final Side target;
    private int batchSize = 1;

    Reader(Side source, Side target) {
        this.source = source;
        this.target = target;
    }

    /** Takes at least one look from the queue, and returns it with its entries. */
    List<Look> readSome(Deque<Look> waiting) {
        AtomicLong bytes = new AtomicLong();
        List<Reading> readings = new ArrayList<>();
        while (readings.size() < batchSize && !waiting.isEmpty()) {
            Look look = waiting.remove();
            look.isDropped = false;
            long limit = readings.isEmpty() ? Long.MAX_VALUE : MAX_BYTES;
            readings.add(new Reading(
                    look,
                    view(source, look.lead.map().source, look, bytes, limit),
                    look.readsTarget
                            ? view(target, look.lead.map().target, look, bytes, limit)
                            : CompletableFuture.completedFuture(null)));
        }
        List<Look> read = new ArrayList<>();
        for (Reading reading : readings) {
            Entry original = source.await(reading.source);
            Entry copy = target.await(reading.target);
            if (reading.look.isDropped) {
                waiting.add(reading.look);
            } else {
                reading.look.source = original;
                reading.look.target = copy;
                read.add(reading.look);
            }
        }
        long fitting = readings.size() * (MAX_BYTES / 2) / bytes.get();
        batchSize = (int) Math.max(1, Math.min(fitting, Math.min(2L * batchSize, MAX_KEYS)));
        source.requireIntact();
        target.requireIntact();
        return read;
    }

    private static CompletableFuture<@Nullable Entry> view(
            Side side, RawMap map, Look look, AtomicLong bytes, long limit) {
        return side.<@Nullable Entry>send(map.onKey(MessageType.MAP_GET_ENTRY_VIEW, look.lead.key(), THREAD), reply -> {
            if (bytes.addAndGet(reply.bytes.length) > limit) {
                look.isDropped = true;
                return null;
            }
            return Entry.read(reply);
        });
    }
}
