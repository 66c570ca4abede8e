package io.filbert.server.inquiry;

import io.filbert.map.GridMap;
import io.filbert.object.StoredObject;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.ShardAccess;
import io.filbert.store.Shard;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the largest entries that this member owns, at a gentle pace and for a set time. Confined to the inquiries' thread.
 *
 * <p>Objects take turns. Each begins with the partitions whose bytes are furthest above what their number of entries would
 * suggest, since a very large entry shows in that. So it is found early, however many others there are.
 *
 * <p>The index knows the size of an entry on disk only within a factor of two. The likeliest of those are read at the end.
 */
final class BigKeys implements Runnable {
    /** A step reads about so many record headers, and holds a lock for at most one index segment. */
    private static final int ENTRIES_PER_STEP = 512;

    private static final long PAUSE_MILLIS = 1;

    /** What entering a shard counts for, in entries. */
    private static final int SEGMENT_COST = 8;

    /** The largest objects only. An object with a large entry is among them. */
    private static final int MAX_OBJECTS = 1000;

    /** They are read one at a time, for at most so long. */
    private static final int MAX_SUSPECTS = 256;

    private static final long DISK_MILLIS = 500;

    private final Engine engine;
    private final ShardAccess shards;
    private final ScheduledExecutorService thread;
    private final int limit;
    private final long deadlineNanos;
    private final Queue<Walk> walks = new ArrayDeque<>();
    private final PriorityQueue<TopKeys.Big> largest =
            new PriorityQueue<>(Comparator.comparingLong(TopKeys.Big::bytes));
    private final PriorityQueue<Suspect> suspects = new PriorityQueue<>(Comparator.comparingInt(Suspect::maxBytes));
    private final CompletableFuture<TopKeys.Scan> result = new CompletableFuture<>();
    private final long entries;
    private long examined;

    /** An entry on disk. */
    private record Suspect(StoredObject object, int partition, int fingerprint, int maxBytes) {}

    private static final class Walk {
        final StoredObject object;
        final long bytes;
        int @Nullable [] partitions;
        int next;
        long cursor = Shard.START;

        Walk(StoredObject object) {
            this.object = object;
            bytes = object.bytes();
        }
    }

    BigKeys(Engine engine, Question question, ScheduledExecutorService thread) {
        this.engine = engine;
        this.thread = thread;
        shards = new ShardAccess(engine);
        limit = question.limit();
        deadlineNanos = engine.nanoTime() + TimeUnit.MILLISECONDS.toNanos(question.millis());
        List<Walk> all = engine.objects().all().stream()
                .filter(object -> question.includes(object.name()))
                .map(Walk::new)
                .toList();
        entries = all.stream().mapToLong(walk -> walk.object.ownedEntries()).sum();
        all.stream()
                .sorted(Comparator.comparingLong(walk -> -walk.bytes))
                .limit(MAX_OBJECTS)
                .forEach(walks::add);
    }

    CompletableFuture<TopKeys.Scan> start() {
        run();
        return result;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failure goes to the result.
    public void run() {
        try {
            for (long work = 0; work < ENTRIES_PER_STEP && !walks.isEmpty(); ) {
                long before = examined;
                Walk walk = walks.remove();
                if (step(walk)) {
                    walks.add(walk);
                }
                work += SEGMENT_COST + examined - before;
            }
            if (walks.isEmpty() || engine.nanoTime() - deadlineNanos >= 0) {
                Future<?> limitOfDisk = thread.schedule(this::finish, DISK_MILLIS, TimeUnit.MILLISECONDS);
                result.thenRun(() -> limitOfDisk.cancel(false));
                read(suspects.stream()
                        .sorted(Comparator.comparingInt(suspect -> -suspect.maxBytes))
                        .collect(Collectors.toCollection(ArrayDeque::new)));
            } else {
                thread.schedule(this, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    /** Reads one segment, and returns whether there are more. */
    private boolean step(Walk walk) {
        Keyspace keyspace = walk.object.keyspace();
        int[] partitions = walk.partitions != null ? walk.partitions : suspectsFirst(keyspace);
        walk.partitions = partitions;
        if (walk.next == partitions.length) {
            return false;
        }
        int partition = partitions[walk.next];
        Shard shard = engine.store().shardOf(partition);
        shards.enter(
                partition,
                () -> walk.cursor = shard.scanner()
                        .scanMemory(
                                keyspace,
                                partition,
                                walk.cursor,
                                entry -> {
                                    examined++;
                                    rank(walk.object, entry);
                                },
                                (fingerprint, maxBytes) -> {
                                    examined++;
                                    suspect(new Suspect(walk.object, partition, fingerprint, maxBytes));
                                }));
        if (walk.cursor == Shard.END) {
            walk.cursor = Shard.START;
            walk.next++;
        }
        return walk.next < partitions.length;
    }

    private void suspect(Suspect suspect) {
        if (suspects.size() == MAX_SUSPECTS) {
            if (suspect.maxBytes <= suspects.element().maxBytes) {
                return;
            }
            suspects.remove();
        }
        suspects.add(suspect);
    }

    /** Reads the suspects, the largest first, for as long as they could make the list. */
    private void read(Queue<Suspect> left) {
        while (!result.isDone()
                && !left.isEmpty()
                && (largest.size() < limit
                        || left.element().maxBytes > largest.element().bytes())) {
            Suspect next = left.element();
            Scanner scanner = engine.store().shardOf(next.partition).scanner();
            try {
                shards.enter(
                        next.partition,
                        () -> scanner.visitFingerprint(
                                next.object.keyspace(),
                                next.partition,
                                next.fingerprint,
                                entry -> rank(next.object, entry)));
            } catch (OnDisk onDisk) {
                onDisk.fetch(() -> thread.execute(() -> {
                    read(left);
                    onDisk.release();
                }));
                return;
            } catch (DiskFault unreadable) {
                // It has no size to show.
            }
            left.remove();
        }
        finish();
    }

    private void finish() {
        result.complete(new TopKeys.Scan(List.copyOf(largest), Math.min(examined, entries), entries));
    }

    private void rank(StoredObject object, EntryRecord entry) {
        long bytes = (long) entry.keyLength() + entry.valueLength();
        if (largest.size() == limit) {
            if (bytes <= largest.element().bytes()) {
                return;
            }
            largest.remove();
        }
        // The keys of the other structures' entries are the member's own.
        TopKeys.KeyName key = object instanceof GridMap
                ? TopKeys.KeyName.of(
                        entry.keyHash(engine.store().hashSeed()), entry.keyLength(), () -> Entries.keyOf(entry))
                : TopKeys.KeyName.NONE;
        largest.add(new TopKeys.Big(object.objectName(), key, bytes));
    }

    private int[] suspectsFirst(Keyspace keyspace) {
        int count = keyspace.partitionCount();
        long[] sizes = IntStream.range(0, count).mapToLong(keyspace::size).toArray();
        long[] bytes = IntStream.range(0, count).mapToLong(keyspace::bytes).toArray();
        double meanBytes = (double) LongStream.of(bytes).sum()
                / Math.max(1, LongStream.of(sizes).sum());
        return IntStream.range(0, count)
                .filter(partition -> sizes[partition] > 0 && engine.objects().isOwned(partition))
                .boxed()
                .sorted(Comparator.comparingDouble(partition -> sizes[partition] * meanBytes - bytes[partition]))
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
