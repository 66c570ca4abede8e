package io.filbert.store.record;

import io.filbert.store.alloc.Bytes;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;

/**
 * The stored form of an entry, and a reusable view of one. A view is valid until its shard is next used.
 *
 * <pre>
 * | flags | keyspace id | key bytes | value bytes | [version] | [extras] | key body | value body |
 *     1       varint       varint       varint       varint
 *
 * flags:  bits 0-1 key type code, 2-4 value type code, 5 has a version, 6 has extras, 7 chained
 * extras: a byte with one bit for each that is set, then those as varints: partition hash, time-to-live, max-idle,
 *         end of the time-to-live, creation time, update time
 * </pre>
 *
 * A small entry that was never updated has a header of four bytes. When the whole does not fit the largest slot, both
 * bodies go to a {@link Chains chain}, and in their place stands what the index needs to know without reading it:
 *
 * <pre>
 * | key hash: 8 | partition: 4 | first piece: 5 |
 * </pre>
 */
public final class EntryRecord {
    private static final int VALUE_CODE_SHIFT = 2;
    private static final int VALUE_CODE_MASK = 7;
    private static final int HAS_VERSION = 1 << 5;
    private static final int HAS_EXTRAS = 1 << 6;
    private static final int CHAINED = 1 << 7;

    private static final int PARTITION_HASH = 0;
    private static final int TTL = 1;
    private static final int MAX_IDLE = 2;
    private static final int TTL_DEADLINE = 3;
    private static final int CREATED = 4;
    private static final int UPDATED = 5;
    private static final int EXTRAS = 6;

    private static final int CHAIN_PARTITION_OFFSET = Long.BYTES;
    private static final int CHAIN_LINK_OFFSET = CHAIN_PARTITION_OFFSET + Integer.BYTES;
    private static final int CHAIN_STUB_BYTES = CHAIN_LINK_OFFSET + Chains.LINK_BYTES;

    /** The top bit of the three bytes after the flags: all clear when each varint there is one byte. */
    private static final int LONG_VARINTS = 0x80808000;

    /** Where the key and value that were last stored begin: in the record, or in its first piece. */
    public long storedBody;

    private final Space space;
    private final RecordSlabs slabs;
    private final Chains chains;
    private final SlotWords words;

    // No buffer is kept, since storing a reference would cost a collector barrier on every lookup.
    private long address = Space.NULL;
    private int flags;
    private int keyspaceId;
    private int keyBytes;
    private int valueBytes;
    private long version;

    /** Meaningful only with {@link #HAS_EXTRAS}. */
    private final long[] extras = new long[EXTRAS];

    private final long[] newExtras = new long[EXTRAS];

    /** After a header is read or written: the position of what follows it. */
    private int at;

    public EntryRecord(Space space, RecordSlabs slabs, Chains chains, SlotWords words) {
        this.words = words;
        this.space = space;
        this.slabs = slabs;
        this.chains = chains;
    }

    /** How often the entry was updated. */
    public long version() {
        return version;
    }

    /** What the entry's index slot keeps. */
    public SlotWords words() {
        return words;
    }

    public long maxIdleMillis() {
        return extra(MAX_IDLE);
    }

    /** See {@link EntryMeta#ttlDeadline}. */
    public long ttlDeadline() {
        return extra(TTL_DEADLINE);
    }

    public EntryMeta readMeta(EntryMeta meta) {
        meta.ttlMillis = extra(TTL);
        meta.maxIdleMillis = extra(MAX_IDLE);
        meta.ttlDeadline = extra(TTL_DEADLINE);
        meta.createdMillis = extra(CREATED);
        meta.updatedMillis = extra(UPDATED);
        meta.deadline = words.deadline();
        meta.usage = words.usage();
        meta.lastAccessMillis = words.lastAccessMillis();
        meta.hits = words.hits();
        return meta;
    }

    /** The length of the serialized key. */
    public int keyLength() {
        return TypeCodes.prefixBytes(keyCode()) + keyBytes;
    }

    /** The length of the serialized value. */
    public int valueLength() {
        return TypeCodes.prefixBytes(valueCode()) + valueBytes;
    }

    public void copyKey(ByteBuffer target, int offset) {
        copyBody(
                0,
                keyBytes,
                target,
                TypeCodes.writePrefix(keyCode(), (int) extra(PARTITION_HASH), keyBytes, target, offset));
    }

    /** A value's partition hash means nothing, and comes back as 0. */
    public void copyValue(ByteBuffer target, int offset) {
        copyBody(keyBytes, valueBytes, target, TypeCodes.writePrefix(valueCode(), 0, valueBytes, target, offset));
    }

    public boolean hasValue(Value value) {
        return valueBytes == value.bodyBytes
                && valueCode() == value.typeCode
                && bodyMatches(keyBytes, value.buffer, value.bodyOffset, valueBytes);
    }

    public boolean hasKey(Key key) {
        return keyBytes == key.bodyBytes
                && keyCode() == key.typeCode
                && bodyMatches(0, key.buffer, key.bodyOffset, keyBytes);
    }

    public EntryRecord load(long recordAddress) {
        address = recordAddress;
        ByteBuffer buffer = space.buffer(recordAddress);
        at = space.offset(recordAddress);
        int word = buffer.getInt(at);
        flags = word & 0xff;
        if ((word & LONG_VARINTS) == 0) {
            keyspaceId = (word >>> 8) & 0xff;
            keyBytes = (word >>> 16) & 0xff;
            valueBytes = word >>> 24;
            at += Integer.BYTES;
        } else {
            at++;
            keyspaceId = (int) readVarint(buffer);
            keyBytes = (int) readVarint(buffer);
            valueBytes = (int) readVarint(buffer);
        }
        version = (flags & HAS_VERSION) == 0 ? 0 : readVarint(buffer);
        if ((flags & HAS_EXTRAS) != 0) {
            int present = buffer.get(at++);
            for (int i = 0; i < EXTRAS; i++) {
                extras[i] = (present & (1 << i)) == 0 ? 0 : readVarint(buffer);
            }
        }
        return this;
    }

    /** Whether it is an entry on disk that was not read: see {@link Key#assume}. */
    public boolean isUnknown() {
        return keyspaceId == 0;
    }

    /** Stands for an entry on disk that was not read. */
    public void loadUnknown() {
        keyspaceId = 0;
        flags = 0;
        keyBytes = 0;
        valueBytes = 0;
        version = 0;
    }

    public static int keyspaceIdAt(ByteBuffer buffer, int offset) {
        int low = buffer.get(offset + 1);
        return low >= 0 ? low : (low & 0x7f) | buffer.get(offset + 2) << 7;
    }

    public long address() {
        return address;
    }

    public int keyspaceId() {
        return keyspaceId;
    }

    public boolean isChained() {
        return (flags & CHAINED) != 0;
    }

    public long keyHash(long seed) {
        ByteBuffer buffer = space.buffer(address);
        return isChained() ? buffer.getLong(at) : Bytes.hash(seed, keyCode(), buffer, at, keyBytes);
    }

    /** Only a chained record stores its partition. */
    public int chainedPartition() {
        return space.buffer(address).getInt(at + CHAIN_PARTITION_OFFSET);
    }

    public long firstPiece() {
        return Chains.readLink(space.buffer(address), at + CHAIN_LINK_OFFSET);
    }

    public void setFirstPiece(long piece) {
        Chains.writeLink(space.buffer(address), at + CHAIN_LINK_OFFSET, piece);
    }

    /** Frees the loaded record. */
    public void free() {
        if (isChained()) {
            chains.free(firstPiece());
            slabs.large.count((long) keyBytes + valueBytes, -1);
        }
        slabs.free(address);
    }

    /** Moves the loaded record to another tier and returns its address, or {@link Space#NULL} with nothing changed. */
    public long moveTo(Slabs tier) {
        int headerBytes = at - space.offset(address);
        long bodyBytes = (long) keyBytes + valueBytes;
        int slotBytes = space.pageAt(address).owner.slotBytes;
        long target = tier.allocate(slotBytes);
        if (target == Space.NULL) {
            return Space.NULL;
        }
        space.copy(address, target, slotBytes);
        if (isChained()) {
            long firstPiece = chainFor(target, bodyBytes);
            if (firstPiece == Space.NULL) {
                return Space.NULL;
            }
            chains.copy(firstPiece(), firstPiece, bodyBytes);
            Chains.writeLink(space.buffer(target), space.offset(target) + headerBytes + CHAIN_LINK_OFFSET, firstPiece);
        }
        free();
        return target;
    }

    /** The size of the loaded record without a chain, as it is on disk. */
    public int flatBytes() {
        return at - space.offset(address) + keyBytes + valueBytes;
    }

    public void copyFlat(ByteBuffer target, int offset) {
        int headerBytes = at - space.offset(address);
        target.put(offset, space.buffer(address), space.offset(address), headerBytes)
                .put(offset, (byte) (flags & ~CHAINED));
        copyBody(0, keyBytes + valueBytes, target, offset + headerBytes);
    }

    /** Copies the loaded record, which came from disk, to memory. Returns its address there, or {@link Space#NULL}. */
    public long copyTo(Slabs tier, long keyHash, int partition) {
        int headerBytes = at - space.offset(address);
        boolean chained = flatBytes() > tier.maxSlotBytes();
        long target = tier.allocate(chained ? headerBytes + CHAIN_STUB_BYTES : flatBytes());
        if (target == Space.NULL) {
            return Space.NULL;
        }
        space.copy(address, target, chained ? headerBytes : flatBytes());
        if (chained) {
            long firstPiece = chainFor(target, (long) keyBytes + valueBytes);
            if (firstPiece == Space.NULL) {
                return Space.NULL;
            }
            space.buffer(target).put(space.offset(target), (byte) (flags | CHAINED));
            writeStub(space.buffer(target), space.offset(target) + headerBytes, keyHash, partition, firstPiece);
            chains.write(firstPiece, 0, space.buffer(address), at, keyBytes + valueBytes);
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
            long newVersion,
            EntryMeta meta,
            boolean replacing) {
        int extrasBytes = meta == EntryMeta.NONE && key.explicitPartitionHash == 0 ? 0 : prepareExtras(key, meta);
        int headerBytes = headerBytes(keyspace, key, value, newVersion) + extrasBytes;
        long bodyBytes = (long) key.bodyBytes + value.bodyBytes;
        boolean chained = headerBytes + bodyBytes > tier.maxSlotBytes();
        int bytes = headerBytes + (chained ? CHAIN_STUB_BYTES : (int) bodyBytes);

        boolean inPlace =
                replacing && tier.rewritesInPlace() && slabs.at(address) == tier && !chained && fillsSlotFor(bytes);
        tier.writtenBytes += inPlace ? bytes : 0;
        long target = inPlace ? address : tier.allocate(bytes);
        if (target == Space.NULL) {
            return Space.NULL;
        }
        long firstPiece = chained ? chainFor(target, bodyBytes) : Space.NULL;
        if (chained && firstPiece == Space.NULL) {
            return Space.NULL;
        }
        if (replacing && !inPlace) {
            free();
        }

        ByteBuffer buffer = space.buffer(target);
        at = space.offset(target);
        writeHeader(
                buffer,
                keyspace,
                key,
                value,
                newVersion,
                (chained ? CHAINED : 0) | (extrasBytes == 0 ? 0 : HAS_EXTRAS));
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

    /** Makes a record as it would be on disk. Nothing is loaded afterwards. */
    public byte[] flatten(int keyspace, Key key, Value value, long newVersion, EntryMeta meta) {
        int extrasBytes = prepareExtras(key, meta);
        ByteBuffer flat = ByteBuffer.allocate(
                headerBytes(keyspace, key, value, newVersion) + extrasBytes + key.bodyBytes + value.bodyBytes);
        at = 0;
        writeHeader(flat, keyspace, key, value, newVersion, extrasBytes == 0 ? 0 : HAS_EXTRAS);
        flat.put(at, key.buffer, key.bodyOffset, key.bodyBytes);
        flat.put(at + key.bodyBytes, value.buffer, value.bodyOffset, value.bodyBytes);
        return flat.array();
    }

    /** Without the extras. */
    private static int headerBytes(int keyspace, Key key, Value value, long newVersion) {
        return 1
                + varintBytes(keyspace)
                + varintBytes(key.bodyBytes)
                + varintBytes(value.bodyBytes)
                + (newVersion == 0 ? 0 : varintBytes(newVersion));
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
        int ownBytes = flatBytes();
        return !isChained()
                && (ownBytes == bytes || slabs.main.slotBytesFor(ownBytes) == slabs.main.slotBytesFor(bytes));
    }

    private void writeHeader(ByteBuffer buffer, int keyspace, Key key, Value value, long newVersion, int moreFlags) {
        int newFlags =
                key.typeCode | value.typeCode << VALUE_CODE_SHIFT | (newVersion == 0 ? 0 : HAS_VERSION) | moreFlags;
        buffer.put(at++, (byte) newFlags);
        writeVarint(buffer, keyspace);
        writeVarint(buffer, key.bodyBytes);
        writeVarint(buffer, value.bodyBytes);
        if (newVersion != 0) {
            writeVarint(buffer, newVersion);
        }
        if ((moreFlags & HAS_EXTRAS) != 0) {
            int presentAt = at++;
            int present = 0;
            for (int i = 0; i < EXTRAS; i++) {
                if (newExtras[i] != 0) {
                    present |= 1 << i;
                    writeVarint(buffer, newExtras[i]);
                }
            }
            buffer.put(presentAt, (byte) present);
        }
    }

    /** Returns the bytes that they take. */
    private int prepareExtras(Key key, EntryMeta meta) {
        newExtras[PARTITION_HASH] = Integer.toUnsignedLong(key.explicitPartitionHash);
        newExtras[TTL] = meta.ttlMillis;
        newExtras[MAX_IDLE] = meta.maxIdleMillis;
        newExtras[TTL_DEADLINE] = meta.ttlDeadline;
        newExtras[CREATED] = meta.createdMillis;
        newExtras[UPDATED] = meta.updatedMillis;
        int bytes = 0;
        for (long extra : newExtras) {
            bytes += extra == 0 ? 0 : varintBytes(extra);
        }
        return bytes == 0 ? 0 : 1 + bytes;
    }

    private long extra(int which) {
        return (flags & HAS_EXTRAS) == 0 ? 0 : extras[which];
    }

    private int keyCode() {
        return flags & (TypeCodes.KEY_CODES - 1);
    }

    private int valueCode() {
        return (flags >>> VALUE_CODE_SHIFT) & VALUE_CODE_MASK;
    }

    private void copyBody(int position, int length, ByteBuffer target, int offset) {
        if (isChained()) {
            chains.read(firstPiece(), position, target, offset, length);
        } else {
            target.put(offset, space.buffer(address), at + position, length);
        }
    }

    private boolean bodyMatches(int position, ByteBuffer other, int offset, int length) {
        return isChained()
                ? chains.matches(firstPiece(), position, other, offset, length)
                : Bytes.equal(space.buffer(address), at + position, other, offset, length);
    }

    private long readVarint(ByteBuffer buffer) {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = buffer.get(at++);
            number |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return number;
            }
        }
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
