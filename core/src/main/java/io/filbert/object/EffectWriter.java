package io.filbert.object;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.util.Objects.requireNonNull;

import io.filbert.failure.JavaHeap;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Appends effects in the {@link EffectFormat} to an array: one for a backup, or a run of them for a copy. */
public class EffectWriter {
    private static final byte[] NO_BYTES = {};
    private static final ByteBuffer NO_VIEW = littleEndian(NO_BYTES);

    /** The effects are its first {@link #length} bytes. */
    public byte[] effects = NO_BYTES;

    public int length;

    private final int expectedBytes;
    private ByteBuffer view = NO_VIEW;

    /** The array grows quickly up to about {@code expectedBytes}, and beyond that by a little more than is needed. */
    public EffectWriter(int expectedBytes) {
        this.expectedBytes = expectedBytes;
    }

    /** Adds an effect of a structure's own. The key is in its serialized form, or empty. */
    public final void addState(StoredObject object, int kind, byte[] key, byte[] state) {
        int keyAt = begin(kind, object, key.length, state.length, 0, EntryMeta.NONE);
        view.put(keyAt, key).put(keyAt + key.length, state);
    }

    /** Adds what a replica has to do to follow a change. */
    final void add(StoredObject object, Effect effect) {
        switch (effect.kind) {
            case ADDED, UPDATED, MERGED, LOADED, FETCHED, RETIMED -> {
                int valueAt =
                        begin(EffectFormat.PUT, object, effect.key, effect.value.length(), effect.version, effect.meta);
                effect.value.copyTo(view, valueAt);
            }
            case REMOVED, EVICTED, EXPIRED, DROPPED ->
                begin(EffectFormat.REMOVE, object, effect.key, 0, 0, EntryMeta.NONE);
            case TOUCHED -> begin(EffectFormat.TOUCH, object, effect.key, 0, 0, effect.meta);
            case CLEARED, EVICTED_ALL -> begin(EffectFormat.CLEAR, object, null, 0, 0, EntryMeta.NONE);
            case DESTROYED -> begin(EffectFormat.DESTROY, object, null, 0, 0, EntryMeta.NONE);
            case STATE -> {
                Effect.State state = requireNonNull(effect.state);
                int valueAt = begin(state.kind(), object, state.key(), state.bytes().length, 0, EntryMeta.NONE);
                view.put(valueAt, state.bytes());
            }
        }
    }

    /** Adds the effect that would store this entry. */
    public final void addEntry(StoredObject object, EntryRecord entry, EntryMeta meta) {
        int keyAt = begin(EffectFormat.PUT, object, entry.keyLength(), entry.valueLength(), entry.version(), meta);
        entry.copyKey(view, keyAt);
        entry.copyValue(view, keyAt + entry.keyLength());
    }

    /** Writes all but the value, and returns where that goes. */
    private int begin(int kind, StoredObject object, @Nullable Key key, int valueBytes, long version, EntryMeta meta) {
        int keyBytes = key == null ? 0 : key.length();
        int keyAt = begin(kind, object, keyBytes, valueBytes, version, meta);
        if (key != null) {
            key.copyTo(view, keyAt);
        }
        return keyAt + keyBytes;
    }

    /** Writes all but key and value, and returns where they go. It may replace {@link #view}. */
    private int begin(int kind, StoredObject object, int keyBytes, int valueBytes, long version, EntryMeta meta) {
        boolean hasMeta = EffectFormat.travels(meta);
        byte[] name = object.nameBytes;
        int start = length;
        int nameAt = start + EffectFormat.HEADER_BYTES + (hasMeta ? EffectFormat.META_BYTES : 0);
        length = nameAt + name.length + keyBytes + valueBytes;
        growTo(length, start);
        view.put(start, (byte) (hasMeta ? kind | EffectFormat.HAS_META : kind));
        view.put(start + EffectFormat.TYPE_OFFSET, object.siblings.typeCode);
        view.putShort(start + EffectFormat.NAME_BYTES_OFFSET, (short) name.length);
        view.putInt(start + EffectFormat.KEY_BYTES_OFFSET, keyBytes);
        view.putInt(start + EffectFormat.VALUE_BYTES_OFFSET, valueBytes);
        view.putLong(start + EffectFormat.VERSION_OFFSET, version);
        if (hasMeta) {
            long nowMillis = object.siblings.objects().nowMillis();
            EffectFormat.writeMeta(view, start + EffectFormat.HEADER_BYTES, nowMillis, meta);
        }
        view.put(nameAt, name);
        return nameAt + name.length;
    }

    /** The first effect of an unexpected size gets an array of just that size. */
    private void growTo(int end, int usedBytes) {
        if (end > effects.length) {
            long ahead = Math.min(32L * end, expectedBytes + expectedBytes / 16);
            byte[] larger = JavaHeap.allocate((int) Math.max(end + usedBytes / 8, ahead));
            System.arraycopy(effects, 0, larger, 0, usedBytes);
            effects = larger;
            view = littleEndian(effects);
        }
    }
}
