package io.filbert.object;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.store.record.EntryMeta;
import org.junit.jupiter.api.Test;

class LifetimesTest {
    private static final long MAX_IDLE_MILLIS = 8000;

    /** Otherwise no read would move it, and the former owner would keep its earlier deadline as a backup. */
    @Test
    void anInheritedIdleDeadlineStopsShortOfTheTimeToLivesEnd() {
        for (long nowMillis = 1_000_000; nowMillis < 1_001_000; nowMillis += 7) {
            EntryMeta meta = new EntryMeta();
            Lifetimes.start(meta, MAX_IDLE_MILLIS + 100, MAX_IDLE_MILLIS, nowMillis);

            meta.deadline = Lifetimes.deadlineForBackups(meta);
            Lifetimes.inherit(meta);

            assertThat(meta.deadline).isBetween(nowMillis + MAX_IDLE_MILLIS, meta.ttlDeadline - 1);
        }
    }
}
