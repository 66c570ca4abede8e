package io.filbert.persistence;

import io.filbert.catalog.Durability;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.Shard;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One shard's way to the log: a section that takes records, and another that is being written. Guarded by the shard's
 * lock. It is also the reservation of the effect that was added last, which stands unless it is cancelled.
 */
final class Lane implements Reservation {
    final Shard shard;

    /** The writer's alone, from {@link #swap} until it is reset. */
    Section sealed;

    Section open;

    /** Whether the open section has anything for the writer, who reads this without the lock. */
    volatile boolean dirty;

    private final PartitionLog[] partitions;
    private final Runnable wakeWriter;

    // Of the effect that is reserved.
    private int reservedPartition;
    private boolean reservedSynced;
    private @Nullable StoredObject reservedClear;

    Lane(Shard shard, PartitionLog[] partitions, Supplier<Section> sections, Runnable wakeWriter) {
        this.shard = shard;
        this.partitions = partitions;
        this.wakeWriter = wakeWriter;
        open = sections.get();
        sealed = sections.get();
        open.number = 1;
    }

    /** Follows the adding of an effect. */
    Reservation reserved(StoredObject object, int partition, int kind) {
        reservedPartition = partition;
        // A read must not wait for a sync.
        reservedSynced = kind != RecordFormat.TOUCH && object.durability() != Durability.WRITTEN;
        reservedClear = kind == RecordFormat.CLEAR ? object : null;
        return this;
    }

    @Override
    public void publish() {
        if (reservedClear != null && reservedClear.keyspace().size(reservedPartition) == 0) {
            open.noteEmptied();
        }
        PartitionLog partition = partitions[reservedPartition];
        partition.position = partition.nextPosition;
        issueTicket(partition, reservedSynced);
    }

    @Override
    public void cancel() {
        open.cancel();
    }

    /** Makes the partition's ticket stand for the open section. */
    void issueTicket(PartitionLog partition, boolean synced) {
        Section section = open;
        section.needsSync |= synced;
        if (partition.ticket != section.number) {
            partition.ticket = section.number;
            section.partitions[section.partitionCount++] = partition.id;
            markDirty();
        }
    }

    void markDirty() {
        if (!dirty) {
            dirty = true;
            wakeWriter.run();
        }
    }

    /** Ends the open section, and gives it to the writer. */
    void swap() {
        Section ended = open;
        for (int i = 0; i < ended.partitionCount; i++) {
            PartitionLog partition = partitions[ended.partitions[i]];
            if (partition.position != partition.writtenPosition && !partition.isSuspect()) {
                ended.addPosition(partition.id, partition.position);
                partition.writtenPosition = partition.position;
            }
        }
        open = sealed;
        open.number = ended.number + 1;
        sealed = ended;
        dirty = false;
    }
}
