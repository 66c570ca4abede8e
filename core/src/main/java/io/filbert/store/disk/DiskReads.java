package io.filbert.store.disk;

import io.filbert.store.disk.log.DiskPlace;
import io.filbert.store.disk.log.Fetcher;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The entries on disk that are at hand. A read that has failed is not: its entry comes to hand with a verdict, which may
 * be the record as another member has it. Thread-safe.
 */
final class DiskReads {
    /** Bounds the records of other members that wait to be used. */
    private static final long MAX_BORROWED_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

    enum Kind {
        READ,
        /** The record is another member's. */
        BORROWED,
        /** No replica has it. */
        LOST,
        /** For work on a backup, which cannot wait for the owner's copy because the owner waits for that work. */
        PASSED_OVER,
        TRY_AGAIN
    }

    /** An entry's record, or why there is none. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Read(Kind kind, byte @Nullable [] record, String failure) {
        static final Read OVERLOADED = new Read(
                Kind.TRY_AGAIN,
                null,
                "Too much is being read from the disk tier at once; try again, or ask for fewer entries");

        int bytes() {
            return record == null ? 0 : record.length;
        }
    }

    private record Held(@Nullable Read verdict, int holders) {
        int bytes() {
            return verdict == null ? 0 : verdict.bytes();
        }
    }

    private final Fetcher fetcher;

    // Guarded by this.
    private final Map<DiskPlace, Held> verdicts = new HashMap<>();
    private long borrowedBytes;

    DiskReads(Fetcher fetcher) {
        this.fetcher = fetcher;
    }

    @Nullable
    Read get(DiskPlace place) {
        Fetcher.Fetched fetched = fetcher.get(place);
        if (fetched == null) {
            return null;
        }
        if (fetched.record != null) {
            return new Read(Kind.READ, fetched.record, "");
        }
        return fetched.overloaded ? Read.OVERLOADED : verdictOn(place);
    }

    /** Why the last read of a place has failed, or null if it has not. */
    @Nullable
    String failureOf(DiskPlace place) {
        Fetcher.Fetched fetched = fetcher.get(place);
        return fetched == null || fetched.record != null || fetched.overloaded ? null : fetched.failure;
    }

    synchronized void hold(DiskPlace place, Read verdict) {
        Held earlier = verdicts.getOrDefault(place, new Held(null, 0));
        Read kept = earlier.bytes() > 0
                ? earlier.verdict
                : verdict.bytes() > 0 && borrowedBytes >= MAX_BORROWED_BYTES ? Read.OVERLOADED : verdict;
        Held held = new Held(kept, earlier.holders + 1);
        borrowedBytes += held.bytes() - earlier.bytes();
        verdicts.put(place, held);
    }

    synchronized void release(DiskPlace place) {
        Held held = verdicts.remove(place);
        if (held != null && held.holders > 1) {
            verdicts.put(place, new Held(held.verdict, held.holders - 1));
        } else if (held != null) {
            borrowedBytes -= held.bytes();
        }
    }

    synchronized void forgetPassedOver() {
        verdicts.replaceAll((place, held) ->
                held.verdict != null && held.verdict.kind == Kind.PASSED_OVER ? new Held(null, held.holders) : held);
    }

    private synchronized @Nullable Read verdictOn(DiskPlace place) {
        Held held = verdicts.get(place);
        return held == null ? null : held.verdict;
    }
}
