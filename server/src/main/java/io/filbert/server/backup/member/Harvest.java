package io.filbert.server.backup.member;

import static java.util.Objects.requireNonNull;

import io.filbert.failure.JavaHeap;
import io.filbert.failure.NoMemoryException;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.backup.format.Chunk;
import io.filbert.server.backup.format.Order;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Worker;
import io.filbert.store.disk.OnDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers one {@link Order.Read}: walks on, with I/O between the steps, until there is enough for an answer, and then takes
 * chunks from the partitions in turn. Confined to one worker.
 */
final class Harvest {
    /** An answer is larger only if it has a single chunk. */
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    private static final int FIXED_BYTES = Frames.RESPONSE_HEADER_BYTES + 17;
    private static final long RETRY_MILLIS = 5;

    /** A slow walk answers with less, so that the changes are fetched and the lease is renewed. */
    private static final long MAX_WALK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Worker worker;
    private final Engine engine;
    private final @Nullable Capture capture;
    private final Order.Read order;
    private final long correlationId;
    private final Consumer<byte[]> answer;
    private final int partitionCount;
    private final int maxBytes;
    private final long startNanos;

    private final List<Chunk> chunks = new ArrayList<>();
    private int bytes = FIXED_BYTES;

    /** Whether the walk has found nothing left to do. */
    private boolean idle;

    private boolean hasRecords;
    private boolean full;

    /** Without a capture, it answers that the member is busy. */
    Harvest(Worker worker, @Nullable Capture capture, Order.Read order, long correlationId, Consumer<byte[]> answer) {
        this.worker = worker;
        this.capture = capture;
        this.order = order;
        this.correlationId = correlationId;
        this.answer = answer;
        engine = worker.engine;
        partitionCount = engine.store().partitionCount();
        maxBytes = Math.min(MAX_ANSWER_BYTES, engine.budget().maxValueBytes());
        startNanos = engine.nanoTime();
    }

    void start() {
        if (capture == null) {
            send();
            return;
        }
        capture.lastReadNanos = startNanos;
        if (!order.broken().isEmpty()) {
            capture.dropStreams(worker.shards, Set.copyOf(order.broken()));
        }
        if (order.upToCut() || capture.isBehind()) {
            take(capture);
        } else {
            walk(capture);
        }
    }

    private void walk(Capture from) {
        worker.wake();
        try {
            idle = !step(from);
        } catch (OnDisk onDisk) {
            onDisk.fetch(() -> worker.afterIo(() -> {
                walk(from);
                onDisk.release();
            }));
            return;
        } catch (NoMemoryException notNow) {
            // Handing the chunks over makes room.
            take(from);
            return;
        } catch (RuntimeException failure) {
            HeapMessageWriter out = new HeapMessageWriter();
            out.error(correlationId, Failures.toError(failure));
            answer.accept(out.toArray());
            return;
        }
        if (idle || from.backlogBytes() >= maxBytes || engine.nanoTime() - startNanos > MAX_WALK_NANOS) {
            take(from);
        } else {
            worker.inTurn(() -> walk(from));
        }
    }

    /** Takes a step in the first partition that is served here and not walked yet. Returns false if there is none. */
    private boolean step(Capture from) {
        int first = from.nextToWalk;
        for (int i = 0; i < partitionCount; i++) {
            int partition = (first + i) % partitionCount;
            boolean stepped = worker.shards.enter(engine.store().shardOf(partition), () -> {
                Tap tap = worker.shards.serves(partition) ? from.openTap(partition) : null;
                if (tap == null || tap.isWalked()) {
                    return false;
                }
                from.nextToWalk = partition;
                tap.walk(worker.shards::mayRead);
                return true;
            });
            if (stepped) {
                return true;
            }
        }
        return false;
    }

    private void take(Capture from) {
        int first = from.nextToTake;
        for (int i = 0; i < partitionCount; i++) {
            int partition = (first + i) % partitionCount;
            worker.shards.enter(partition, () -> take(from.tapOf(partition)));
            if (full) {
                // A chunk that was too large comes first next time, but no partition keeps the turn for ever.
                from.nextToTake = i == 0 ? (partition + 1) % partitionCount : partition;
                break;
            }
        }
        send();
    }

    private void take(@Nullable Tap tap) {
        if (tap == null) {
            return;
        }
        int before = chunks.size();
        while (tap.hasChunk(order.upToCut())) {
            if (hasRecords && bytes + tap.nextChunkBytes() > maxBytes) {
                full = true;
                return;
            }
            add(tap.take());
            hasRecords = true;
        }
        if (chunks.size() == before && (idle || order.upToCut())) {
            add(tap.emptyChunk());
        }
    }

    private void add(Chunk chunk) {
        chunks.add(chunk);
        bytes += chunk.frameBytes();
    }

    private void send() {
        try {
            if (engine.budget().tryHeapCopy(bytes, () -> answer.accept(encode()))) {
                return;
            }
        } catch (NoMemoryException notNow) {
            // As if the links were full.
        }
        if (requireNonNull(capture).hasEnded()) {
            chunks.clear();
            bytes = FIXED_BYTES;
        }
        worker.after(RETRY_MILLIS, this::send);
    }

    private byte[] encode() {
        byte[] message = JavaHeap.allocate(bytes);
        MessageWriter out = new MessageWriter(HeapMessageWriter.littleEndian(message)) {
            @Override
            protected void grow(int moreBytes) {
                throw new IllegalStateException("An answer is longer than its chunks");
            }
        };
        begin(out, engine, correlationId, capture == null ? 0 : capture.overflows.get(), capture == null);
        chunks.forEach(chunk -> chunk.write(out));
        out.endMessage();
        return message;
    }

    /** Writes what comes before the chunks. */
    static MessageWriter begin(MessageWriter out, Engine engine, long correlationId, int overflows, boolean busy) {
        return out.beginResponse(MessageType.BACKUP_READ, correlationId)
                .putInt(engine.membership().current().view().members().size())
                .putLong(engine.objects().nowMillis())
                .putInt(overflows)
                .putBoolean(busy);
    }
}
