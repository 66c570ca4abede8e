package io.filbert.memory;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One kind of native memory behind malloc, realloc and free. Public API. Thread-safe, under the kind's own monitor.
 *
 * <p>A kind lists its live allocations on the Java heap, so that a wrong address throws instead of reaching an allocator
 * that would crash on it. That suits large allocations; cut small ones from the pages of a {@link UnifiedHeap}.
 */
public abstract sealed class MemoryKind implements AutoCloseable permits DramKind, PmemKind, KmemKind {
    /** What {@link #malloc} and {@link #realloc} return when there is no room. */
    public static final long NULL = 0;

    /** More than any machine can map, and little enough for sums of sizes not to overflow. */
    private static final long MAX_CAPACITY_BYTES = 1L << 56;

    private static final List<MemoryKind> OPEN_KINDS = new CopyOnWriteArrayList<>();

    private static final class Allocation {
        final long bytes;

        @Nullable
        ByteBuffer view;

        Allocation(long bytes) {
            this.bytes = bytes;
        }

        void revokeView() {
            if (view != null) {
                view.limit(0);
            }
        }
    }

    private final String name;
    private final long capacityBytes;
    private final int numaNode;
    private final Map<Long, Allocation> allocations = new HashMap<>();
    private long usedBytes;
    private boolean closed;

    MemoryKind(String name, long capacityBytes, int numaNode) {
        if (capacityBytes <= 0) {
            throw new IllegalArgumentException("A capacity must be positive, not " + capacityBytes);
        }
        this.name = name;
        this.capacityBytes = Math.min(capacityBytes, MAX_CAPACITY_BYTES);
        this.numaNode = numaNode;
    }

    /** Ordinary memory, on huge pages from 2 MiB up. It needs no libmemkind. */
    public static MemoryKind dram(long capacityBytes) {
        return register(new DramKind(capacityBytes, PageHeap.ANY_NODE));
    }

    /**
     * Memory in a nameless file in the directory, which is PMem if that is mounted with DAX. The capacity bounds the
     * file (from 16 MiB up), so the allocator's rounding counts against it.
     *
     * @throws MemoryException if libmemkind or the directory cannot be used
     */
    public static MemoryKind pmem(Path directory, long capacityBytes) {
        Path real = Mounts.usableDirectory(directory);
        return register(new PmemKind(real, capacityBytes, Topology.detect().nodeOfDirectory(real)));
    }

    /**
     * Memory on the CPU-less NUMA nodes (KMEM-DAX or CXL). A page lies on the node nearest the thread that first writes
     * it.
     *
     * @throws MemoryException without libmemkind or such nodes, or if they cannot hold the capacity
     */
    public static MemoryKind kmem(long capacityBytes) {
        KmemKind.requireRoom(Topology.detect(), capacityBytes);
        return register(new KmemKind(capacityBytes));
    }

    /** Whether libmemkind, which {@link #pmem} and {@link #kmem} need, can be loaded. */
    public static boolean isMemkindAvailable() {
        try {
            Memkind.load();
            return true;
        } catch (MemoryException e) {
            return false;
        }
    }

    /**
     * The kind that allocated the address.
     *
     * @throws IllegalArgumentException if it is not the start of a live allocation of any open kind
     */
    public static MemoryKind detect(long address) {
        for (MemoryKind kind : OPEN_KINDS) {
            if (kind.owns(address)) {
                return kind;
            }
        }
        throw notAllocated(address, "any kind");
    }

    /** Allocates bytes with arbitrary contents, or gives {@link #NULL}. The size must be positive. */
    public final synchronized long malloc(long bytes) {
        requireOpen();
        requirePositive(bytes);
        long address = bytes > capacityBytes - usedBytes ? NULL : obtain(bytes);
        if (address != NULL) {
            remember(address, bytes);
        }
        return address;
    }

    /**
     * Resizes an allocation, keeps its contents and gives its new address. If the result is {@link #NULL}, nothing has
     * changed. An address of {@link #NULL} allocates.
     */
    public final synchronized long realloc(long address, long bytes) {
        if (address == NULL) {
            return malloc(bytes);
        }
        Allocation old = find(address);
        requirePositive(bytes);
        long moved = bytes - old.bytes > capacityBytes - usedBytes ? NULL : resize(address, old.bytes, bytes);
        if (moved != NULL) {
            forget(address, old);
            remember(moved, bytes);
        }
        return moved;
    }

    /** Frees an allocation of this kind. {@link #NULL} is ignored. */
    public final synchronized void free(long address) {
        requireOpen();
        if (address != NULL) {
            Allocation allocation = find(address);
            forget(address, allocation);
            release(address, allocation.bytes);
        }
    }

    /**
     * The one direct, little-endian view of an allocation under 2 GiB. Free, realloc and close set its limit to 0, so
     * that late accesses throw. They cannot guard its slices and duplicates, or an access that races with them.
     */
    public final synchronized ByteBuffer view(long address) {
        Allocation allocation = find(address);
        if (allocation.bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A ByteBuffer cannot span " + Units.format(allocation.bytes));
        }
        if (allocation.view == null) {
            allocation.view = Pages.view(address, (int) allocation.bytes);
        }
        return allocation.view;
    }

    /** The node on which the kernel says that a written allocation starts, or {@link PageHeap#ANY_NODE}. */
    public final synchronized int numaNodeOf(long address) {
        find(address);
        return Pages.nodeOf(address);
    }

    /** The node of all of this kind's memory, or {@link PageHeap#ANY_NODE}. */
    public final int numaNode() {
        return numaNode;
    }

    public final long capacityBytes() {
        return capacityBytes;
    }

    /** The sum of the sizes asked for, over the live allocations. */
    public final synchronized long usedBytes() {
        return usedBytes;
    }

    /** Frees everything. Closing again does nothing. */
    @Override
    public final synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        OPEN_KINDS.remove(this);
        allocations.forEach((address, allocation) -> {
            allocation.revokeView();
            release(address, allocation.bytes);
        });
        allocations.clear();
        usedBytes = 0;
        destroy();
    }

    @Override
    public final String toString() {
        return name;
    }

    abstract long obtain(long bytes);

    abstract void release(long address, long bytes);

    long resize(long address, long oldBytes, long newBytes) {
        long moved = obtain(newBytes);
        if (moved != NULL) {
            Pages.copy(address, moved, Math.min(oldBytes, newBytes));
            release(address, oldBytes);
        }
        return moved;
    }

    /** Whether the allocator underneath agrees that a live allocation is this kind's. */
    abstract boolean isDetectedAt(long address);

    void destroy() {}

    private static MemoryKind register(MemoryKind kind) {
        OPEN_KINDS.add(kind);
        return kind;
    }

    private synchronized boolean owns(long address) {
        return allocations.containsKey(address) && isDetectedAt(address);
    }

    private Allocation find(long address) {
        requireOpen();
        Allocation allocation = allocations.get(address);
        if (allocation == null) {
            throw notAllocated(address, name);
        }
        return allocation;
    }

    private void remember(long address, long bytes) {
        allocations.put(address, new Allocation(bytes));
        usedBytes += bytes;
    }

    private void forget(long address, Allocation allocation) {
        allocation.revokeView();
        allocations.remove(address);
        usedBytes -= allocation.bytes;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException(name + " is closed");
        }
    }

    private static void requirePositive(long bytes) {
        if (bytes <= 0) {
            throw new IllegalArgumentException("A size must be positive, not " + bytes);
        }
    }

    private static IllegalArgumentException notAllocated(long address, String owner) {
        return new IllegalArgumentException("0x" + Long.toHexString(address) + " is no live allocation of " + owner);
    }
}
