package io.filbert.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A killed process leaves its writes in the page cache, so only this test shows that they were synced. Each boot runs
 * {@link PowerCutGuest} on the same disk. {@code -Dlab.cuts=N} cuts the power more than once.
 */
@Tag("lab")
class PowerCutIT {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final int POWER_CUT = 123;

    private final Path results = Checkout.newWorkDirectory("lab-power");
    private final Path disk = results.resolve("disk.img");

    @Test
    void everyAcknowledgedWriteAndDeleteSurvives() throws IOException {
        int cuts = Integer.getInteger("lab.cuts", 1);
        for (int cut = 0; cut < cuts; cut++) {
            assertThat(boot("cut")).endsWith("status " + POWER_CUT + "\n");
        }
        assertThat(boot("check")).contains(PowerCutGuest.CHECKED).endsWith("status 0\n");
        Files.delete(disk);
    }

    private String boot(String task) {
        var command = new ArrayList<>(List.of("sh", "-c", "\"$@\"; echo status $?", "sh"));
        command.addAll(List.of("env", "-C", results.getParent().toString(), Checkout.root() + "/lab/pmem-lab"));
        command.addAll(List.of("plain", "--disk", disk.toString(), "--timeout", "" + LIMIT.toSeconds(), "--"));
        command.addAll(LabIT.java());
        command.addAll(List.of(PowerCutGuest.class.getName(), task, results.toString()));
        String output = Commands.run(LIMIT.multipliedBy(2), Map.of(), command);
        System.out.print(output);
        return output;
    }
}
