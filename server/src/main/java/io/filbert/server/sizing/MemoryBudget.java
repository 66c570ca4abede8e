package io.filbert.server.sizing;

import static io.filbert.server.sizing.ProcessMemory.MIB;

import io.filbert.store.Store;

/**
 * Divides a member's memory, and derives its limits from the shares.
 *
 * <p>The JVM, its heap, the workers and the store come first. The rest is for data <em>in transit</em>, in 32 parts:
 *
 * <pre>
 *  9  network buffers: requests, replies and query results
 *  5  events that wait, of which 1 for large ones
 *  3  queues to other members
 *  3  what each connection may hold even when the buffers are used up
 *  7  five copies of the largest value, since each of the bounds above admits the item that crosses it
 *  5  what the allocator loses to rounding and to partly used chunks
 * </pre>
 *
 * Each share also has a ceiling, beyond which more would only lengthen queues. Bounds on what lives only on the Java
 * heap are scaled where they are enforced, by {@link io.filbert.memory.HeapShare}.
 *
 * @param storeBytes the capacities of the tiers that count as this process's memory, and what runs a disk tier, persistence or user code
 * @param encrypts whether TLS is on
 */
public record MemoryBudget(ProcessMemory process, long storeBytes, int workers, boolean encrypts) {
    /** A worker's read buffer, outbox and stack, and its part of the collector's and the compilers' threads. */
    public static final long WORKER_BYTES = 2 * MIB;

    /** The disk tier's threads, their buffers and the compressor. */
    public static final long DISK_TIER_BYTES = 24 * MIB;

    /** The threads of user code, and the classes of Hazelcast's serialization. */
    public static final long USER_CODE_BYTES = 16 * MIB;

    /** The journal's threads, its lanes, and the log's buffers. Each worker adds to the lanes. */
    public static final long PERSISTENCE_BYTES = 8 * MIB;

    public static final long PERSISTENCE_BYTES_PER_WORKER = MIB;

    /** With less, a member could not pass on one value of half a MiB. */
    public static final long MIN_TRANSIT_BYTES = 24 * MIB;

    private static final int PARTS = 32;

    /** The key, the map's name and the frames of a request for the largest value. */
    private static final int REQUEST_SLACK_BYTES = 64 << 10;

    private static final long MAX_REQUEST_BYTES = 128 * MIB;
    private static final int MAX_CONNECTIONS = 50_000;

    // What one of each takes at most: outside the heap for a connection that is pushed back, and on the heap.
    private static final int CONNECTION_BYTES = 16 << 10;
    private static final int TLS_CONNECTION_BYTES = 64 << 10;
    private static final int CONNECTION_HEAP_BYTES = 4 << 10;
    private static final int TLS_CONNECTION_HEAP_BYTES = 16 << 10;
    private static final int MAP_HEAP_BYTES = 10 << 10;
    private static final int MAP_HEAP_BYTES_PER_PARTITION = 96;

    /** Below this, the kernel's own sizes for socket buffers, of several MiB each, would matter. */
    private static final long SMALL_TRANSIT_BYTES = 512 * MIB;

    private static final int SMALL_SOCKET_BUFFER_BYTES = 192 << 10;

    /** What is left for data in transit. A member does not start with less than {@link #MIN_TRANSIT_BYTES}. */
    public long leftBytes() {
        return process.transitBytes(workers, storeBytes);
    }

    /** How much the store can grow while the member runs: what the limits that were derived at its start leave. */
    public long spareBytes() {
        long sharesBytes = bufferBytes() * (encrypts ? 2 : 1)
                + eventBytes()
                + largeEventBytes()
                + linkBytes()
                + (long) maxConnections() * connectionBytes()
                + 5L * maxRequestBytes();
        return Math.max(0, leftBytes() - sharesBytes * PARTS / (PARTS - 6));
    }

    /** Under TLS an unsent reply exists twice, and only its clear text is counted. */
    public long bufferBytes() {
        return Math.min(parts(9) / (encrypts ? 2 : 1), 1024 * MIB);
    }

    /** For one connection's unsent replies, and as much for its parked requests. */
    public long backlogBytes() {
        return Math.min(bufferBytes() / 16, 8 * MIB);
    }

    /** An event is partly on the heap. */
    public long eventBytes() {
        return Math.min(Math.min(parts(4), process.heapBytes() / 4), 256 * MIB);
    }

    public long largeEventBytes() {
        return Math.min(parts(1), 256 * MIB);
    }

    public long eventBytesPerConnection() {
        return Math.min(eventBytes() / 2, 64 * MIB);
    }

    /** Events may use half of the buffers. This is room for a value and an old value of the largest size. */
    public long maxEventBytes() {
        return Math.min(bufferBytes() / 16 * 7, 192 * MIB);
    }

    /** For all that is queued for other members. Events stop at this, and calls and the window far earlier. */
    public long linkBytes() {
        return Math.min(parts(3), 512 * MIB);
    }

    /** For the effects that backups have not acknowledged. They are on the heap, and queued once for each backup. */
    public long windowBytes() {
        return Math.min(Math.min(linkBytes() / 2, process.heapBytes() / 16), 32 * MIB);
    }

    /** Calls and answers for other members wait while so much is queued. They too pass through the heap. */
    public long forwardedBytes() {
        return windowBytes() / 2 * 3;
    }

    /** For the distinct values and the pages that queries gather on the heap. */
    public long resultHeapBytes() {
        return process.heapBytes() / 4;
    }

    /** Replication copies a value on the heap several times. */
    public int maxValueBytes() {
        long bytes = Math.min(Math.min(transitBytes() / 24, bufferBytes() / 5), process.heapBytes() / 8);
        return (int) Math.min(bytes - bytes % (bytes < MIB ? REQUEST_SLACK_BYTES : MIB), MAX_REQUEST_BYTES);
    }

    public int maxRequestBytes() {
        return requestBytesFor(maxValueBytes());
    }

    /** The longest request that is taken where values may have this size. */
    public static int requestBytesFor(int valueBytes) {
        return (int) Math.min((long) valueBytes + REQUEST_SLACK_BYTES, MAX_REQUEST_BYTES);
    }

    /** A result is gathered in the three quarters of the buffers that are not kept for large replies. */
    public int maxReplyBytes() {
        return (int) Math.min(bufferBytes() / 8 * 5 / MIB * MIB, 256 * MIB);
    }

    public int maxConnections() {
        long byHeap = process.heapBytes() / 8 / (encrypts ? TLS_CONNECTION_HEAP_BYTES : CONNECTION_HEAP_BYTES);
        return (int) Math.min(Math.min(parts(3) / connectionBytes(), byHeap), MAX_CONNECTIONS);
    }

    /** So many fit three tenths of the heap, even if each has entries in every partition. */
    public int maxMaps(int partitionCount) {
        long mapBytes = MAP_HEAP_BYTES + (long) MAP_HEAP_BYTES_PER_PARTITION * partitionCount;
        return (int) Math.max(1, Math.min(process.heapBytes() / 10 * 3 / mapBytes, Store.MAX_KEYSPACES));
    }

    /** The size to ask for each of a socket's two buffers, which a cgroup counts too; 0 leaves it to the kernel. */
    public int socketBufferBytes() {
        return transitBytes() < SMALL_TRANSIT_BYTES ? SMALL_SOCKET_BUFFER_BYTES : 0;
    }

    long transitBytes() {
        return Math.max(leftBytes(), MIN_TRANSIT_BYTES);
    }

    private long parts(int count) {
        return transitBytes() / PARTS * count;
    }

    private int connectionBytes() {
        return encrypts ? TLS_CONNECTION_BYTES : CONNECTION_BYTES;
    }
}
