package io.filbert.memory;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where the calling thread may run, and where it runs now. Public API. Without the {@link NativeLibrary}, a thread may run
 * anywhere, and cannot be pinned.
 */
public final class Affinity {
    private static final class Machine {
        static final Topology TOPOLOGY = Topology.detect();
    }

    private Affinity() {}

    /** The CPUs that the process may use: the mask of its first thread, on which the launcher runs no Java code. */
    public static CpuSet allowedCpus() {
        return mask(true);
    }

    /** The CPUs that the calling thread may use. */
    public static CpuSet threadCpus() {
        return mask(false);
    }

    /**
     * Confines the calling thread to the CPUs. The empty set stands for all that the process may use.
     *
     * @throws MemoryException if the process may not use all of them
     */
    public static void pin(CpuSet cpus) {
        Bridge.load();
        CpuSet allowed = allowedCpus();
        if (!cpus.minus(allowed).isEmpty()) {
            throw new MemoryException("Cannot pin a thread to CPUs " + cpus + ": the process may use only " + allowed);
        }
        int errno = setMask((cpus.isEmpty() ? allowed : cpus).words());
        if (errno != 0) {
            throw new MemoryException("The kernel refused to pin a thread to CPUs " + cpus + " (errno " + errno + ")");
        }
    }

    /** Gives the calling thread the process's mask. A thread inherits the mask of the one that started it. */
    public static void unpin() {
        if (NativeLibrary.isLoaded()) {
            pin(CpuSet.EMPTY);
        }
    }

    /** The CPU that runs the calling thread, or -1. It costs a JNI call, but no system call and no garbage. */
    public static int currentCpu() {
        return NativeLibrary.isLoaded() ? getCpu() : -1;
    }

    /** The node of {@link #currentCpu}, or {@link PageHeap#ANY_NODE}. */
    public static int currentNode() {
        return Machine.TOPOLOGY.nodeOfCpu(currentCpu());
    }

    /** Runs the action on one of the CPUs, if the kernel lets the calling thread move there for that long. */
    static void runOn(CpuSet cpus, Runnable action) {
        CpuSet before = threadCpus();
        boolean moved = !before.minus(cpus).isEmpty() && setMask(cpus.words()) == 0;
        try {
            action.run();
        } finally {
            if (moved) {
                setMask(before.words());
            }
        }
    }

    private static CpuSet mask(boolean ofProcess) {
        if (!NativeLibrary.isLoaded()) {
            return CpuSet.of(IntStream.range(0, Runtime.getRuntime().availableProcessors())
                    .toArray());
        }
        long[] words = getMask(ofProcess);
        if (words == null) {
            throw new MemoryException("The kernel does not tell which CPUs this process may use");
        }
        return CpuSet.ofWords(words);
    }

    private static native long @Nullable [] getMask(boolean ofProcess);

    /** Gives 0 or an errno. */
    private static native int setMask(long[] words);

    private static native int getCpu();
}
