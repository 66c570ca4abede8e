package io.filbert.server.backup.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.protocol.Data;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A cursor over records in the {@link RecordLayout}. It throws {@link IllegalArgumentException} at a malformed one. */
public final class RecordInput {
    private static final int MAX_STATE_KIND = Byte.MAX_VALUE;

    private final ByteBuffer buffer;
    private final long shiftMillis;

    private int kind;
    private int keyAt;
    private int keyBytes;
    private int valueBytes;
    private int next;

    /** Takes the bytes between position and limit. Deadlines are read as so much later than they were written. */
    public RecordInput(ByteBuffer records, long shiftMillis) {
        if (shiftMillis < -SlotWords.MAX_TIME || shiftMillis > SlotWords.MAX_TIME) {
            throw new IllegalArgumentException("a time out of range");
        }
        buffer = records.slice().order(ByteOrder.LITTLE_ENDIAN);
        this.shiftMillis = shiftMillis;
    }

    /** Moves to the next record, or returns false. */
    public boolean next() {
        if (next == buffer.limit()) {
            return false;
        }
        require(buffer.limit() - next >= RecordLayout.HEADER_BYTES);
        kind = buffer.get(next);
        keyBytes = buffer.getInt(next + RecordLayout.KEY_BYTES_OFFSET);
        valueBytes = buffer.getInt(next + RecordLayout.VALUE_BYTES_OFFSET);
        keyAt = next + RecordLayout.HEADER_BYTES + RecordLayout.extraBytes(kind);
        require((keyBytes | valueBytes) >= 0 && (long) keyAt + keyBytes + valueBytes <= buffer.limit());
        require(
                switch (kind) {
                    case RecordLayout.PUT, RecordLayout.TIMED_PUT ->
                        Math.min(keyBytes, valueBytes) >= Data.HEADER_BYTES;
                    case RecordLayout.REMOVE -> keyBytes >= Data.HEADER_BYTES;
                    case RecordLayout.STATE -> keyBytes == 0 || keyBytes >= Data.HEADER_BYTES;
                    case RecordLayout.OBJECT -> Math.max(keyBytes, valueBytes) <= NameKey.MAX_BYTES;
                    default -> keyBytes == 0;
                });
        next = keyAt + keyBytes + valueBytes;
        return true;
    }

    /** Where the record after this one begins; {@link #seek} returns there. */
    public int position() {
        return next;
    }

    public void seek(int position) {
        next = position;
    }

    public int kind() {
        return kind;
    }

    /** Whether it is a put, a removal or a change of state. */
    public boolean isChange() {
        return kind >= RecordLayout.PUT && kind <= RecordLayout.STATE;
    }

    /** Little-endian. The value follows the key. */
    public ByteBuffer buffer() {
        return buffer;
    }

    public int keyAt() {
        return keyAt;
    }

    public int keyBytes() {
        return keyBytes;
    }

    public int valueBytes() {
        return valueBytes;
    }

    public byte[] copyValue() {
        byte[] value = new byte[valueBytes];
        buffer.get(keyAt + keyBytes, value);
        return value;
    }

    /** It is left empty unless the record is a timed put. */
    public EntryMeta readMeta(EntryMeta meta) {
        meta.clear();
        if (kind == RecordLayout.TIMED_PUT) {
            RecordLayout.readMeta(buffer, keyAt - RecordLayout.extraBytes(kind), shiftMillis, meta);
        }
        return meta;
    }

    /** Of a restart or an object. */
    public int partition() {
        return buffer.getInt(keyAt - Integer.BYTES);
    }

    public ObjectName object() {
        return new ObjectType(text(keyAt, keyBytes)).named(text(keyAt + keyBytes, valueBytes));
    }

    public int stateKind() {
        int stateKind = buffer.getInt(keyAt - Integer.BYTES);
        if (stateKind < EffectFormat.FIRST_STATE_KIND || stateKind > MAX_STATE_KIND) {
            throw new IllegalArgumentException("state of the unknown kind " + stateKind);
        }
        return stateKind;
    }

    /** The time from which the remaining times in a state count. */
    public long madeAtMillis() {
        return RecordLayout.shift(RecordLayout.time(buffer, keyAt - Integer.BYTES - Long.BYTES), shiftMillis);
    }

    private String text(int at, int bytes) {
        return UTF_8.decode(buffer.slice(at, bytes)).toString();
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("a record with wrong lengths");
        }
    }
}
