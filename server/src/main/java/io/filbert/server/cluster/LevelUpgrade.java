package io.filbert.server.cluster;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Outage;
import io.filbert.protocol.HostPort;
import io.filbert.server.http.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says whether the cluster's wire level can be raised, and takes an operator's request to do so. Thread-safe. */
public final class LevelUpgrade {
    private final Cluster cluster;
    private final Executor control;
    private final AtomicBoolean due = new AtomicBoolean();

    public LevelUpgrade(Clustering clustering) {
        this.cluster = clustering.cluster();
        this.control = clustering.controlThread();
    }

    /** The level in force, the highest that any member speaks, and what is in the way of that, if anything. */
    public JsonObject describe() {
        ClusterView view = cluster.view();
        int highest = membersOf(view)
                .mapToInt(member -> member.release().highestLevel())
                .max()
                .orElse(0);
        return new JsonObject()
                .with("level", view == null ? 0 : view.level())
                .with("highestLevel", highest)
                .with("reason", obstacleTo(highest, view));
    }

    /** Returns at once. {@link #describe} shows when the level is in force. */
    public void raise(Map<String, String> parameters) {
        String text = parameters.getOrDefault("level", "");
        if (!text.matches("\\d{1,9}")) {
            throw new IllegalArgumentException("Give the wire level, as in level=2");
        }
        int level = Integer.parseInt(text);
        String obstacle = obstacleTo(level, cluster.view());
        if (!obstacle.isEmpty()) {
            throw new IllegalStateException(obstacle);
        }
        if (due.compareAndSet(false, true)) {
            control.execute(() -> {
                due.set(false);
                cluster.raiseLevel(level);
            });
        }
    }

    /** Empty if there is none. The coordinator checks again, since a member may join meanwhile. */
    private String obstacleTo(int level, @Nullable ClusterView view) {
        Outage outage = cluster.outage();
        if (outage != null && outage.minority()) {
            return outage.describe();
        }
        if (view == null) {
            return "This member has not joined a cluster yet";
        }
        if (level < view.level()) {
            return "The cluster is at wire level " + view.level() + ", which cannot be lowered";
        }
        List<ClusterMember> unable = membersOf(view)
                .filter(member -> !member.release().speaks(level))
                .toList();
        return unable.isEmpty()
                ? ""
                : unable.stream()
                        .map(member -> new HostPort(member.host(), member.port())
                                + (view.absent().contains(member) ? " is missing and ran " : " runs ")
                                + member.release())
                        .collect(Collectors.joining(
                                "; ",
                                "The cluster stays at wire level " + view.level()
                                        + ", as not all its members speak level " + level + ": ",
                                ""));
    }

    private static Stream<ClusterMember> membersOf(@Nullable ClusterView view) {
        return view == null ? Stream.empty() : Stream.concat(view.members().stream(), view.absent().stream());
    }
}
