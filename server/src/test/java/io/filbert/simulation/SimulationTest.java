package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the simulation. {@code -Dfilbert.sim.seeds=10000} sets the number of runs and {@code -Dfilbert.sim.first=N} the
 * first seed of each scenario.
 */
class SimulationTest {
    private static final int RUNS = Integer.getInteger("filbert.sim.seeds", 180);
    private static final int FIRST_SEED = Integer.getInteger("filbert.sim.first", 1);

    static List<Scenario> scenarios() {
        return Stream.of(Scenario.values())
                .filter(scenario -> !scenario.isPersistent())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void keepsItsPromises(Scenario scenario) {
        int share = scenario == Scenario.FIFTY_MEMBERS ? 250 : scenarios().size() - 1;
        for (int i = 0; i < Math.max(1, RUNS / share); i++) {
            Simulation.run(scenario, FIRST_SEED + i, Sabotage.NONE);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ACCEPT_OLD_OWNER, PROTECTED_SPLITS",
        "ANSWER_WRITES_EARLY, CRASHES",
        "ANSWER_READS_EARLY, ONE_WAY_CUTS",
        "HIDE_GAPS, CRASHES",
        "TIME_OUT_AS_ACK, ONE_WAY_CUTS",
        "IGNORE_FREEZE, ROLLING_RESTARTS",
        "IGNORE_LEASE, PAUSES",
        "IGNORE_QUORUM, SPLITS",
        "TRUST_REFUSALS, SPLITS",
        "SKIP_INSPECTION, DAMAGED_DISKS",
        "REPEAT_UNKNOWN_WRITES, CRASHES"
    })
    void breakingAnInvariantFailsSomeSeed(Sabotage sabotage, Scenario scenario) {
        for (int seed = 1; seed <= 200; seed++) {
            try {
                Simulation.run(scenario, seed, sabotage);
            } catch (AssertionError e) {
                // A broken cluster may also hang, which says nothing of the invariant.
                if (e.getMessage().contains("Not linearizable")
                        || e.getMessage().contains("Replicas differ")) {
                    Simulation.run(scenario, seed, Sabotage.NONE);
                    return;
                }
            }
        }
        throw new AssertionError("No seed noticed " + sabotage);
    }

    @Test
    void aSeedReplaysItsRun() {
        World first = Simulation.run(Scenario.EVERYTHING, 7, Sabotage.NONE);
        World second = Simulation.run(Scenario.EVERYTHING, 7, Sabotage.NONE);

        assertThat(second.story()).isEqualTo(first.story());
        assertThat(second.clock.scheduled()).isEqualTo(first.clock.scheduled());
    }
}
