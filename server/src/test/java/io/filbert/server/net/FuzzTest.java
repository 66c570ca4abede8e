package io.filbert.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.server.TestMember;
import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays the seeds of {@code bin/fuzz}, and every input with which it has found a fault. */
class FuzzTest {
    @ParameterizedTest
    @EnumSource
    void theMemberTakesEachInputAndServesOn(Fuzzing.Target target) throws Exception {
        Fuzzing fuzzing = new Fuzzing();
        try (TestMember member = fuzzing.member) {
            List<byte[]> inputs = new ArrayList<>(Fuzzing.seeds(target));
            for (File found :
                    Objects.requireNonNullElse(new File("src/test/fuzz/" + target).listFiles(), new File[0])) {
                inputs.add(Files.readAllBytes(found.toPath()));
            }
            for (byte[] input : inputs) {
                fuzzing.run(target, input);
            }
            assertThat(member.connect()
                            .call(Wire.get(1, "untouched", Wire.data("k")))
                            .value())
                    .isNull();
        }
    }
}
