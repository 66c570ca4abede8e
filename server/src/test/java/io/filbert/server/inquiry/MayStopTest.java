package io.filbert.server.inquiry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MayStopTest {
    @Test
    void theOthersNeedRoomUnlessTheyWaitForTheMember() {
        // Each of three owns 100 and backs up 100, so two would hold 300 each.
        MayStop.Part roomy = member(true, false, new MayStop.Holdings(1, 0, 0, 200, 200, 100));
        MayStop.Part tight = member(true, false, new MayStop.Holdings(1, 0, 0, 200, 200, 99));
        MayStop.Part awaited = member(true, true, tight.holdings());

        assertThat(MayStop.ofData(tight, List.of(tight, roomy, roomy))).isEmpty();
        assertThat(MayStop.ofData(roomy, List.of(tight, roomy, roomy)))
                .singleElement()
                .asString()
                .startsWith("Another member would need 100 B");
        MayStop.Part huge = member(true, false, new MayStop.Holdings(1, 0, 0, 200, 200, 10_000));
        assertThat(MayStop.ofData(roomy, List.of(tight, roomy, huge)))
                .singleElement()
                .asString()
                .endsWith("has 99 B free");
        assertThat(MayStop.ofData(awaited, List.of(awaited, tight, tight))).isEmpty();
    }

    @Test
    void entriesWithoutABackupNeedAHandover() {
        MayStop.Holdings holdings = new MayStop.Holdings(5, 5, 10, 10, 10, 100);
        MayStop.Part abrupt = member(false, false, holdings);
        MayStop.Part graceful = member(true, false, holdings);

        assertThat(MayStop.ofData(graceful, List.of(abrupt, graceful))).isEmpty();
        assertThat(MayStop.ofData(abrupt, List.of(abrupt, graceful)))
                .singleElement()
                .asString()
                .contains("TERMINATE", "5 of its entries");
    }

    @Test
    void aLoneMemberHasToKeepItsEntries() {
        MayStop.Part stored = member(true, false, new MayStop.Holdings(0, 5, 10, 10, 0, 0));
        MayStop.Part inMemory = member(true, false, new MayStop.Holdings(5, 5, 10, 10, 0, 0));

        assertThat(MayStop.ofData(stored, List.of(stored))).isEmpty();
        assertThat(MayStop.ofData(inMemory, List.of(inMemory)))
                .containsExactly("It is the only member, and 5 of its entries are not stored");
    }

    private static MayStop.Part member(boolean handsOver, boolean isAwaited, MayStop.Holdings holdings) {
        return new MayStop.Part("", true, 0, handsOver, isAwaited, holdings);
    }
}
