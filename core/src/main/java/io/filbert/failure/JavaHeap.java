package io.filbert.failure;

import java.lang.ref.Reference;

/** Allocates the arrays whose size a user decides, so that a large one is refused and never exhausts the heap. */
public final class JavaHeap {
    /** A heap that cannot give this much after a collection is exhausted. */
    private static final int MIN_FREE_BYTES = 4 << 20;

    /** If an array of this size finds no room, the heap is at fault and not the array. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final int PROBE_PIECE_BYTES = 16 << 10;

    /** One copy may be on its way to a backup while the next is made. */
    private static final long MAX_ARRAY_BYTES = Runtime.getRuntime().maxMemory() / 3;

    /** This much can look free and be of no use, since G1 leaves the ends of its regions empty. */
    private static final long WASTE_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private JavaHeap() {}

    /**
     * Returns a new array.
     *
     * @throws NoMemoryException if it is large, and would not leave enough for the rest of the member
     */
    public static byte[] allocate(int bytes) {
        return bytes <= SMALL_BYTES ? new byte[bytes] : allocateLarge(bytes);
    }

    /** Throws {@link NoMemoryException} if {@link #allocate} would refuse this size however empty the heap is. */
    public static void checkFits(int bytes) {
        if (bytes > MAX_ARRAY_BYTES) {
            throw new NoMemoryException(
                    "The member would have to copy " + bytes + " bytes, and its Java heap allows " + MAX_ARRAY_BYTES);
        }
    }

    /** This allocates only when the heap looks full. */
    public static boolean isExhausted() {
        try {
            checkFree(MIN_FREE_BYTES);
            return false;
        } catch (OutOfMemoryError exhausted) {
            return true;
        }
    }

    private static byte[] allocateLarge(int bytes) {
        checkFits(bytes);
        try {
            byte[] array = new byte[bytes];
            checkFree(2 * MIN_FREE_BYTES);
            return array;
        } catch (OutOfMemoryError tooLarge) {
            throw new NoMemoryException("The member's Java heap has no room now for " + bytes + " bytes");
        }
    }

    /** What looks used may be garbage, which only an allocation can tell. */
    @SuppressWarnings("ReachabilityFenceUsage") // It only keeps the allocation from being optimized away.
    private static void checkFree(int bytes) {
        Runtime jvm = Runtime.getRuntime();
        if (jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory() < bytes + WASTE_BYTES) {
            Reference.reachabilityFence(new byte[bytes / PROBE_PIECE_BYTES][PROBE_PIECE_BYTES]);
        }
    }
}
