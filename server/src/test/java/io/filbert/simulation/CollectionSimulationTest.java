package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CollectionSimulationTest extends StructureSimulation {
    @Override
    List<SimStructure> structures(CacheClients clients) {
        return Stream.of(SimCollection.Kind.values())
                .<SimStructure>map(kind -> new SimCollection(clients, kind))
                .toList();
    }

    @Test
    void theModelNoticesRepliesThatDoNotWaitForBackups() {
        assertThatSomeSeedNotices(Sabotage.ANSWER_WRITES_EARLY, "Collection broken");
    }

    /** Without them, the simulation would not show that they are replicated. */
    @Test
    void aCrowdedListGetsCuts() {
        World world = Simulation.runStructures(Scenario.CRASHES, 1, Sabotage.NONE, this::structures);
        assertThat(world.running().stream()
                        .flatMap(member -> member.engine.objects().all().stream()
                                .filter(object -> object.name().startsWith(SimCollection.Kind.CROWDED_LIST.name()))
                                .flatMap(list -> IntStream.range(0, world.settings.partitionCount())
                                        .mapToObj(p -> member.engine
                                                .objects()
                                                .shardOf(p)
                                                .replicator()
                                                .stateOf(list, p)))))
                .anyMatch(ByteBuffer::hasRemaining);
    }
}
