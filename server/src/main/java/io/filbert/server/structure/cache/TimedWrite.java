package io.filbert.server.structure.cache;

import io.filbert.map.Write;
import io.filbert.object.Lifetimes;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A reusable write whose lifetime an expiry policy has decided. Each shard has one, under its lock. */
@SuppressWarnings("NullAway.Init") // It is wrapped before every use.
final class TimedWrite implements Write {
    /** Its time-to-live holds the note of {@link Expiry}, which travels only with a deadline. */
    private final EntryMeta lifetime = new EntryMeta();

    private Request request;
    private @Nullable Value value;
    private long nowMillis;

    /** The policy that {@code setExpiryPolicy} has left on an entry, as a note; 0 if there is none. */
    long noteOn(@Nullable EntryRecord entry) {
        if (entry == null || entry.words().deadline() == SlotWords.NEVER) {
            return 0;
        }
        long ttlMillis = entry.readMeta(lifetime).ttlMillis;
        return Expiry.isNote(ttlMillis) ? ttlMillis : 0;
    }

    TimedWrite removal(Request newRequest) {
        request = newRequest;
        value = null;
        lifetime.clear();
        return this;
    }

    /**
     * @param entry the one that the key has now
     * @param millis one of the policy's answers
     * @param isIdleTime whether reads will ask for the same time, so that they need not write the entry again
     */
    TimedWrite wrap(
            Request newRequest,
            @Nullable Value newValue,
            @Nullable EntryRecord entry,
            long millis,
            boolean isIdleTime,
            long note,
            long now) {
        request = newRequest;
        value = newValue;
        nowMillis = now;
        lifetime.clear();
        if (millis == 0) {
            lifetime.deadline = now - 1;
        } else if (millis == Expiry.UNCHANGED && entry != null) {
            lifetime.deadline = entry.words().deadline();
            lifetime.maxIdleMillis = entry.maxIdleMillis();
        } else if (millis != Expiry.ETERNAL) {
            Lifetimes.start(lifetime, isIdleTime ? 0 : millis, isIdleTime ? millis : 0, now);
        }
        if (note != 0 && lifetime.deadline == SlotWords.NEVER) {
            lifetime.deadline = now + 2 * Expiry.MAX_MILLIS;
        }
        lifetime.ttlMillis = note;
        return this;
    }

    /** Whether an entry expires at all, other than for the sake of its note. */
    static boolean hasEnd(EntryRecord entry, long nowMillis) {
        long deadline = entry.words().deadline();
        return deadline != SlotWords.NEVER && deadline - nowMillis <= Expiry.MAX_MILLIS + 1000;
    }

    @Override
    public Key key() {
        return request.key;
    }

    @Override
    public @Nullable Value value() {
        return value;
    }

    @Override
    public long ttlMillis() {
        return lifetime.deadline == SlotWords.NEVER ? 0 : Math.max(1, lifetime.deadline - nowMillis);
    }

    @Override
    public @Nullable UUID client() {
        return request.client;
    }

    @Override
    public void adjust(EntryMeta meta) {
        meta.ttlMillis = lifetime.ttlMillis;
        meta.maxIdleMillis = lifetime.maxIdleMillis;
        meta.ttlDeadline = SlotWords.NEVER;
        meta.deadline = lifetime.deadline;
    }
}
