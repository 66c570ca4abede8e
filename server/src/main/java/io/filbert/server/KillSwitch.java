package io.filbert.server;

import java.util.ArrayList;
import java.util.List;

/**
 * Does for a member what halting does for a process, in a JVM that has to live on. Once {@link #pull} has returned, the
 * member sends nothing to clients or backups, and leaves its log and its image as a crash would. It still has to be closed,
 * which then hands nothing over. Thread-safe.
 */
public final class KillSwitch {
    private final List<Runnable> cuts = new ArrayList<>();
    private volatile boolean pulled;

    /** It waits for none of the member's threads and takes no shard's lock, so a thread that holds one may call it. */
    public synchronized void pull() {
        if (!pulled) {
            pulled = true;
            cuts.forEach(Runnable::run);
        }
    }

    public boolean isPulled() {
        return pulled;
    }

    synchronized void add(Runnable cut) {
        cuts.add(cut);
        if (pulled) {
            cut.run();
        }
    }
}
