package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import org.junit.jupiter.api.Test;

@EndToEnd
class StartIT {
    @Test
    void aMemberSaysWhereItListensAndExitsCleanlyOnSigterm() {
        try (MemberProcess member = MemberSpec.filbert()
                .settings("native-memory: {capacity: 64 MB}")
                .start()) {
            assertThat(member.terminate()).isZero();

            assertThat(member.log())
                    .contains(member.address(), "DRAM, capacity 64 MiB", "Stopped")
                    .doesNotContain("WARN", "Exception");
        }
    }

    @Test
    void aMistakeIsOneLineAndStatusTwo() {
        try (MemberProcess member =
                MemberSpec.filbert().settings("native-memory: {capcity: 64 MB}").launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log().lines()).singleElement().asString().endsWith("did you mean 'capacity'?");
        }
    }

    @Test
    void aPortThatIsTakenIsOneLine() {
        MemberSpec spec = MemberSpec.filbert();
        try (MemberProcess first = spec.start();
                MemberProcess second = spec.launch()) {
            assertThat(second.awaitExit()).isEqualTo(2);
            assertThat(second.log().lines())
                    .singleElement()
                    .asString()
                    .startsWith("Cannot listen on " + first.address());
        }
    }
}
