package io.filbert.store.record;

import io.filbert.store.alloc.Bytes;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;

/**
 * The stored form of an entry, and a reusable view of one. A view is valid until its shard is next used. {@link
 * RecordWriter} makes records and moves them.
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
    static final int VALUE_CODE_SHIFT = 2;
    private static final int VALUE_CODE_MASK = 7;
    static final int HAS_VERSION = 1 << 5;
    static final int HAS_EXTRAS = 1 << 6;
    static final int CHAINED = 1 << 7;

    static final int PARTITION_HASH = 0;
    static final int TTL = 1;
    static final int MAX_IDLE = 2;
    static final int TTL_DEADLINE = 3;
    static final int CREATED = 4;
    static final int UPDATED = 5;
    static final int EXTRAS = 6;

    static final int CHAIN_PARTITION_OFFSET = Long.BYTES;
    static final int CHAIN_LINK_OFFSET = CHAIN_PARTITION_OFFSET + Integer.BYTES;
    static final int CHAIN_STUB_BYTES = CHAIN_LINK_OFFSET + Chains.LINK_BYTES;

    /** The top bit of the three bytes after the flags: all clear when each varint there is one byte. */
    private static final int LONG_VARINTS = 0x80808000;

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

    /** After a header is read: the position of what follows it. */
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

    /** The size of the loaded record without a chain, as it is on disk. */
    public int flatBytes() {
        return headerBytes() + bodyBytes();
    }

    int headerBytes() {
        return at - space.offset(address);
    }

    /** Of the key and the value together. */
    int bodyBytes() {
        return keyBytes + valueBytes;
    }

    public void copyFlat(ByteBuffer target, int offset) {
        int headerBytes = headerBytes();
        target.put(offset, space.buffer(address), space.offset(address), headerBytes)
                .put(offset, (byte) (flags & ~CHAINED));
        copyBody(0, bodyBytes(), target, offset + headerBytes);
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
}
