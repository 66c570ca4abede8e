package io.filbert.memory;

/** The kernel's scheduling priority, which Java's thread priorities do not reach on Linux. */
public final class Priority {
    private static final int NICER_BY = 10;

    private Priority() {}

    /** Makes the calling thread give way to others on its CPU, for good. If the kernel refuses, nothing changes. */
    public static void giveWay() {
        if (NativeLibrary.isLoaded()) {
            lower(NICER_BY);
        }
    }

    private static native void lower(int nicerBy);
}
