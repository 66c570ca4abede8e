package io.filbert.simulation;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs some structures' clients in the scenarios that promise to lose nothing. The properties are as in {@link SimulationTest}. */
abstract class StructureSimulation {
    private static final int SEEDS_PER_SCENARIO = Math.max(1, Integer.getInteger("filbert.sim.seeds", 32) / 16);
    private static final int FIRST_SEED = Integer.getInteger("filbert.sim.first", 1);

    abstract List<SimStructure> structures(CacheClients clients);

    @ParameterizedTest
    @EnumSource(
            names = {
                "CRASHES",
                "PAUSES",
                "ONE_WAY_CUTS",
                "COORDINATOR_DEATHS",
                "SPLITS",
                "ROLLING_RESTARTS",
                "EVERYTHING",
                "KILLS",
                "POWER_CUTS",
                "WARM_RESTARTS"
            })
    void keepsItsPromises(Scenario scenario) {
        IntStream.range(FIRST_SEED, FIRST_SEED + SEEDS_PER_SCENARIO)
                .forEach(seed -> Simulation.runStructures(scenario, seed, Sabotage.NONE, this::structures));
    }

    /** Shows that the model can fail. */
    final void assertThatSomeSeedNotices(Sabotage sabotage, String complaint) {
        Simulation.assertThatSomeSeedFails(
                complaint, seed -> Simulation.runStructures(Scenario.CRASHES, seed, sabotage, this::structures));
    }
}
