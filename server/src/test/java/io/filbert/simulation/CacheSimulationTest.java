package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the simulation with expiry, locks, eviction and queues, in the scenarios that promise to lose nothing. The properties are as in {@link SimulationTest}. */
class CacheSimulationTest {
    private static final int SEEDS_PER_SCENARIO = Math.max(1, Integer.getInteger("filbert.sim.seeds", 32) / 8);
    private static final int FIRST_SEED = Integer.getInteger("filbert.sim.first", 1);

    @ParameterizedTest
    @EnumSource(
            names = {
                "CRASHES",
                "PAUSES",
                "ONE_WAY_CUTS",
                "COORDINATOR_DEATHS",
                "SPLITS",
                "PROTECTED_SPLITS",
                "ROLLING_RESTARTS",
                "EVERYTHING"
            })
    void keepsItsPromises(Scenario scenario) {
        int keptAlive = 0;
        int held = 0;
        for (int i = 0; i < SEEDS_PER_SCENARIO; i++) {
            CacheClients clients = Simulation.runCache(scenario, FIRST_SEED + i, Sabotage.NONE).cacheClients;
            keptAlive += clients.keptAliveThroughMove;
            held += clients.heldThroughMove;
        }
        assertThat(keptAlive)
                .as("reads of entries kept alive through a change of owner")
                .isPositive();
        assertThat(held).as("locks held through a change of owner").isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "LOSE_TOUCHES, Expired early",
        "LOSE_LOCKS, Lock broken",
        "LOSE_OFFERS, an item is lost",
        "LOSE_POLLS, an item has left twice"
    })
    void losingAKindOfEffectFailsSomeSeed(Sabotage sabotage, String complaint) {
        Simulation.assertThatSomeSeedFails(complaint, seed -> Simulation.runCache(Scenario.CRASHES, seed, sabotage));
    }

    @Test
    void aSeedReplaysItsRun() {
        assertThat(Simulation.runCache(Scenario.EVERYTHING, 7, Sabotage.NONE)
                        .clock
                        .scheduled())
                .isEqualTo(Simulation.runCache(Scenario.EVERYTHING, 7, Sabotage.NONE)
                        .clock
                        .scheduled());
    }
}
