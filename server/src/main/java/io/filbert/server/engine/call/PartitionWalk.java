package io.filbert.server.engine.call;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Walks partitions in steps, for every call that needs more than one. Each partition is in one step at a time and goes on
 * from its cursor, so it counts exactly once, wherever it is or moves to. Confined to one worker.
 */
public final class PartitionWalk {
    /** A partition, and how far it has been walked. */
    public record Place(int partition, long cursor) {}

    /** Takes a step from each of a group of places. */
    public interface Step {
        /** Calls {@code then} once, on the same worker, with the groups from which to go on. */
        void take(List<Place> group, Consumer<Collection<List<Place>>> then);
    }

    private final int stepsAtOnce;
    private final Step step;
    private final BooleanSupplier isOver;
    private final Runnable onEnd;
    private final Queue<List<Place>> waiting = new ArrayDeque<>();
    private int underWay;
    private boolean advancing;

    /** Once {@code isOver}, no further step is begun. {@code onEnd} runs when the last has ended. */
    public PartitionWalk(int stepsAtOnce, Step step, BooleanSupplier isOver, Runnable onEnd) {
        this.stepsAtOnce = stepsAtOnce;
        this.step = step;
        this.isOver = isOver;
        this.onEnd = onEnd;
    }

    /** Begins with the first group. */
    public void start(Collection<List<Place>> groups) {
        waiting.addAll(groups);
        // A step may end before it returns.
        if (advancing) {
            return;
        }
        advancing = true;
        while (underWay < stepsAtOnce && !waiting.isEmpty() && !isOver.getAsBoolean()) {
            underWay++;
            step.take(waiting.remove(), next -> {
                underWay--;
                start(next);
            });
        }
        advancing = false;
        if (underWay == 0) {
            onEnd.run();
        }
    }
}
