package io.filbert.server.cluster;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.table.Outage;
import io.filbert.protocol.HostPort;
import io.filbert.server.http.JsonObject;
import io.filbert.server.peer.SeedWait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says what waits for missing members, and takes an operator's word that they are gone. Thread-safe. */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Cluster cluster;
    private final Executor control;
    private final SeedWait seedWait;
    private final AtomicBoolean due = new AtomicBoolean();

    public Recovery(Clustering clustering, SeedWait seedWait) {
        this.cluster = clustering.cluster();
        this.control = clustering.controlThread();
        this.seedWait = seedWait;
    }

    /** The reason is empty if nothing waits. */
    public JsonObject describe() {
        Outage outage = cluster.outage();
        String reason = outage == null ? seedWait.reason() : outage.describe();
        List<String> missing = outage == null
                ? List.of()
                : outage.missing().stream()
                        .map(member -> new HostPort(member.host(), member.port()).toString())
                        .toList();
        return new JsonObject()
                .with("reason", reason == null ? "" : reason)
                .with("missing", missing)
                .with("partitions", outage == null ? 0 : outage.partitions());
    }

    /** Returns at once. {@link #describe} shows when the wait has ended. */
    public void acceptLoss(Map<String, String> parameters) {
        if (!"true".equals(parameters.get("accept-loss"))) {
            throw new IllegalArgumentException("Going on without the missing members needs accept-loss=true");
        }
        if (!seedWait.foundAnyway() && due.compareAndSet(false, true)) {
            control.execute(() -> {
                due.set(false);
                if (cluster.acceptLoss() != null) {
                    LOG.warn("Going on without the missing members, as an operator has accepted the loss");
                }
            });
        }
    }
}
