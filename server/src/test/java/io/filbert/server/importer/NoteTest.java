package io.filbert.server.importer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The cases that real members reach only by chance. */
class NoteTest {
    private static final long NOW = 1_800_000_000_000L;
    private static final long MINUTE = 60_000;

    private final Note note = new Note();

    @Test
    void aWriteWhoseAnswerWasLostIsNotTakenForAnApplications() {
        note.copied(lasting(1), Entry.NEVER);
        note.attempted = lasting(2).print();

        assertThat(note.judge(lasting(3), lasting(2), Lead.Origin.SOURCE_SCAN, NOW))
                .isEqualTo(Verdict.OLD_VALUE);
        assertThat(note.judge(lasting(3), lasting(4), Lead.Origin.SOURCE_SCAN, NOW))
                .isEqualTo(Verdict.CONFLICT);
    }

    @Test
    void norIsARemovalWhoseAnswerWasLost() {
        note.copied(lasting(1), Entry.NEVER);
        note.attempted = Note.REMOVAL;

        assertThat(note.judge(lasting(2), null, Lead.Origin.SOURCE_SCAN, NOW)).isEqualTo(Verdict.MISSING);
    }

    @Test
    void anApplicationThatWritesToBothSidesLeavesNoConflict() {
        note.copied(lasting(1), Entry.NEVER);

        assertThat(note.judge(lasting(1), lasting(2), Lead.Origin.SOURCE_SCAN, NOW))
                .isEqualTo(Verdict.TARGET_CHANGED);
        assertThat(note.judge(lasting(2), lasting(2), Lead.Origin.SOURCE_SCAN, NOW))
                .isEqualTo(Verdict.SAME);
        assertThat(note.judge(lasting(3), lasting(2), Lead.Origin.SOURCE_SCAN, NOW))
                .isEqualTo(Verdict.OLD_VALUE);
    }

    @Test
    void aSessionThatWasEndedAtTheTargetStaysAwayAfterItsDeadline() {
        note.copied(session(NOW), NOW + MINUTE);

        assertThat(note.judge(session(NOW), null, Lead.Origin.SOURCE_SCAN, NOW)).isEqualTo(Verdict.TARGET_REMOVED);
        assertThat(note.judge(session(NOW + MINUTE), null, Lead.Origin.SOURCE_SCAN, NOW + MINUTE))
                .isEqualTo(Verdict.TARGET_REMOVED);
    }

    @Test
    void aSessionThatHasOnlyExpiredAtTheTargetComesBack() {
        note.copied(session(NOW), NOW + MINUTE);

        assertThat(note.judge(session(NOW + MINUTE), null, Lead.Origin.SOURCE_SCAN, NOW + MINUTE))
                .isEqualTo(Verdict.MISSING);
    }

    @Test
    void aLogoutAtTheSourceCountsEvenIfTheTargetUsesTheSession() {
        note.copied(session(NOW), NOW + MINUTE);
        Entry used = session(NOW + MINUTE);

        assertThat(note.judge(null, used, Lead.Origin.SOURCE_SCAN, NOW + MINUTE))
                .isEqualTo(Verdict.TARGET_ONLY);
        assertThat(note.judge(null, used, Lead.Origin.REMOVAL_EVENT, NOW + MINUTE))
                .isEqualTo(Verdict.NOT_REMOVED);
    }

    @Test
    void anEvictionAtTheSourceEndsOnlyASessionThatTheTargetDoesNotUse() {
        note.copied(session(NOW), NOW + MINUTE);
        assertThat(note.judge(null, session(NOW), Lead.Origin.EVICTION_EVENT, NOW))
                .isEqualTo(Verdict.EXPIRED);

        note.copied(session(NOW), NOW + MINUTE);
        Entry used = session(NOW + 1000);
        assertThat(note.judge(null, used, Lead.Origin.EVICTION_EVENT, NOW + 1000))
                .isEqualTo(Verdict.TARGET_ONLY);
        assertThat(note.judge(null, used, Lead.Origin.TARGET_SCAN, NOW + 2000)).isEqualTo(Verdict.TARGET_ONLY);
    }

    @Test
    void aSessionInUseStaysIfAWalkMissesItsOriginalBeforeAnEventExplainsThat() {
        note.copied(session(NOW), NOW + MINUTE);
        Entry used = session(NOW + 1000);

        assertThat(note.judge(null, used, Lead.Origin.TARGET_SCAN, NOW + 1000)).isEqualTo(Verdict.CONFLICT);
        assertThat(note.judge(null, used, Lead.Origin.EVICTION_EVENT, NOW + 1100))
                .isEqualTo(Verdict.TARGET_ONLY);
    }

    @Test
    void withoutTheTimeOfItsWriteAnEntryGetsTheLatestEndThatItCanHave() {
        byte[] value = lasting(1).value();
        long readAt = NOW + 5 * MINUTE;

        assertThat(Entry.of(value, readAt + MINUTE, NOW, 10 * MINUTE, MINUTE).ttlEnd())
                .isEqualTo(NOW + 10 * MINUTE);
        assertThat(Entry.of(value, readAt + MINUTE, -1, 10 * MINUTE, MINUTE).ttlEnd())
                .isEqualTo(readAt + 10 * MINUTE);
    }

    private static Entry lasting(int value) {
        return Entry.of(
                new byte[] {0, 0, 0, 0, -1, -1, -1, -3, (byte) value}, Entry.NEVER, -1, Entry.NEVER, Entry.NEVER);
    }

    private static Entry session(long usedAt) {
        return Entry.of(lasting(1).value(), usedAt + MINUTE, -1, Entry.NEVER, MINUTE);
    }
}
