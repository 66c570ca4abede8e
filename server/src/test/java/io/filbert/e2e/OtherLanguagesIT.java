package io.filbert.e2e;

import io.filbert.e2e.contract.LanguagesContract;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.OtherLanguage;
import io.filbert.e2e.harness.SharedMembers;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The official Python and Node.js clients on one member. */
@EndToEnd
@Tag("all")
final class OtherLanguagesIT implements LanguagesContract {
    @Override
    public MemberProcess member() {
        return SharedMembers.filbert();
    }

    @Test
    void fullMemoryAndUnsupportedCallsRaiseTheirErrors() {
        try (MemberProcess small = MemberSpec.filbert()
                .settings("native-memory: {capacity: 64 MB}")
                .start()) {
            for (OtherLanguage language : OtherLanguage.values()) {
                language.run("errors_test", small, Map.of("ROUTING", "smart"));
                language.run("errors_test", small, Map.of("ROUTING", "single"));
            }
        }
    }
}
