package io.filbert.server.engine.event;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.failure.NoMemoryException;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.BufferBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One event, shared by all its listeners. It does not change once it is handed to them. Key, value and old value lie
 * back to back outside the Java heap, until the last holder releases them. Between members it is, big-endian:
 *
 * <pre>
 * | subject | types: 4 | partition: 4 | member: 16 | source: 16 | partition UUID: 16 | sequence: 8 | number: 8 |
 * | values lost: 1 | key bytes: 4 | value bytes: 4 | old value bytes: 4 | key | value | old value |
 * </pre>
 */
public final class Event {
    /** Charged on top of the data, so that the bound on bytes also bounds the objects on the Java heap. */
    static final int OBJECT_COST_BYTES = 1024;

    private static final int FIXED_HEADER_BYTES = 85;
    private static final UUID NO_UUID = new UUID(0, 0);

    final ObjectName subject;
    final int partition;

    /** The member where it happened. */
    public final UUID member;

    /** The client that caused it, or else the member. */
    public final UUID source;

    /** One type, or an entry's type together with {@link EventTypes#INVALIDATION}. */
    int types;

    /** The number of entries that it affects, or a message's time of publication. */
    public long number = 1;

    public UUID partitionUuid = NO_UUID;
    public long sequence;

    /** Whether it lacks its values for want of room, and not because nobody wanted them. */
    boolean valuesLost;

    // 0 where there is none.
    int keyBytes;
    int valueBytes;
    int oldValueBytes;

    private final AtomicInteger holders = new AtomicInteger(1);
    private final EventMemory memory;
    private @Nullable ByteBuf data;
    private @Nullable ByteBuffer view;

    Event(EventMemory memory, ObjectName subject, int types, int partition, UUID member, @Nullable UUID client) {
        this.memory = memory;
        this.subject = subject;
        this.types = types;
        this.partition = partition;
        this.member = member;
        source = client == null ? member : client;
    }

    /** Reads a header, and leaves the buffer at the key. Nothing is allocated yet. */
    static Event decode(EventMemory memory, ByteBuffer in) {
        Event event = new Event(memory, Subjects.decode(in), in.getInt(), in.getInt(), getUuid(in), getUuid(in));
        event.partitionUuid = getUuid(in);
        event.sequence = in.getLong();
        event.number = in.getLong();
        event.valuesLost = in.get() != 0;
        event.keyBytes = in.getInt();
        event.valueBytes = in.getInt();
        event.oldValueBytes = in.getInt();
        return event;
    }

    /** Returns a header that begins with one byte of the caller's. */
    byte[] encodeHeader(byte tag, boolean withValues) {
        byte[] name = Subjects.encode(subject);
        byte[] header = new byte[1 + name.length + FIXED_HEADER_BYTES];
        ByteBuffer out =
                ByteBuffer.wrap(header).put(tag).put(name).putInt(types).putInt(partition);
        putUuid(out, member);
        putUuid(out, source);
        putUuid(out, partitionUuid);
        out.putLong(sequence).putLong(number).put((byte) (valuesLost ? 1 : 0));
        out.putInt(keyBytes).putInt(withValues ? valueBytes : 0).putInt(withValues ? oldValueBytes : 0);
        return header;
    }

    /**
     * Takes memory for the lengths that have been set, or failing that for the key alone. Returns false if there is
     * none; the event must then be neither used nor released.
     *
     * @throws NoMemoryException if the bound on events allows it but the JVM does not
     */
    boolean allocate(ByteBufAllocator allocator) {
        if (!memory.reserve(cost())) {
            if (!hasValues()) {
                return false;
            }
            loseValues();
            return allocate(allocator);
        }
        int capacity = Math.max(1, bytes(true));
        try {
            data = allocator.directBuffer(capacity, capacity);
        } catch (OutOfMemoryError refused) {
            memory.release(cost());
            throw NoMemoryException.ofBuffer(capacity);
        }
        view = BufferBudget.viewOf(data);
        return true;
    }

    void loseValues() {
        valuesLost = true;
        valueBytes = 0;
        oldValueBytes = 0;
    }

    public boolean hasKey() {
        return keyBytes > 0;
    }

    boolean hasValues() {
        return valueBytes > 0 || oldValueBytes > 0;
    }

    /** Whether it is of a type that has values. */
    boolean needsValues() {
        return keyBytes > 0 || valuesLost;
    }

    int bytes(boolean withValues) {
        return withValues ? keyBytes + valueBytes + oldValueBytes : keyBytes;
    }

    long cost() {
        return (long) OBJECT_COST_BYTES + keyBytes + valueBytes + oldValueBytes;
    }

    /** The data, little-endian. Use absolute positions only. */
    ByteBuffer view() {
        return requireNonNull(view);
    }

    /** Like the next two, it adds a null frame for what the event lacks. */
    public void writeKey(MessageWriter out) {
        write(0, keyBytes, out);
    }

    public void writeValue(MessageWriter out, boolean shown) {
        write(keyBytes, shown ? valueBytes : 0, out);
    }

    public void writeOldValue(MessageWriter out, boolean shown) {
        write(keyBytes + valueBytes, shown ? oldValueBytes : 0, out);
    }

    /** About the length of its message. That of a merge has the value twice. */
    long messageBytes(boolean withValues) {
        return (long) bytes(withValues) + (withValues && (types & EventTypes.MERGED) != 0 ? valueBytes : 0);
    }

    byte[] copyOfKey() {
        return copy(0, keyBytes);
    }

    /** The new value, or the old one of an entry that has gone. */
    byte[] copyOfLastValue() {
        return copy(keyBytes, valueBytes > 0 ? valueBytes : oldValueBytes);
    }

    byte[] copyOfOldValue() {
        return copy(keyBytes + valueBytes, oldValueBytes);
    }

    MemberFeed.Copy copyFor(boolean withValues) {
        return new MemberFeed.Copy(
                entryType(),
                member,
                number,
                keyBytes > 0 ? copyOfKey() : null,
                withValues && valueBytes > 0 ? copyOfLastValue() : null,
                withValues && oldValueBytes > 0 ? copyOfOldValue() : null);
    }

    /** Its type, as an entry listener sees it. */
    int entryType() {
        return types & ~EventTypes.INVALIDATION;
    }

    private void write(int offset, int length, MessageWriter out) {
        if (length == 0) {
            out.nullFrame();
        } else {
            out.bytes(view(), offset, length);
        }
    }

    private byte[] copy(int offset, int length) {
        byte[] bytes = new byte[length];
        view().get(offset, bytes);
        return bytes;
    }

    /** The data for a link, which takes a reference of its own to keep it. */
    ByteBuf slice(boolean withValues) {
        return requireNonNull(data).slice(0, bytes(withValues));
    }

    void retain() {
        holders.incrementAndGet();
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            requireNonNull(data).release();
            memory.release(cost());
        }
    }

    static UUID getUuid(ByteBuffer in) {
        return new UUID(in.getLong(), in.getLong());
    }

    static void putUuid(ByteBuffer out, UUID uuid) {
        out.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
    }
}
