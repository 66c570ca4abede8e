package io.filbert.cluster.port;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The member's data, as the cluster sees it. A method that names a partition is called under that partition's lock.
 *
 * <p>A map's <i>backup total</i> is its synchronous plus asynchronous backup count. Replica {@code i} of a partition (0
 * is the owner) holds the maps whose total is at least {@code i}. A range {@code from, to} selects the maps with {@code
 * from <= total < to}. While a partition migrates to other counts, {@code from} is compared with the new total.
 */
public interface Replicas {
    /** The upper end of a range that leaves no map out. */
    int ALL = Settings.MAX_BACKUPS + 1;

    /** The cursor that follows the last chunk. The first cursor is 0. */
    long END = -1;

    /** From {@link #inspect}: entries are being read. {@code Cluster.onRoom} follows when they have been. */
    long READING = -2;

    /** From {@link #inspect}: an entry is damaged, and neither repaired nor known to be lost. */
    long DAMAGED = -3;

    /** The {@code sideSize} of entries that the receiving cluster has lost or never had. */
    int RESTORE = 0;

    /** How storing some effects ended. They may have been stored in part, and may be offered again. */
    enum Result {
        APPLIED,
        /** Not now. The store makes room and then calls {@code Cluster.onRoom}. */
        SHORT_OF_ROOM,
        FULL
    }

    /** Put effects, back to back in the first {@code length} bytes of an array that the store will not touch again. */
    @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy, and never compared.
    record Chunk(byte[] effects, int length, long nextCursor) {
        /** Stands for one that is still being read from a disk. {@code Cluster.onRoom} follows when it has been. */
        public static final Chunk PENDING = new Chunk(new byte[0], -1, 0);

        public boolean isPending() {
            return length < 0;
        }
    }

    /**
     * One side of making a learner's leftovers equal to the owner's entries. The owner sends each step's note and then its
     * effects in the stream of the copy, and does the next step once those are acknowledged. The learner does a step for
     * each note, sends that step's note back and applies its effects.
     */
    interface Comparison {
        /** {@code heard} is the other side's note, or empty. After a pending step it must be the same again. */
        Step step(ByteBuffer heard);
    }

    /** Either part may be empty. The owner's first step is never pending, and its last has the cursor {@link #END}. */
    @SuppressWarnings("ArrayRecordComponent") // As above.
    record Step(byte[] note, Chunk effects, boolean passedOverDamage) {
        public static final Step PENDING = new Step(new byte[0], Chunk.PENDING, false);
    }

    /** The monitor that guards the partition. Always the same object; called without a lock. */
    Object lock(int partition);

    /** Applies one effect, or a chunk of them, on a replica. The buffer is valid during the call only. */
    Result apply(int partition, ByteBuffer effects);

    /** Likewise for the next effect of a backup, which has had all the earlier ones exactly once. */
    Result applyNext(int partition, ByteBuffer effect);

    /**
     * Reads the entries from a cursor on, stopping once it has about {@code maxBytes}. An entry that is present
     * throughout a walk appears at least once. A chunk may be empty before the end.
     */
    Chunk copy(int partition, long cursor, int from, int to, int maxBytes);

    /** Takes the place of {@link #copy} for a learner with leftovers. A step walks about {@code stepBytes}. */
    Comparison compareAsOwner(int partition, int from, int to, int stepBytes);

    /** In the end the partition has nothing but the owner's range. */
    Comparison compareAsLearner(int partition, int stepBytes);

    /**
     * Reads some entries from a cursor on, only to have those that are damaged given to {@code Cluster.repair}. Returns the
     * next cursor, {@link #READING} or {@link #DAMAGED}. A store that has nothing on a disk is done at once.
     */
    long inspect(int partition, long cursor, int from, int to);

    /**
     * Finds what another replica's {@link DamagedEntry} names. The answer is empty if this member lacks it too. It is given
     * under the partition's lock, now or later, or never if this member cannot tell.
     */
    void lookUp(int partition, byte[] question, Consumer<byte[]> answer);

    /** Discards the partition's entries of the maps whose backup total is below {@code to}. */
    void drop(int partition, int to);

    /** The memory that the partition's entries of a range of maps take. */
    long bytes(int partition, int from, int to);

    /**
     * Writes a chunk from the losing side of a merge on the partition's owner. Each entry is an ordinary write, with
     * {@link Routing#admit} and {@link Routing#append}. If admission says to wait, return {@code SHORT_OF_ROOM}: the
     * chunk is offered again shortly.
     *
     * @param sideSize {@link #RESTORE} to put if absent whatever the map's policy. Otherwise the losing side's member
     *     count: skip maps whose split-brain protection refuses writes at that size, and apply the others' policies
     */
    Result merge(int partition, ByteBuffer effects, int sideSize);

    /** Says which version of the catalog's backup counts the partition follows, and to which it is migrating. */
    void followBackups(int partition, int version, int targetVersion);

    /** Says that this member is now replica {@code index} of the partition: 0 for its owner, -1 for none. */
    void roleChanged(int partition, int index);

    /**
     * The bytes that can still be stored, counting what compaction would free but not a reserve that only {@link
     * #apply} may use. Called often, from any thread, with or without a lock: it must be cheap and take no shard lock.
     */
    long freeBytes();

    /** The size of the largest entry, or 0 if any member could take it. Called like {@link #freeBytes}. */
    long largestEntryBytes();

    /** How much the owners of this member's backups should evict. Called like {@link #freeBytes}. */
    long shortBytes();

    /** The bytes of effects that are sure to find room, even if {@link #freeBytes} falls to 0. Called like that. */
    long allowanceBytes();

    /**
     * Keeps room for a write that is yet to come, and takes it off {@link #freeBytes} until {@link #withdraw}. After
     * {@code SHORT_OF_ROOM} it is worth asking again; no {@code Cluster.onRoom} follows.
     */
    Result promise(int bytes);

    /** Ends a promise, or a part of it. */
    void withdraw(long bytes);

    /** Sets the hash seed. Called on the control thread without a lock, while the store is empty. */
    void adoptHashSeed(long seed);
}
