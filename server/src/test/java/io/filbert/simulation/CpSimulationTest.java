package io.filbert.simulation;

import io.filbert.cluster.port.OnSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Id generators, counters and the CP structures under faults. The members' clocks differ by up to an hour, also across a restart. */
class CpSimulationTest extends StructureSimulation {
    @Override
    List<SimStructure> structures(CacheClients clients) {
        List<SimStructure> all = new ArrayList<>(List.of(new SimIds(clients, "ids"), new SimCount(clients, false)));
        all.addAll(needingAMajority(clients));
        return all;
    }

    private static List<SimStructure> needingAMajority(CacheClients clients) {
        return List.of(
                new SimCount(clients, true),
                new SimHolders(clients, SimHolders.Kind.LOCK),
                new SimHolders(clients, SimHolders.Kind.SEMAPHORE),
                new SimHolders(clients, SimHolders.Kind.SEMAPHORE_WITHOUT_SESSIONS),
                new SimLatch(clients));
    }

    @Test
    void theCpStructuresKeepTheirPromisesWhereBothSidesOfASplitServe() {
        int first = Integer.getInteger("filbert.sim.first", 1);
        for (int seed = first; seed < first + Integer.getInteger("filbert.sim.seeds", 32) / 8; seed++) {
            Simulation.runStructures(Scenario.PROTECTED_SPLITS, seed, Sabotage.NONE, clients -> {
                clients.world.onSplit = OnSplit.BOTH_SIDES;
                return needingAMajority(clients);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ids broken", "Count broken", "Holders broken", "Latch broken"})
    void eachModelNoticesIfBackupsMissChanges(String complaint) {
        Function<CacheClients, SimStructure> structure = switch (complaint) {
            case "Ids broken" -> clients -> new SimIds(clients, "ids");
            case "Count broken" -> clients -> new SimCount(clients, true);
            case "Holders broken" -> clients -> new SimHolders(clients, SimHolders.Kind.LOCK);
            default -> SimLatch::new;
        };
        Simulation.assertThatSomeSeedFails(
                complaint,
                seed -> Simulation.runStructures(
                        Scenario.CRASHES, seed, Sabotage.LOSE_UPDATES, structure.andThen(List::of)));
    }
}
