package io.filbert.bench.member;

import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;

/** The time from running a member's start script to the answer to its first write. */
public final class StartupSuite extends Suite {

    public StartupSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Contestant> contestants = rig.contestants(Product.FILBERT, Product.HAZELCAST);
        int rounds = options.rounds(7);
        Results<Contestant> seconds = inTurns(rounds, contestants, contestant -> {
            try (Server server = new Launch(rig, contestant).spawn(rig.freePort())) {
                return server.awaitAnswer();
            }
        });
        report.paragraph("From the launch to the answer to a set; %d rounds.", rounds);
        printBesideFilbert("Seconds", contestants, seconds);
        report.atMost("seconds until the first answer", seconds.cell(Contestant.FILBERT), 2);
    }
}
