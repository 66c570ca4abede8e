package io.filbert.query.read;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.ArrayValue;
import io.filbert.query.value.Cell;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.Errors;
import io.filbert.query.value.JsonText;
import io.filbert.query.value.Serialized;
import io.filbert.query.value.ValueKind;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import io.filbert.store.term.TermHits;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One thread's means to read the attributes of one entry after another. It counts its work, in units of about a
 * nanosecond, so that steps and single entries are bounded.
 */
public final class EntryReader {
    /** What one entry may cost, whatever the number of conditions and values. */
    private static final long MAX_ENTRY_WORK = 1L << 28;

    /** Buffers that have grown beyond this are not kept. */
    private static final int MAX_KEPT_BYTES = 256 << 10;

    private static final int VALUE_WORK = 16;
    private static final int BYTES_COPIED_PER_WORK = 4;

    public final Cell cell = new Cell();
    public final IndexRow indexRow = new IndexRow();
    final CompactReader compact;

    public long work;

    private final ThreadLocal<EntryReader> home;
    private final UserCode code;
    private final Consumer<String> warnings;
    private final NeedsUserCode needsUserCode = new NeedsUserCode();
    private final PortableReader portable = new PortableReader();
    private final DataBuffer key = new DataBuffer();
    private final DataBuffer value = new DataBuffer();
    private final JsonReader json = new JsonReader();
    private @Nullable TermHits hits;

    private String map = "";
    private @Nullable EntryRecord entry;
    private boolean hasKey;
    private boolean hasValue;
    private boolean mayRunUserCode;
    private long workLimit;

    public EntryReader(
            ThreadLocal<EntryReader> home,
            LongFunction<@Nullable Schema> schemas,
            UserCode code,
            Consumer<String> warnings) {
        this.home = home;
        this.code = code;
        this.warnings = warnings;
        compact = new CompactReader(schemas);
    }

    /** Turns to a stored entry. Its key and value are copied only when they are needed. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector barrier.
    public EntryReader of(String mapName, EntryRecord stored) {
        if (entry != stored) {
            entry = stored;
        }
        return begin(mapName, false, false);
    }

    public EntryReader of(String mapName, Key newKey, Value newValue) {
        newKey.copyTo(prepare(key, newKey.length()), 0);
        newValue.copyTo(prepare(value, newValue.length()), 0);
        return begin(mapName, true, false);
    }

    /** Turns to a copy of an entry, for work outside the shard's lock that may run user code. */
    public EntryReader of(String mapName, byte[] newKey, byte[] newValue) {
        if (Math.min(newKey.length, newValue.length) < Data.HEADER_BYTES) {
            throw RequestException.malformed("a key or value without a header");
        }
        prepare(key, newKey.length).put(0, newKey);
        prepare(value, newValue.length).put(0, newValue);
        return begin(mapName, true, true);
    }

    /** Turns to no entry, for work that may run user code. */
    public EntryReader detached(String mapName) {
        return begin(mapName, true, true);
    }

    /** Gives the sink each value of an attribute, and returns true as soon as the sink does. */
    public boolean read(AttributePath path, ValueSink sink) {
        ByteBuffer in = bytes(path.isOfKey);
        ByteOrders.check(in, ByteOrders.ENTRIES);
        if (path.hasExtractor) {
            return readWithUserCode(path, sink);
        }
        int type = in.getInt(Data.TYPE_OFFSET);
        try {
            if (type == TypeId.JSON) {
                return path.isOpaque
                        ? emit(sink, cell.setObject(new JsonText(copy(path.isOfKey))))
                        : json.read(in, path, sink, this);
            } else if (path.steps.length == 0) {
                return emit(
                        sink,
                        TypeId.isScalar(type)
                                ? cell.read(in, type, Data.HEADER_BYTES)
                                : cell.setObject(new Serialized(copy(path.isOfKey))));
            } else if (type == TypeId.COMPACT) {
                return compact.read(in, path, sink, this);
            } else if (type == TypeId.PORTABLE) {
                return portable.read(in, path, sink, this);
            }
        } catch (IndexOutOfBoundsException | DateTimeException e) {
            throw malformed(path.isOfKey, "its bytes do not fit its type, " + type);
        }
        if (TypeId.isScalar(type)) {
            throw Errors.query("There is no attribute " + Errors.quote(path.text) + " in " + describe(path.isOfKey)
                    + ", which is a plain value");
        }
        return readWithUserCode(path, sink);
    }

    boolean emit(ValueSink sink, Cell filled) {
        spend(VALUE_WORK + (filled.kind == ValueKind.TEXT ? filled.textLength : 0));
        return sink.accept(filled, this);
    }

    /** Makes sure that a cell can be compared, which for an object of a user's class means deserializing it. */
    public Cell comparable(Cell filled, AttributePath path) {
        if (filled.kind != ValueKind.OTHER) {
            return filled;
        }
        if (filled.toObject() instanceof Serialized object && mayBeOfUser(object.type(), path)) {
            filled.setObject(userCode().read(ByteBuffer.wrap(object.data).position(Data.TYPE_OFFSET)));
        }
        Object object = filled.toObject();
        if (object == null || object instanceof Comparable) {
            return filled;
        }
        String problem =
                "The attribute " + Errors.quote(path.text) + " is not comparable: it is " + Errors.quote(object);
        throw object instanceof ArrayValue || object instanceof Collection || path.isOpaque
                ? Errors.invalid(problem)
                : Errors.query(problem);
    }

    /** Throws {@link NeedsUserCode} where that may not run. */
    public UserCode userCode() {
        if (!mayRunUserCode) {
            throw needsUserCode;
        }
        return code;
    }

    public String map() {
        return map;
    }

    public boolean isJson(AttributePath path) {
        return bytes(path.isOfKey).getInt(Data.TYPE_OFFSET) == TypeId.JSON;
    }

    /** The lesser of what key and value suggest; see {@link ByteOrders#hintOf}. */
    public int byteOrderHint() {
        int ofKey = ByteOrders.hintOf(bytes(true));
        return ofKey == ByteOrders.BIG_ENDIAN ? ofKey : Math.min(ofKey, ByteOrders.hintOf(bytes(false)));
    }

    public int valueType() {
        return bytes(false).getInt(Data.TYPE_OFFSET);
    }

    public byte[] copy(boolean ofKey) {
        ByteBuffer in = bytes(ofKey);
        ByteOrders.check(in, ByteOrders.ENTRIES);
        compact.checkByteOrder(in);
        return Arrays.copyOf(DataBuffer.arrayOf(in), in.limit());
    }

    public void spend(long units) {
        work += units;
        if (work > workLimit) {
            throw Errors.query(
                    "The query has too many conditions, or too many values, for the size of " + describe(false));
        }
    }

    /** Room for the results of index searches. */
    public TermHits hits(int capacity) {
        if (hits == null) {
            hits = new TermHits(capacity);
        }
        return hits;
    }

    RequestException malformed(boolean ofKey, String problem) {
        return new RequestException(ErrorCode.SERIALIZATION, "Cannot read " + describe(ofKey) + ": " + problem);
    }

    void warnOfMalformedJson(AttributePath path, String problem) {
        warnings.accept("The attribute " + Errors.quote(path.text) + " of " + describe(path.isOfKey)
                + " reads as null, because its JSON is malformed: " + problem);
    }

    /** A record within another is taken for a generic one, which is never comparable. */
    private static boolean mayBeOfUser(int type, AttributePath path) {
        boolean isRecord = type == TypeId.COMPACT || type == TypeId.PORTABLE;
        return isRecord
                ? path.steps.length == 0
                : type != TypeId.JSON && (!TypeId.CLASSES.containsKey(type) || TypeId.is(type, Comparable.class));
    }

    @SuppressWarnings("ReferenceEquality") // As above.
    private EntryReader begin(String mapName, boolean isLoaded, boolean withUserCode) {
        if (map != mapName) {
            map = mapName;
        }
        hasKey = isLoaded;
        hasValue = isLoaded;
        mayRunUserCode = withUserCode;
        workLimit = work + MAX_ENTRY_WORK;
        return this;
    }

    private ByteBuffer bytes(boolean ofKey) {
        if (ofKey && !hasKey) {
            EntryRecord stored = requireNonNull(entry);
            stored.copyKey(prepare(key, stored.keyLength()), 0);
            hasKey = true;
        } else if (!ofKey && !hasValue) {
            EntryRecord stored = requireNonNull(entry);
            stored.copyValue(prepare(value, stored.valueLength()), 0);
            hasValue = true;
        }
        return ofKey ? key.bytes() : value.bytes();
    }

    private ByteBuffer prepare(DataBuffer buffer, int length) {
        if (length > MAX_KEPT_BYTES) {
            // The thread gets a new instance next time, and this one becomes garbage when its caller is done.
            home.remove();
        }
        work += length / BYTES_COPIED_PER_WORK;
        return buffer.prepare(length);
    }

    private boolean readWithUserCode(AttributePath path, ValueSink sink) {
        Object result = userCode().attribute(map, copy(path.isOfKey), path.inner);
        if (!(result instanceof UserCode.Many many)) {
            return emit(sink, cell.setObject(result));
        }
        boolean placeholderLeft = many.hasEmptyTarget();
        for (Object each : many.values()) {
            if (emit(sink, each == null && placeholderLeft ? cell.setPlaceholder() : cell.setObject(each))) {
                return true;
            }
            placeholderLeft &= each != null;
        }
        return false;
    }

    /** Names the key where it can, so that a bad entry can be found. */
    private String describe(boolean ofKey) {
        String where = " in map " + Errors.quote(map);
        ByteBuffer in = bytes(true);
        int type = in.getInt(Data.TYPE_OFFSET);
        if (ofKey || !TypeId.isScalar(type)) {
            return (ofKey ? "a key" : "a value") + where;
        }
        try {
            return "the value of key "
                    + Errors.quote(new Cell().read(in, type, Data.HEADER_BYTES).toObject()) + where;
        } catch (IndexOutOfBoundsException | DateTimeException e) {
            return "a value" + where;
        }
    }
}
