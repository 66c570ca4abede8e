package io.filbert.map;

import io.filbert.map.Releases.Release;
import io.filbert.protocol.Data;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A reusable cursor over a run of effects in the {@link EffectFormat}, read in place. */
final class EffectReader {
    final Key key = new Key();
    final Value value = new Value();

    final EntryMeta meta = new EntryMeta();

    int kind;
    long version;

    private final Maps maps;
    private final MapName name = new MapName();
    private ByteBuffer buffer = ByteBuffer.allocateDirect(0);
    private int valueAt;
    private int next;

    EffectReader(Maps maps) {
        this.maps = maps;
    }

    /** Takes the bytes between position and limit, in whatever order the buffer has. */
    void wrap(ByteBuffer effects) {
        buffer = effects.slice().order(ByteOrder.LITTLE_ENDIAN);
        next = 0;
    }

    /** Moves to the next effect, or returns false. */
    boolean next() {
        if (next == buffer.limit()) {
            return false;
        }
        kind = buffer.get(next) & (EffectFormat.HAS_META - 1);
        int nameAt = next + EffectFormat.HEADER_BYTES;
        meta.clear();
        if ((buffer.get(next) & EffectFormat.HAS_META) != 0) {
            EffectFormat.readMeta(buffer, nameAt, maps.nowMillis(), meta);
            nameAt += EffectFormat.META_BYTES;
        }
        version = buffer.getLong(next + EffectFormat.VERSION_OFFSET);
        int nameBytes = buffer.getShort(next + EffectFormat.NAME_BYTES_OFFSET);
        int keyBytes = buffer.getInt(next + EffectFormat.KEY_BYTES_OFFSET);
        int valueBytes = buffer.getInt(next + EffectFormat.VALUE_BYTES_OFFSET);
        if ((nameBytes | keyBytes | valueBytes) < 0
                || (long) nameAt + nameBytes + keyBytes + valueBytes > buffer.limit()
                || (hasKey() && keyBytes < Data.HEADER_BYTES)
                || (kind == EffectFormat.PUT && valueBytes < Data.HEADER_BYTES)) {
            throw new IllegalArgumentException("An effect has wrong lengths");
        }
        name.set(buffer, nameAt, nameBytes);
        int keyAt = nameAt + nameBytes;
        if (hasKey()) {
            key.wrap(maps.store(), buffer, keyAt, keyBytes);
        }
        if (kind == EffectFormat.PUT) {
            value.wrap(buffer, keyAt + keyBytes, valueBytes);
        }
        valueAt = keyAt + keyBytes;
        next = valueAt + valueBytes;
        return true;
    }

    boolean hasKey() {
        return kind == EffectFormat.PUT
                || kind == EffectFormat.REMOVE
                || kind == EffectFormat.TOUCH
                || kind == EffectFormat.LOCK;
    }

    /** The state that a lock's effect ends with. */
    LockState lock() {
        return LockState.read(buffer, next - LockState.BYTES, maps.nowMillis());
    }

    IndexSpec index() {
        return IndexSpec.read(buffer.slice(valueAt, next - valueAt).order(ByteOrder.LITTLE_ENDIAN));
    }

    Release release() {
        return Release.read(buffer, next - Release.BYTES);
    }

    @Nullable
    GridMap mapIfPresent() {
        return maps.find(name);
    }

    GridMap map() {
        return maps.get(name);
    }
}
