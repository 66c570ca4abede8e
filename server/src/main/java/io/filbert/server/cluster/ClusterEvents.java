package io.filbert.server.cluster;

import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectName;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.Events;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.map.Maps;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.event.Listener;
import io.filbert.server.structure.cache.CacheStructure;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes what the cluster logic announces on to clients and to the log. Confined to the control thread. */
final class ClusterEvents implements Events {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterEvents.class);

    // The two events of a migration listener, and the types of the first.
    private static final int PROCESS_EVENT = 0;
    private static final int REPLICA_EVENT = 1;
    private static final int PROCESS_STARTED = 0;
    private static final int PROCESS_FINISHED = 1;

    private final Supplier<Engine> engine;
    private final Supplier<Cluster> cluster;
    private final Consumer<List<ClusterMember>> onView;
    private final Consumer<String> onRefused;
    private final PendingSettings pending;
    private final BitSet moving = new BitSet();
    private List<ClusterMember> members = List.of();

    /** The migrations since the cluster was last at rest. */
    private @Nullable Progress progress;

    private record Progress(long startMillis, int planned, int completed, long elapsedMillis) {
        Progress with(int newlyCompleted, int stillToDo) {
            int done = completed + newlyCompleted;
            return new Progress(startMillis, done + stillToDo, done, System.currentTimeMillis() - startMillis);
        }

        void write(MessageWriter out) {
            out.begin().frame().putLong(startMillis).putInt(planned).putInt(completed);
            out.putLong(elapsedMillis).end();
        }
    }

    ClusterEvents(
            Supplier<Engine> engine,
            Supplier<Cluster> cluster,
            PendingSettings pending,
            Consumer<List<ClusterMember>> onView,
            Consumer<String> onRefused) {
        this.onView = onView;
        this.engine = engine;
        this.cluster = cluster;
        this.pending = pending;
        this.onRefused = onRefused;
    }

    @Override
    public void viewChanged(ClusterView view) {
        members = view.members();
        engine.get().viewChanged(cluster.get().self(), view);
        onView.accept(members);
    }

    @Override
    public void partitionLost(int partition, int lostBackupCount) {
        ClusterMember self = cluster.get().self();
        publish(
                MessageType.CLIENT_ADD_PARTITION_LOST_LISTENER,
                listener -> true,
                (listener, out) -> listener.beginEvent(out, 0, partition)
                        .putInt(partition)
                        .putInt(lostBackupCount)
                        .putUuid(self.id()));
        Map.of(
                        MessageType.MAP_ADD_PARTITION_LOST_LISTENER,
                        Maps.TYPE,
                        MessageType.CACHE_ADD_PARTITION_LOST_LISTENER,
                        CacheStructure.TYPE)
                .forEach((message, type) -> publish(
                        message,
                        listener -> backupsOf(type.named(listener.objectName()), partition) <= lostBackupCount,
                        (listener, out) -> listener.beginEvent(out, 0, partition)
                                .putInt(partition)
                                .putUuid(self.id())));
    }

    @Override
    public void migrationStarted(int partition, ClusterMember oldOwner, ClusterMember newOwner) {
        moving.set(partition);
        if (progress == null) {
            progress = new Progress(System.currentTimeMillis(), stillToDo(), 0, 0);
            publishProcess(PROCESS_STARTED, progress);
        }
    }

    @Override
    public void migrationFinished(int partition, ClusterMember oldOwner, ClusterMember newOwner, boolean succeeded) {
        moving.clear(partition);
        if (progress == null) {
            return;
        }
        Progress now = progress.with(1, stillToDo());
        progress = now;
        int replicaIndex = oldOwner.equals(newOwner) ? 1 : 0;
        publish(MessageType.CLIENT_ADD_MIGRATION_LISTENER, listener -> true, (listener, out) -> {
            listener.beginEvent(out, REPLICA_EVENT, Frames.NO_PARTITION);
            out.putInt(partition).putInt(replicaIndex).putUuid(oldOwner.id()).putUuid(newOwner.id());
            now.write(out.putBoolean(succeeded).putLong(now.elapsedMillis));
        });
    }

    /** Called after each tick, to notice that the migrations have ended. */
    void afterTick() {
        if (progress != null && stillToDo() == 0) {
            Progress done = progress.with(0, 0);
            progress = null;
            LOG.info("Moved {} partitions in {} ms", done.completed, done.elapsedMillis);
            publishProcess(PROCESS_FINISHED, done);
        }
    }

    @Override
    public void dropped(ClusterMember self) {
        moving.clear();
        engine.get().dropped();
    }

    @Override
    public void refused(String reason) {
        onRefused.accept(reason);
    }

    @Override
    public void catalogChanged(CatalogChanges changes) {
        engine.get().catalogChanged(changes);
        if (changes.agreement()) {
            pending.update(cluster.get().catalog().agreement(), cluster.get().view() != null);
        }
    }

    private void publishProcess(int type, Progress state) {
        publish(
                MessageType.CLIENT_ADD_MIGRATION_LISTENER,
                listener -> true,
                (listener, out) -> state.write(listener.beginEvent(out, PROCESS_EVENT, Frames.NO_PARTITION)
                        .putInt(type)));
    }

    private int stillToDo() {
        return Math.max(moving.cardinality(), cluster.get().stats().migrationQueueSize());
    }

    /** Needs no lock, since this thread alone changes what a partition follows. */
    private int backupsOf(ObjectName object, int partition) {
        CatalogEntry entry = engine.get().catalog().find(object);
        if (entry == null) {
            return engine.get().catalog().settingsOf(object).totalBackups();
        }
        return engine.get()
                .objects()
                .backupsVersions()
                .replication(entry.backups(), partition)
                .totalBackups();
    }

    /** The oldest member speaks for the cluster. */
    private void publish(MessageType type, Predicate<Listener> matches, BiConsumer<Listener, MessageWriter> writer) {
        boolean isOldest =
                !members.isEmpty() && members.get(0).equals(cluster.get().self());
        engine.get().events().publish(type, isOldest, matches, writer);
    }
}
