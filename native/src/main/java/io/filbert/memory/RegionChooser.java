package io.filbert.memory;

import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.PageHeap.Region;
import io.filbert.memory.Topology.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * The strategies: in which order the regions are tried for a page. The first is the preferred one and the others take
 * its overflow, nearest first. Equally good regions take turns at being first. Thread-safe.
 */
final class RegionChooser {
    private static final class Rotation {
        private final int[][] orders;
        private final AtomicInteger turn = new AtomicInteger();

        Rotation(int[][] orders) {
            this.orders = orders;
        }

        int[] next() {
            return orders[orders.length == 1 ? 0 : Math.floorMod(turn.getAndIncrement(), orders.length)];
        }
    }

    private final Rotation everyRegion;
    private final Rotation[] byHomeNode;

    RegionChooser(Strategy strategy, List<Region> regions, Topology topology) {
        everyRegion = new Rotation(IntStream.range(0, regions.size())
                .mapToObj(first -> order(first, regions.get(first).numaNode(), regions, topology))
                .toArray(int[][]::new));
        byHomeNode =
                new Rotation[topology.nodes().get(topology.nodes().size() - 1).id() + 1];
        Arrays.fill(byHomeNode, everyRegion);
        if (strategy == Strategy.NUMA_AWARE) {
            for (Node home : topology.nodes()) {
                byHomeNode[home.id()] = nearestTo(home.id(), regions, topology);
            }
        }
    }

    /** Positions of regions. The array is shared: do not change it. */
    int[] next(int homeNode) {
        return (homeNode >= 0 && homeNode < byHomeNode.length ? byHomeNode[homeNode] : everyRegion).next();
    }

    private static Rotation nearestTo(int home, List<Region> regions, Topology topology) {
        int[] distances = regions.stream()
                .mapToInt(region -> topology.distance(home, region.numaNode()))
                .toArray();
        int least = Arrays.stream(distances).min().orElseThrow();
        return new Rotation(IntStream.range(0, regions.size())
                .filter(region -> distances[region] == least)
                .mapToObj(first -> order(first, home, regions, topology))
                .toArray(int[][]::new));
    }

    /** Ties go round the ring from the first region, so that overflow does not pile up in one place. */
    private static int[] order(int first, int fromNode, List<Region> regions, Topology topology) {
        IntStream others = IntStream.range(1, regions.size())
                .mapToObj(step -> (first + step) % regions.size())
                .sorted(Comparator.comparingInt(region ->
                        topology.distance(fromNode, regions.get(region).numaNode())))
                .mapToInt(Integer::intValue);
        return IntStream.concat(IntStream.of(first), others).toArray();
    }
}
