package io.filbert.server.cluster;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.table.Outage;
import io.filbert.server.http.JsonObject;
import io.filbert.server.thread.Daemons;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Takes an operator's word that this member is to hand everything over and stop for good. Thread-safe. */
public final class Departure {
    /** Lets whoever has asked see the result. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private enum State {
        STAYING,
        LEAVING,
        HANDED_OVER,
        FAILED
    }

    private final Clustering clustering;
    private final Duration maxWait;
    private final Runnable onHandedOver;
    private final AtomicReference<State> state = new AtomicReference<>(State.STAYING);

    public Departure(Clustering clustering, Duration maxWait, Runnable onHandedOver) {
        this.clustering = clustering;
        this.maxWait = maxWait;
        this.onHandedOver = onHandedOver;
    }

    public JsonObject describe() {
        return new JsonObject().with("state", String.valueOf(state.get())).with("reason", obstacle());
    }

    /** Returns at once. {@link #describe} shows how it goes. */
    public void begin(Map<String, String> parameters) {
        if (!"true".equals(parameters.get("for-good"))) {
            throw new IllegalArgumentException("Leaving needs for-good=true");
        }
        if (!obstacle().isEmpty()) {
            throw new IllegalStateException(obstacle());
        }
        if (state.compareAndSet(State.STAYING, State.LEAVING)) {
            new Daemons("filbert-departure").start(this::leave);
        }
    }

    private void leave() {
        clustering.leave(maxWait, true);
        ClusterStats stats = clustering.cluster().stats();
        boolean handedOver = stats.ownedPartitions() + stats.backupPartitions() == 0;
        if (handedOver) {
            onHandedOver.run();
        }
        state.set(handedOver ? State.HANDED_OVER : State.FAILED);
        clustering.endAfter(LINGER);
    }

    /** Empty if there is none. */
    private String obstacle() {
        Cluster cluster = clustering.cluster();
        Outage outage = cluster.outage();
        if (state.get() != State.STAYING) {
            return "";
        }
        if (outage != null) {
            return outage.describe();
        }
        return cluster.view() == null || cluster.isLast() ? "No other member is there to take this one's data" : "";
    }
}
