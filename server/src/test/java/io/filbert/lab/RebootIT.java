package io.filbert.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An image on DAX mounts outlasts the machine. Each boot runs {@link RebootGuest} on the same NVDIMMs. */
@Tag("lab")
class RebootIT {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final int POWER_CUT = 123;

    private final Path results = Checkout.newWorkDirectory("lab-reboot");
    private final Path nvdimms = results.resolve("nvdimms");

    @Test
    void aMemberThatHasStoppedKeepsItsEntriesThroughAPowerCut() {
        assertThat(boot("write")).endsWith("status " + POWER_CUT + "\n");
        assertThat(boot("check")).contains(RebootGuest.CHECKED).endsWith("status 0\n");
        Commands.run("rm", "-r", nvdimms.toString());
    }

    private String boot(String task) {
        var command = new ArrayList<>(List.of("sh", "-c", "\"$@\"; echo status $?", "sh"));
        command.addAll(List.of("env", "-C", results.getParent().toString(), Checkout.root() + "/lab/pmem-lab"));
        command.addAll(List.of("fsdax", "--keep-pmem", nvdimms.toString(), "--timeout", "" + LIMIT.toSeconds(), "--"));
        command.addAll(LabIT.java());
        command.addAll(List.of(RebootGuest.class.getName(), task));
        String output = Commands.run(LIMIT.multipliedBy(2), Map.of(), command);
        System.out.print(output);
        return output;
    }
}
