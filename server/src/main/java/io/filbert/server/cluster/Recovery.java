package io.filbert.server.cluster;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.table.Fork;
import io.filbert.cluster.table.Outage;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.http.JsonObject;
import io.filbert.server.peer.SeedWait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says what waits for missing members, and takes the word of an operator or a recovery policy that they are gone. Thread-safe. */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private static final long WATCH_MILLIS = 250;

    private final Cluster cluster;
    private final Executor control;
    private final SeedWait seedWait;
    private final AtomicBoolean due = new AtomicBoolean();

    public Recovery(Clustering clustering, SeedWait seedWait, @Nullable PersistenceConfig persistence) {
        this.cluster = clustering.cluster();
        this.control = clustering.controlThread();
        this.seedWait = seedWait;
        if (persistence != null && persistence.acceptsPartialRecovery()) {
            watchRestart(persistence, System.nanoTime());
        }
    }

    /** The reason is empty if nothing waits. */
    public JsonObject describe() {
        Outage outage = cluster.outage();
        Fork fork = cluster.standing().fork();
        String reason = outage == null ? seedWait.reason() : outage.describe();
        if (outage == null && fork != null) {
            outage = new Outage(true, 0, fork.rivals(), false);
            reason = "Only the CP structures wait. " + outage.describe();
        }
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
                if (cluster.acceptLoss() != null || !cluster.standing().hasMajority()) {
                    LOG.warn("Going on without the missing members, as an operator has accepted the loss");
                }
            });
        }
    }

    /** Goes on until the control thread ends. {@code calmNanos} is when no restart was last seen waiting. */
    private void watchRestart(PersistenceConfig policy, long calmNanos) {
        CompletableFuture.delayedExecutor(WATCH_MILLIS, TimeUnit.MILLISECONDS, control)
                .execute(() -> {
                    long nowNanos = System.nanoTime();
                    Outage outage = cluster.outage();
                    boolean waits = outage != null && outage.restart();
                    if (waits
                            && nowNanos - calmNanos
                                    >= policy.validationTimeout().toNanos()
                            && cluster.acceptLoss() != null) {
                        LOG.warn(
                                "Going on without the missing members after {} s, under the policy {}",
                                policy.validationTimeout().toSeconds(),
                                policy.recoveryPolicy());
                        waits = false;
                    }
                    watchRestart(policy, waits ? calmNanos : nowNanos);
                });
    }
}
