package io.filbert.map;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.util.Objects.requireNonNull;

import io.filbert.failure.JavaHeap;
import io.filbert.map.Releases.Release;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.LongSupplier;

/** Appends effects in the {@link EffectFormat} to an array: one for a backup, or a run of them for a copy. */
public class EffectWriter {
    private static final byte[] NO_BYTES = {};
    private static final ByteBuffer NO_VIEW = littleEndian(NO_BYTES);

    /** The effects are its first {@link #length} bytes. */
    public byte[] effects = NO_BYTES;

    public int length;

    private final LongSupplier clock;
    private final int expectedBytes;
    private ByteBuffer view = NO_VIEW;

    /** The array grows quickly up to about {@code expectedBytes}, and beyond that only by what is needed. */
    EffectWriter(LongSupplier clock, int expectedBytes) {
        this.clock = clock;
        this.expectedBytes = expectedBytes;
    }

    /** Adds what a replica has to do to follow a change. */
    final void add(GridMap map, Effect effect) {
        switch (effect.kind) {
            case ADDED, UPDATED, MERGED, RETIMED -> {
                int valueAt = beginKeyed(EffectFormat.PUT, map, effect, effect.value.length());
                effect.value.copyTo(view, valueAt);
            }
            case REMOVED, EVICTED, EXPIRED -> beginKeyed(EffectFormat.REMOVE, map, effect, 0);
            case TOUCHED -> beginKeyed(EffectFormat.TOUCH, map, effect, 0);
            case LOCK_CHANGED -> {
                int valueAt = beginKeyed(EffectFormat.LOCK, map, effect, LockState.BYTES);
                requireNonNull(effect.lock).write(view, valueAt, clock.getAsLong());
            }
            case CLEARED, EVICTED_ALL -> begin(EffectFormat.CLEAR, map.nameBytes, 0, 0);
            case DESTROYED -> begin(EffectFormat.DESTROY, map.nameBytes, 0, 0);
            case INDEXED -> addIndex(map, requireNonNull(effect.index));
        }
    }

    /** Adds the effect that would store this entry. */
    final void addEntry(GridMap map, EntryRecord entry, EntryMeta meta) {
        int keyAt =
                begin(EffectFormat.PUT, map.nameBytes, entry.keyLength(), entry.valueLength(), entry.version(), meta);
        entry.copyKey(view, keyAt);
        entry.copyValue(view, keyAt + entry.keyLength());
    }

    /** Adds the effects that would take those of a map's locks that are held. */
    final void addLocks(GridMap map, Collection<KeyLock> locks) {
        int fixedBytes = EffectFormat.HEADER_BYTES + map.nameBytes.length + LockState.BYTES;
        growTo(length
                + locks.stream().mapToInt(lock -> fixedBytes + lock.key.length).sum());
        for (KeyLock lock : locks) {
            LockState state = lock.state;
            if (state != null) {
                int keyAt = begin(EffectFormat.LOCK, map.nameBytes, lock.key.length, LockState.BYTES);
                view.put(keyAt, lock.key);
                state.write(view, keyAt + lock.key.length, clock.getAsLong());
            }
        }
    }

    final void addIndex(GridMap map, IndexSpec index) {
        byte[] value = index.toBytes();
        int valueAt = begin(EffectFormat.INDEX, map.nameBytes, 0, value.length);
        view.put(valueAt, value);
    }

    final void addRelease(Release release) {
        int valueAt = begin(EffectFormat.RELEASE, NO_BYTES, 0, Release.BYTES);
        release.write(view, valueAt);
    }

    /** Writes all but the value, and returns where that goes. */
    private int beginKeyed(byte kind, GridMap map, Effect effect, int valueBytes) {
        long version = kind == EffectFormat.PUT ? effect.version : 0;
        EntryMeta meta = kind == EffectFormat.PUT || kind == EffectFormat.TOUCH ? effect.meta : EntryMeta.NONE;
        int keyAt = begin(kind, map.nameBytes, effect.key.length(), valueBytes, version, meta);
        effect.key.copyTo(view, keyAt);
        return keyAt + effect.key.length();
    }

    private int begin(byte kind, byte[] name, int keyBytes, int valueBytes) {
        return begin(kind, name, keyBytes, valueBytes, 0, EntryMeta.NONE);
    }

    /** Writes all but key and value, and returns where they go. It may replace {@link #view}. */
    private int begin(byte kind, byte[] name, int keyBytes, int valueBytes, long version, EntryMeta meta) {
        boolean hasMeta = EffectFormat.travels(meta);
        int start = length;
        int nameAt = start + EffectFormat.HEADER_BYTES + (hasMeta ? EffectFormat.META_BYTES : 0);
        length = nameAt + name.length + keyBytes + valueBytes;
        growTo(length);
        view.put(start, (byte) (hasMeta ? kind | EffectFormat.HAS_META : kind));
        view.putShort(start + EffectFormat.NAME_BYTES_OFFSET, (short) name.length);
        view.putInt(start + EffectFormat.KEY_BYTES_OFFSET, keyBytes);
        view.putInt(start + EffectFormat.VALUE_BYTES_OFFSET, valueBytes);
        view.putLong(start + EffectFormat.VERSION_OFFSET, version);
        if (hasMeta) {
            EffectFormat.writeMeta(view, start + EffectFormat.HEADER_BYTES, clock.getAsLong(), meta);
        }
        view.put(nameAt, name);
        return nameAt + name.length;
    }

    private void growTo(int end) {
        if (end > effects.length) {
            long ahead = Math.min(32L * end, expectedBytes + expectedBytes / 16);
            byte[] larger = JavaHeap.allocate((int) Math.max(end, ahead));
            System.arraycopy(effects, 0, larger, 0, effects.length);
            effects = larger;
            view = littleEndian(effects);
        }
    }
}
