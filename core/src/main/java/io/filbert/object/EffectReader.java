package io.filbert.object;

import io.filbert.protocol.Data;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A reusable cursor over a run of effects in the {@link EffectFormat}, read in place. */
public final class EffectReader {
    /** Left over from an earlier effect unless this is a put. */
    public final Value value = new Value();

    public final EntryMeta meta = new EntryMeta();
    public long version;

    private final ObjectStore objects;
    private final NameKey name = new NameKey();
    private final Key key = new Key();
    private ByteBuffer buffer = ByteBuffer.allocateDirect(0);
    private int kind;
    private byte typeCode;
    private boolean hasKey;
    private int valueAt;
    private int next;
    private int end;
    private long ageMillis;

    public EffectReader(ObjectStore objects) {
        this.objects = objects;
    }

    public int kind() {
        return kind;
    }

    /** Throws an exception if the effect has none. */
    public Key key() {
        if (!hasKey) {
            throw new IllegalArgumentException("An effect lacks its key");
        }
        return key;
    }

    /** The bytes of a structure's own effect, little-endian. */
    public ByteBuffer state() {
        return buffer.slice(valueAt, next - valueAt).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The time from which the remaining times in {@link #state} count. */
    public long madeAtMillis() {
        return objects.nowMillis() - ageMillis;
    }

    /**
     * Stands for an effect that was kept in another format, whose value follows its key. The caller sets {@link #meta}
     * and {@link #version}.
     */
    @SuppressWarnings("ReferenceEquality") // As in Value.
    public void show(int newKind, ByteBuffer source, int keyAt, int keyBytes, int valueBytes, long newAgeMillis) {
        if (buffer != source) {
            buffer = source;
        }
        end = source.limit();
        kind = newKind;
        ageMillis = newAgeMillis;
        point(keyAt, keyBytes, valueBytes);
    }

    /** Says how long ago the effects that follow were written. */
    void ageBy(long millis) {
        ageMillis = millis;
    }

    /** Takes the bytes between position and limit, in whatever order the buffer has. */
    public void wrap(ByteBuffer effects) {
        wrap(effects.slice().order(ByteOrder.LITTLE_ENDIAN), 0, effects.remaining());
    }

    /** Takes a range of a little-endian buffer. */
    @SuppressWarnings("ReferenceEquality") // Storing it again would only cost a collector barrier.
    void wrap(ByteBuffer effects, int from, int to) {
        if (buffer != effects) {
            buffer = effects;
        }
        next = from;
        end = to;
    }

    /** Moves to the next effect, or returns false. */
    public boolean next() {
        if (next == end) {
            return false;
        }
        kind = buffer.get(next) & (EffectFormat.HAS_META - 1);
        typeCode = buffer.get(next + EffectFormat.TYPE_OFFSET);
        int nameAt = next + EffectFormat.HEADER_BYTES;
        meta.clear();
        if ((buffer.get(next) & EffectFormat.HAS_META) != 0) {
            EffectFormat.readMeta(buffer, nameAt, objects.nowMillis(), meta);
            nameAt += EffectFormat.META_BYTES;
        }
        version = buffer.getLong(next + EffectFormat.VERSION_OFFSET);
        int nameBytes = buffer.getShort(next + EffectFormat.NAME_BYTES_OFFSET);
        int keyBytes = buffer.getInt(next + EffectFormat.KEY_BYTES_OFFSET);
        int valueBytes = buffer.getInt(next + EffectFormat.VALUE_BYTES_OFFSET);
        if (nameBytes < 0) {
            throw new IllegalArgumentException("An effect has wrong lengths");
        }
        point(nameAt + nameBytes, keyBytes, valueBytes);
        name.set(buffer, nameAt, nameBytes);
        return true;
    }

    boolean isLast() {
        return next == end;
    }

    public boolean hasKey() {
        return hasKey;
    }

    @Nullable
    StoredObject objectIfPresent() {
        return objects.ofType(typeCode).find(name);
    }

    public StoredObject object() {
        return objects.ofType(typeCode).get(name);
    }

    private void point(int keyAt, int keyBytes, int valueBytes) {
        hasKey = keyBytes > 0;
        if ((keyBytes | valueBytes) < 0
                || (long) keyAt + keyBytes + valueBytes > end
                || (hasKey && keyBytes < Data.HEADER_BYTES)
                || (kind == EffectFormat.PUT && valueBytes < Data.HEADER_BYTES)) {
            throw new IllegalArgumentException("An effect has wrong lengths");
        }
        if (hasKey) {
            key.wrap(objects.store(), buffer, keyAt, keyBytes);
        }
        valueAt = keyAt + keyBytes;
        if (kind == EffectFormat.PUT) {
            value.wrap(buffer, valueAt, valueBytes);
        }
        next = valueAt + valueBytes;
    }
}
