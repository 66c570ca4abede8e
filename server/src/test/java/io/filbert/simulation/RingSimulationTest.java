package io.filbert.simulation;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RingSimulationTest extends StructureSimulation {
    @Override
    List<SimStructure> structures(CacheClients clients) {
        return Stream.of(SimRing.LONG, SimRing.SHORT, SimRing.BRIEF)
                .<SimStructure>map(name -> new SimRing(clients, name))
                .toList();
    }

    @Test
    void theModelNoticesRepliesThatDoNotWaitForBackups() {
        assertThatSomeSeedNotices(Sabotage.ANSWER_WRITES_EARLY, "Ringbuffer broken");
    }
}
