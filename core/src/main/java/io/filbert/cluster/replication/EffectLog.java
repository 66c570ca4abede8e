package io.filbert.cluster.replication;

import io.filbert.cluster.port.Routing.CommitWaiter;
import io.filbert.cluster.wire.PeerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The effects of one partition that some replica may still lack, oldest first. A backup keeps one too, for the backups
 * after it, in case it takes over. Guarded by the partition's lock.
 */
final class EffectLog {
    /** About what an entry and its array cost on the heap beyond the effect's bytes. */
    private static final int ENTRY_OVERHEAD_BYTES = 64;

    /** One effect, with the replies that wait for it. */
    static final class Entry {
        final long sequence;
        final int syncBackups;
        final int totalBackups;
        byte[] effect;

        @Nullable
        Entry next;

        // Nearly always one waiter, so the list is made only for a second.
        private @Nullable CommitWaiter waiter;
        private @Nullable List<CommitWaiter> laterWaiters;

        Entry(long sequence, byte[] effect, int syncBackups, int totalBackups) {
            this.sequence = sequence;
            this.effect = effect;
            this.syncBackups = syncBackups;
            this.totalBackups = totalBackups;
        }

        void await(CommitWaiter newWaiter) {
            if (waiter == null) {
                waiter = newWaiter;
                return;
            }
            if (laterWaiters == null) {
                laterWaiters = new ArrayList<>();
            }
            laterWaiters.add(newWaiter);
        }

        void tell(Consumer<CommitWaiter> news) {
            if (waiter != null) {
                news.accept(waiter);
            }
            if (laterWaiters != null) {
                laterWaiters.forEach(news);
            }
        }

        void finish(Consumer<CommitWaiter> outcome) {
            tell(outcome);
            waiter = null;
            laterWaiters = null;
        }
    }

    /** The newest entry that every replica has, without its effect. The log proper follows it. */
    private Entry stable = new Entry(0, PeerMessage.NO_PAYLOAD, 0, 0);

    private Entry last = stable;
    private long bytes;

    Entry stable() {
        return stable;
    }

    Entry last() {
        return last;
    }

    boolean isEmpty() {
        return stable.next == null;
    }

    /** Whether every replica has the effects up to a sequence number. */
    boolean isStableUpTo(long sequence) {
        return stable.next == null || stable.next.sequence > sequence;
    }

    long bytes() {
        return bytes;
    }

    void append(long sequence, byte[] effect, int syncBackups, int totalBackups) {
        Entry entry = new Entry(sequence, effect, syncBackups, totalBackups);
        last.next = entry;
        last = entry;
        bytes += effect.length + ENTRY_OVERHEAD_BYTES;
    }

    /** Forgets the entries up to a sequence number. */
    void trim(long sequence) {
        for (Entry entry = stable.next; entry != null && entry.sequence <= sequence; entry = entry.next) {
            bytes -= entry.effect.length + ENTRY_OVERHEAD_BYTES;
            entry.effect = PeerMessage.NO_PAYLOAD;
            // A dead entry in the old generation would otherwise keep all its successors alive.
            stable.next = null;
            stable = entry;
        }
    }
}
