package io.filbert.store.record;

import static io.filbert.store.record.EntryRecord.CHAINED;
import static io.filbert.store.record.EntryRecord.CHAIN_LINK_OFFSET;
import static io.filbert.store.record.EntryRecord.CHAIN_PARTITION_OFFSET;
import static io.filbert.store.record.EntryRecord.CHAIN_STUB_BYTES;
import static io.filbert.store.record.EntryRecord.CREATED;
import static io.filbert.store.record.EntryRecord.EXTRAS;
import static io.filbert.store.record.EntryRecord.HAS_EXTRAS;
import static io.filbert.store.record.EntryRecord.HAS_VERSION;
import static io.filbert.store.record.EntryRecord.MAX_IDLE;
import static io.filbert.store.record.EntryRecord.PARTITION_HASH;
import static io.filbert.store.record.EntryRecord.TTL;
import static io.filbert.store.record.EntryRecord.TTL_DEADLINE;
import static io.filbert.store.record.EntryRecord.UPDATED;
import static io.filbert.store.record.EntryRecord.VALUE_CODE_SHIFT;

import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;

/** Allocates and fills one shard's {@link EntryRecord records}: for new values, and for entries that change tiers. */
public final class RecordWriter {
    /** Where the key and value that were last stored begin: in the record, or in its first piece. */
    public long storedBody;

    private final Space space;
    private final RecordSlabs slabs;
    private final Chains chains;
    private final EntryRecord loaded;
    private final long[] extras = new long[EXTRAS];

    /** After a header is written: the position of what follows it. */
    private int at;

    /** @param loaded the shard's view, which shows the record to move or replace */
    public RecordWriter(Space space, RecordSlabs slabs, Chains chains, EntryRecord loaded) {
        this.space = space;
        this.slabs = slabs;
        this.chains = chains;
        this.loaded = loaded;
    }

    /** Moves the loaded record to another tier and returns its address, or {@link Space#NULL} with nothing changed. */
    public long moveTo(Slabs tier) {
        long address = loaded.address();
        int headerBytes = loaded.headerBytes();
        long bodyBytes = loaded.bodyBytes();
        int slotBytes = space.pageAt(address).owner.slotBytes;
        long target = tier.allocate(slotBytes);
        if (target == Space.NULL) {
            return Space.NULL;
        }
        space.copy(address, target, slotBytes);
        if (loaded.isChained()) {
            long firstPiece = chainFor(target, bodyBytes);
            if (firstPiece == Space.NULL) {
                return Space.NULL;
            }
            chains.copy(loaded.firstPiece(), firstPiece, bodyBytes);
            Chains.writeLink(space.buffer(target), space.offset(target) + headerBytes + CHAIN_LINK_OFFSET, firstPiece);
        }
        loaded.free();
        return target;
    }

    /** Copies the loaded record, which came from disk, to memory. Returns its address there, or {@link Space#NULL}. */
    public long copyTo(Slabs tier, long keyHash, int partition) {
        long address = loaded.address();
        int headerBytes = loaded.headerBytes();
        boolean chained = loaded.flatBytes() > tier.maxSlotBytes();
        long target = tier.allocate(chained ? headerBytes + CHAIN_STUB_BYTES : loaded.flatBytes());
        if (target == Space.NULL) {
            return Space.NULL;
        }
        space.copy(address, target, chained ? headerBytes : loaded.flatBytes());
        if (chained) {
            long firstPiece = chainFor(target, loaded.bodyBytes());
            if (firstPiece == Space.NULL) {
                return Space.NULL;
            }
            ByteBuffer buffer = space.buffer(target);
            int offset = space.offset(target);
            buffer.put(offset, (byte) (buffer.get(offset) | CHAINED));
            writeStub(buffer, offset + headerBytes, keyHash, partition, firstPiece);
            chains.write(firstPiece, 0, space.buffer(address), space.offset(address) + headerBytes, loaded.bodyBytes());
        }
        return target;
    }

    /**
     * Stores an entry and returns its address, or {@link Space#NULL} with nothing changed. If {@code replacing}, the
     * loaded record is the entry's old copy, which is then either overwritten or freed.
     */
    public long store(
            Slabs tier,
            int keyspace,
            Key key,
            long keyHash,
            Value value,
            long version,
            EntryMeta meta,
            boolean replacing) {
        int extrasBytes = meta == EntryMeta.NONE && key.explicitPartitionHash == 0 ? 0 : prepareExtras(key, meta);
        int headerBytes = headerBytes(keyspace, key, value, version) + extrasBytes;
        long bodyBytes = (long) key.bodyBytes + value.bodyBytes;
        boolean chained = headerBytes + bodyBytes > tier.maxSlotBytes();
        int bytes = headerBytes + (chained ? CHAIN_STUB_BYTES : (int) bodyBytes);

        boolean inPlace = replacing
                && tier.rewritesInPlace()
                && slabs.at(loaded.address()) == tier
                && !chained
                && fillsSlotFor(bytes);
        tier.writtenBytes += inPlace ? bytes : 0;
        long target = inPlace ? loaded.address() : tier.allocate(bytes);
        if (target == Space.NULL) {
            return Space.NULL;
        }
        long firstPiece = chained ? chainFor(target, bodyBytes) : Space.NULL;
        if (chained && firstPiece == Space.NULL) {
            return Space.NULL;
        }
        if (replacing && !inPlace) {
            loaded.free();
        }

        ByteBuffer buffer = space.buffer(target);
        at = space.offset(target);
        writeHeader(
                buffer, keyspace, key, value, version, (chained ? CHAINED : 0) | (extrasBytes == 0 ? 0 : HAS_EXTRAS));
        if (chained) {
            writeStub(buffer, at, keyHash, key.partition, firstPiece);
            chains.write(firstPiece, 0, key.buffer, key.bodyOffset, key.bodyBytes);
            chains.write(firstPiece, key.bodyBytes, value.buffer, value.bodyOffset, value.bodyBytes);
        } else {
            buffer.put(at, key.buffer, key.bodyOffset, key.bodyBytes);
            buffer.put(at + key.bodyBytes, value.buffer, value.bodyOffset, value.bodyBytes);
        }
        storedBody = chained ? firstPiece : target;
        return target;
    }

    /** Makes a record as it would be on disk. */
    public byte[] flatten(int keyspace, Key key, Value value, long version, EntryMeta meta) {
        int extrasBytes = prepareExtras(key, meta);
        ByteBuffer flat = ByteBuffer.allocate(
                headerBytes(keyspace, key, value, version) + extrasBytes + key.bodyBytes + value.bodyBytes);
        at = 0;
        writeHeader(flat, keyspace, key, value, version, extrasBytes == 0 ? 0 : HAS_EXTRAS);
        flat.put(at, key.buffer, key.bodyOffset, key.bodyBytes);
        flat.put(at + key.bodyBytes, value.buffer, value.bodyOffset, value.bodyBytes);
        return flat.array();
    }

    /** Without the extras. */
    private static int headerBytes(int keyspace, Key key, Value value, long version) {
        return 1
                + varintBytes(keyspace)
                + varintBytes(key.bodyBytes)
                + varintBytes(value.bodyBytes)
                + (version == 0 ? 0 : varintBytes(version));
    }

    /** Returns the first piece for a new record. If there is no room, the record is freed too. */
    private long chainFor(long newRecord, long bodyBytes) {
        long firstPiece = chains.allocate(newRecord, bodyBytes);
        if (firstPiece == Space.NULL) {
            slabs.free(newRecord);
        } else {
            slabs.large.count(bodyBytes, 1);
        }
        return firstPiece;
    }

    private static void writeStub(ByteBuffer buffer, int offset, long keyHash, int partition, long firstPiece) {
        buffer.putLong(offset, keyHash).putInt(offset + CHAIN_PARTITION_OFFSET, partition);
        Chains.writeLink(buffer, offset + CHAIN_LINK_OFFSET, firstPiece);
    }

    /** Whether the loaded record stands alone in a slot of the size that the given bytes would get. */
    private boolean fillsSlotFor(int bytes) {
        int ownBytes = loaded.flatBytes();
        return !loaded.isChained()
                && (ownBytes == bytes || slabs.main.slotBytesFor(ownBytes) == slabs.main.slotBytesFor(bytes));
    }

    private void writeHeader(ByteBuffer buffer, int keyspace, Key key, Value value, long version, int moreFlags) {
        int newFlags = key.typeCode | value.typeCode << VALUE_CODE_SHIFT | (version == 0 ? 0 : HAS_VERSION) | moreFlags;
        buffer.put(at++, (byte) newFlags);
        writeVarint(buffer, keyspace);
        writeVarint(buffer, key.bodyBytes);
        writeVarint(buffer, value.bodyBytes);
        if (version != 0) {
            writeVarint(buffer, version);
        }
        if ((moreFlags & HAS_EXTRAS) != 0) {
            int presentAt = at++;
            int present = 0;
            for (int i = 0; i < EXTRAS; i++) {
                if (extras[i] != 0) {
                    present |= 1 << i;
                    writeVarint(buffer, extras[i]);
                }
            }
            buffer.put(presentAt, (byte) present);
        }
    }

    /** Returns the bytes that they take. */
    private int prepareExtras(Key key, EntryMeta meta) {
        extras[PARTITION_HASH] = Integer.toUnsignedLong(key.explicitPartitionHash);
        extras[TTL] = meta.ttlMillis;
        extras[MAX_IDLE] = meta.maxIdleMillis;
        extras[TTL_DEADLINE] = meta.ttlDeadline;
        extras[CREATED] = meta.createdMillis;
        extras[UPDATED] = meta.updatedMillis;
        int bytes = 0;
        for (long extra : extras) {
            bytes += extra == 0 ? 0 : varintBytes(extra);
        }
        return bytes == 0 ? 0 : 1 + bytes;
    }

    private void writeVarint(ByteBuffer buffer, long number) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            buffer.put(at++, (byte) (rest | 0x80));
        }
        buffer.put(at++, (byte) rest);
    }

    private static int varintBytes(long number) {
        return number >>> 7 == 0 ? 1 : (Long.SIZE + 6 - Long.numberOfLeadingZeros(number)) / 7;
    }
}
