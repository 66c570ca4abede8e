package io.filbert.server.sizing;

import com.sun.management.OperatingSystemMXBean;
import io.filbert.memory.NativeLibrary;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.ManagementFactory;

/**
 * The memory that a member's process has, and the defaults that follow from that alone.
 *
 * @param totalBytes the cgroup's limit where there is one, and else the machine's memory
 * @param heapBytes the most that the Java heap can grow to
 * @param directBytes what the member may take of the JVM's direct buffers
 * @param shared whether the process is an application's
 */
public record ProcessMemory(long totalBytes, long heapBytes, long directBytes, boolean shared) {
    static final long MIB = 1 << 20;

    /** Set by the launcher, which sizes the heap by the same figure and also sees the limits of enclosing cgroups. */
    private static final String TOTAL_PROPERTY = "filbert.memory.mib";

    /** Classes, compiled code, the compilers' own memory, libraries and the stacks of threads that are not workers. */
    private static final long JVM_BYTES = 80 * MIB;

    private static final long BYTES_PER_DEFAULT_WORKER = 64 * MIB;

    // A default capacity leaves an eighth of the memory for data in transit, within these bounds.
    private static final long MIN_WANTED_TRANSIT_BYTES = 64 * MIB;
    private static final long MAX_WANTED_TRANSIT_BYTES = 4096 * MIB;

    /** An application's heap is often allowed far more than it takes, which must not keep a small member from starting. */
    private static final long MIN_SHARED_TRANSIT_BYTES = 128 * MIB;

    private static final long SMALL_CAPACITY_BYTES = 128 * MIB;

    /** For a process of the member's own, whose launcher allows more direct buffers than the budget hands out. */
    public ProcessMemory(long totalBytes, long heapBytes) {
        this(totalBytes, heapBytes, Long.MAX_VALUE, false);
    }

    /** {@code shared} says that the process is an application's, which keeps a quarter of the direct buffers. */
    public static ProcessMemory detect(boolean shared) {
        long seenBytes = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        return new ProcessMemory(
                Math.min(seenBytes / MIB, Long.getLong(TOTAL_PROPERTY, Long.MAX_VALUE)) * MIB,
                Runtime.getRuntime().maxMemory(),
                shared || !NativeLibrary.isLoaded() ? PlatformDependent.maxDirectMemory() / 4 * 3 : Long.MAX_VALUE,
                shared);
    }

    /** The JVM beside its heap. The collector's tables grow with the heap, and the kernel's with all memory. */
    public long jvmBytes() {
        return JVM_BYTES + heapBytes / 16 + totalBytes / 256;
    }

    /** One for each CPU, unless a small container on a large machine would spend its memory on them. */
    public int defaultWorkers(int cpus) {
        return (int) Math.max(1, Math.min(cpus, totalBytes / BYTES_PER_DEFAULT_WORKER));
    }

    /**
     * A quarter of the memory, in whole MiB, or what is left if that is less. It may be negative.
     *
     * @param takenBytes what other tiers have been given
     */
    public long defaultCapacityBytes(int workers, long takenBytes) {
        long transitBytes = Math.max(MIN_WANTED_TRANSIT_BYTES, Math.min(totalBytes / 8, MAX_WANTED_TRANSIT_BYTES));
        long leftBytes = bytesBeside(workers, takenBytes) - transitBytes;
        long bytes = Math.min(mostOf(totalBytes / 4), leftBytes / MIB * MIB);
        return shared ? Math.max(bytes, smallCapacityBytes()) : bytes;
    }

    /** For a member in a test, and the least for one in an application. */
    public long smallCapacityBytes() {
        return mostOf(SMALL_CAPACITY_BYTES);
    }

    /** What is left for data in transit. */
    long transitBytes(int workers, long storeBytes) {
        long bytes = bytesBeside(workers, storeBytes);
        return Math.min(shared ? Math.max(bytes, MIN_SHARED_TRANSIT_BYTES) : bytes, directBytesBeside(storeBytes));
    }

    /** Without the native library, the store lies in direct buffers too. */
    public long directBytesBeside(long storeBytes) {
        return NativeLibrary.isLoaded() ? directBytes : directBytes - storeBytes;
    }

    private long mostOf(long capacityBytes) {
        return (NativeLibrary.isLoaded() ? capacityBytes : Math.min(capacityBytes, directBytes / 2)) / MIB * MIB;
    }

    long bytesBeside(int workers, long storeBytes) {
        return totalBytes - heapBytes - jvmBytes() - workers * MemoryBudget.WORKER_BYTES - storeBytes;
    }
}
