package io.filbert.server.backup.format;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.catalog.ObjectName;
import io.filbert.failure.JavaHeap;
import io.filbert.object.EffectFormat;
import io.filbert.object.Lifetimes;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Appends records in the {@link RecordLayout} to an array. Any method may throw {@link NoMemoryException}. */
public final class RecordOutput {
    private static final byte[] NO_BYTES = {};

    /** Beyond this, a record is what makes the array large, and doubling would only waste the heap. */
    private static final int MAX_DOUBLED_BYTES = 1 << 20;

    private byte[] bytes = NO_BYTES;
    private ByteBuffer view = littleEndian(NO_BYTES);
    private int length;

    public int length() {
        return length;
    }

    public int capacity() {
        return bytes.length;
    }

    /** A view of the records so far. */
    public ByteBuffer records() {
        return littleEndian(bytes).limit(length);
    }

    public void rewind(int earlierLength) {
        length = earlierLength;
    }

    public void restart(int partition) {
        int at = begin(RecordLayout.RESTART, 0, 0);
        view.putInt(at - Integer.BYTES, partition);
    }

    public void object(ObjectName object, int partition) {
        byte[] type = object.type().label().getBytes(UTF_8);
        byte[] name = object.name().getBytes(UTF_8);
        int at = begin(RecordLayout.OBJECT, type.length, name.length);
        view.putInt(at - Integer.BYTES, partition).put(at, type).put(at + type.length, name);
    }

    public void put(EntryRecord entry, EntryMeta meta) {
        int at = beginPut(entry.keyLength(), entry.valueLength(), meta);
        entry.copyKey(view, at);
        entry.copyValue(view, at + entry.keyLength());
    }

    public void put(Key key, Value value, EntryMeta meta) {
        int at = beginPut(key.length(), value.length(), meta);
        key.copyTo(view, at);
        value.copyTo(view, at + key.length());
    }

    public void remove(Key key) {
        int at = begin(RecordLayout.REMOVE, key.length(), 0);
        key.copyTo(view, at);
    }

    public void state(int kind, @Nullable Key key, ByteBuffer state, long madeAtMillis) {
        int keyBytes = key == null ? 0 : key.length();
        int at = begin(RecordLayout.STATE, keyBytes, state.remaining());
        view.putLong(at - Integer.BYTES - Long.BYTES, madeAtMillis).putInt(at - Integer.BYTES, kind);
        if (key != null) {
            key.copyTo(view, at);
        }
        view.put(at + keyBytes, state, state.position(), state.remaining());
    }

    /** Adds a record that has nothing but its kind. */
    public void add(int kind) {
        begin(kind, 0, 0);
    }

    /** Adds one that has only a value. */
    public void add(int kind, byte[] value) {
        int at = begin(kind, 0, value.length);
        view.put(at, value);
    }

    /** Adds the record that is being read, with its times as the reader gives them. */
    public void copy(RecordInput in) {
        int at = begin(in.kind(), in.keyBytes(), in.valueBytes());
        int extraBytes = RecordLayout.extraBytes(in.kind());
        view.put(at - extraBytes, in.buffer(), in.keyAt() - extraBytes, extraBytes + in.keyBytes() + in.valueBytes());
        if (in.kind() == RecordLayout.TIMED_PUT) {
            EntryMeta meta = in.readMeta(new EntryMeta());
            RecordLayout.writeMeta(view, at - extraBytes, meta, meta.deadline);
        } else if (in.kind() == RecordLayout.STATE) {
            view.putLong(at - extraBytes, in.madeAtMillis());
        }
    }

    private int beginPut(int keyBytes, int valueBytes, EntryMeta meta) {
        if (!EffectFormat.travels(meta)) {
            return begin(RecordLayout.PUT, keyBytes, valueBytes);
        }
        int at = begin(RecordLayout.TIMED_PUT, keyBytes, valueBytes);
        RecordLayout.writeMeta(
                view, at - RecordLayout.extraBytes(RecordLayout.TIMED_PUT), meta, Lifetimes.deadlineForDisk(meta));
        return at;
    }

    /** Writes the header, and returns where the key goes. It may replace {@link #view}. */
    private int begin(int kind, int keyBytes, int valueBytes) {
        int keyAt = length + RecordLayout.HEADER_BYTES + RecordLayout.extraBytes(kind);
        int end = keyAt + keyBytes + valueBytes;
        if (end > bytes.length) {
            byte[] larger = JavaHeap.allocate(Math.max(end, Math.min(2 * bytes.length, MAX_DOUBLED_BYTES)));
            System.arraycopy(bytes, 0, larger, 0, length);
            bytes = larger;
            view = littleEndian(larger);
        }
        view.put(length, (byte) kind)
                .putInt(length + RecordLayout.KEY_BYTES_OFFSET, keyBytes)
                .putInt(length + RecordLayout.VALUE_BYTES_OFFSET, valueBytes);
        length = end;
        return keyAt;
    }
}
