package io.filbert.simulation;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Maps with a database behind them that is slow and fails. */
class MapStoreSimulationTest extends StructureSimulation {

    /** The call of a member that is lost has 3 s to end. */
    @Override
    List<SimStructure> structures(CacheClients clients) {
        return structures(clients, 2 * Scheduler.SECONDS);
    }

    @Test
    void aCallOfAnyLengthStaysInOrderThroughAMigration() {
        IntStream.rangeClosed(1, Integer.getInteger("filbert.sim.seeds", 32) / 8)
                .forEach(seed -> Simulation.runStructures(
                        Scenario.ROLLING_RESTARTS,
                        seed,
                        Sabotage.NONE,
                        clients -> structures(clients, 8 * Scheduler.SECONDS)));
    }

    @Test
    void aWriteNeverFindsItsOwnValueIfTheFormerOwnerIsNotHeard() {
        IntStream.rangeClosed(1, Integer.getInteger("filbert.sim.seeds", 32) / 4)
                .forEach(seed -> Simulation.runStructures(Scenario.ROLLING_RESTARTS, seed, Sabotage.NONE, clients -> {
                    clients.database = new SimDatabase(clients, 2 * Scheduler.SECONDS);
                    clients.database.losesNotes = true;
                    return List.of(new SimStoredMap(clients, SimStoredMap.Mode.THROUGH));
                }));
    }

    @Test
    void noticesAQueueThatIsNotReplicated() {
        assertThatSomeSeedNotices(Sabotage.LOSE_OFFERS, "Store broken");
    }

    private static List<SimStructure> structures(CacheClients clients, long maxCallNanos) {
        clients.database = new SimDatabase(clients, maxCallNanos);
        return Stream.of(SimStoredMap.Mode.values())
                .<SimStructure>map(mode -> new SimStoredMap(clients, mode))
                .toList();
    }
}
