package io.filbert.server.engine.replica;

import io.filbert.cluster.port.DamagedEntry;
import io.filbert.cluster.port.Replicas;
import io.filbert.object.ObjectStore;
import io.filbert.object.Repairer;
import io.filbert.object.StoredObject;
import io.filbert.server.engine.Worker;
import io.filbert.store.Store;
import io.filbert.store.disk.Damage;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.EntryRepair;
import io.filbert.store.disk.OnDisk;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The entries that a disk tier cannot read, as the cluster logic sees them. Callers hold the partition's lock. */
public final class DiskRepairs {
    private static final Logger LOG = LoggerFactory.getLogger(DiskRepairs.class);
    private static final long LOG_PAUSE_MILLIS = 10_000;

    private final Store store;
    private final Supplier<ObjectStore> objects;
    private final BackupRoom room;
    private final IntFunction<Worker> workerFor;
    private final Fetches fetches;
    private volatile long nextLogMillis;

    DiskRepairs(
            Store store,
            Supplier<ObjectStore> objects,
            BackupRoom room,
            IntFunction<Worker> workerFor,
            Runnable onRead) {
        this.store = store;
        this.objects = objects;
        this.room = room;
        this.workerFor = workerFor;
        fetches = new Fetches(store.partitionCount(), onRead);
    }

    public DamagedEntry entryOf(Damage damage) {
        return new Entry(damage);
    }

    /** See {@link Replicas#lookUp}. */
    void lookUp(int partition, byte[] question, Consumer<byte[]> answer) {
        try {
            answer.accept(repairer().answer(partition, question));
        } catch (OnDisk onDisk) {
            onDisk.fetch(() -> workerFor.apply(partition).afterIo(() -> {
                synchronized (store.shardOf(partition)) {
                    lookUp(partition, question, answer);
                }
                onDisk.release();
            }));
        } catch (DiskFault overloaded) {
            LOG.debug("A replica's question is left for it to repeat: {}", overloaded.getMessage());
        }
    }

    /** See {@link Replicas#inspect}. */
    long inspect(int partition, long cursor, int from, int to) {
        DiskTier disk = store.disk();
        if (disk == null || disk.logStats().entries() == 0) {
            return Replicas.END;
        }
        try {
            long next = repairer()
                    .inspect(
                            partition,
                            cursor,
                            object -> object.replication(partition).isIn(from, to));
            fetches.release(partition);
            return next == EntryRepair.DAMAGED ? Replicas.DAMAGED : next;
        } catch (OnDisk onDisk) {
            fetches.begin(partition, onDisk);
            return Replicas.READING;
        }
    }

    private Repairer repairer() {
        return new Repairer(objects.get());
    }

    /** A repair leaves the reserve alone, since a disk that fails as a whole holds more than memory could. */
    private boolean hasRoom(int bytes) {
        if (room.admits(bytes)) {
            return true;
        }
        store.spillFor(bytes);
        return false;
    }

    private final class Entry implements DamagedEntry {
        private final Damage damage;
        private final Repairer repairer = repairer();
        private final EntryRepair entryRepair;
        private final StoredObject object;
        private final byte[] question;

        Entry(Damage damage) {
            this.damage = damage;
            entryRepair = repairer.repairOf(damage.partition());
            object = repairer.objectOf(damage);
            question = repairer.question(damage);
        }

        @Override
        public byte[] question() {
            return question;
        }

        @Override
        public int expectedBytes() {
            return damage.expectedBytes();
        }

        @Override
        public boolean isHeldBy(int replicaIndex) {
            return replicaIndex <= object.replication(damage.partition()).totalBackups();
        }

        @Override
        public boolean isPresent() {
            return entryRepair.isPresent(damage);
        }

        @Override
        public boolean restore(ByteBuffer answer) {
            return repairer.restore(damage, answer, DiskRepairs.this::hasRoom);
        }

        @Override
        public boolean lose() {
            boolean isNews = entryRepair.lose(damage);
            if (isNews && objects.get().nowMillis() >= nextLogMillis) {
                nextLogMillis = objects.get().nowMillis() + LOG_PAUSE_MILLIS;
                LOG.error(
                        "The disk tier has lost an entry of {} that no backup has."
                                + " The metric filbert_disk_lost_entries_total counts such entries",
                        object.objectName());
            }
            return isNews;
        }

        @Override
        public void discard() {
            repairer.discard(damage);
        }

        @Override
        public void postpone() {
            entryRepair.postpone(damage);
        }

        @Override
        public void passOver() {
            entryRepair.passOver(damage);
        }
    }
}
