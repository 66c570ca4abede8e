package io.filbert.e2e.harness;

import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/** After a failed test, prints the end of the log of each member that ran during it. */
final class MemberLogs implements BeforeEachCallback, TestWatcher {
    private List<MemberProcess> endedEarlier = List.of();

    @Override
    public void beforeEach(ExtensionContext context) {
        endedEarlier = MemberProcess.launched().stream()
                .filter(member -> !member.isAlive())
                .toList();
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        for (MemberProcess member : MemberProcess.launched()) {
            if (!endedEarlier.contains(member)) {
                System.err.println(member.logTail());
            }
        }
    }
}
