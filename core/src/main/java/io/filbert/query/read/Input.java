package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.Errors;
import io.filbert.query.value.JsonText;
import io.filbert.query.value.Serialized;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a serialized predicate, aggregator or projection, or a partial result, from front to back. */
public final class Input {
    public static final int NOT_BUILT_IN = -1;

    private static final int MAX_REQUEST_BYTES = 4 << 20;
    private static final int BUILT_IN_HEADER_BYTES = 1 + 3 * Integer.BYTES;

    private final ByteBuffer in;
    private final EntryReader reader;

    private Input(ByteBuffer in, EntryReader reader) {
        this.in = in;
        this.reader = reader;
    }

    /** Reads a whole serialized object, from its type id on. */
    public static <T> T parse(byte[] data, String what, EntryReader reader, Function<Input, T> parser) {
        if (data.length > MAX_REQUEST_BYTES) {
            throw Errors.invalid("A serialized " + what + " may have " + (MAX_REQUEST_BYTES >> 20) + " MiB");
        }
        ByteOrders.check(ByteBuffer.wrap(data), "this client's");
        return parse(data, Data.TYPE_OFFSET, what, reader, parser);
    }

    public static <T> T parse(byte[] bytes, int from, String what, EntryReader reader, Function<Input, T> parser) {
        try {
            return parser.apply(new Input(ByteBuffer.wrap(bytes, from, bytes.length - from), reader));
        } catch (IndexOutOfBoundsException | BufferUnderflowException | DateTimeException e) {
            throw new RequestException(ErrorCode.SERIALIZATION, "A serialized " + what + " is malformed");
        }
    }

    /** Enters the next object and returns its class id, if it is one of this factory's. */
    public int builtIn(int factory) {
        int at = in.position();
        if (!isDataSerializable(true) || !hasInt(at + Integer.BYTES + 1, factory)) {
            return NOT_BUILT_IN;
        }
        int classId = in.getInt(at + BUILT_IN_HEADER_BYTES - Integer.BYTES);
        skip(BUILT_IN_HEADER_BYTES);
        return Objects.checkIndex(classId, Integer.MAX_VALUE);
    }

    /** Enters the next object if it is a {@code DataSerializable} that gives this class name instead of ids. */
    public boolean named(String className) {
        int at = in.position() + Integer.BYTES + 1;
        byte[] name = className.getBytes(UTF_8);
        int from = at + Integer.BYTES;
        int to = from + name.length;
        boolean found = isDataSerializable(false)
                && to <= in.limit()
                && Arrays.equals(DataBuffer.arrayOf(in), from, to, name, 0, name.length)
                && hasInt(at, name.length);
        if (found) {
            in.position(to);
        }
        return found;
    }

    public boolean flag() {
        return in.get() != 0;
    }

    public long number() {
        return in.getLong();
    }

    public int count() {
        int count = Scalars.count(in, in.position());
        skip(Integer.BYTES);
        return count;
    }

    public byte[] bytes() {
        byte[] bytes = new byte[count()];
        in.get(bytes);
        return bytes;
    }

    public @Nullable String string() {
        return (String) scalar(TypeId.STRING);
    }

    /** A scalar or JSON, or else what the user's classes make of the next object. */
    public @Nullable Object object() {
        int type = in.getInt(in.position());
        if (type == TypeId.JSON) {
            return new JsonText(data());
        }
        return TypeId.isScalar(type) ? scalar(in.getInt()) : reader.userCode().read(in);
    }

    /** An object of a user's class, such as a predicate, or null. */
    public @Nullable Object code(String what) {
        int type = in.getInt(in.position());
        if (type == TypeId.JSON || (type != TypeId.NULL && TypeId.isScalar(type))) {
            throw Errors.invalid("The plain value " + Errors.quote(object()) + " is no " + what);
        }
        return object();
    }

    /** The next object, serialized on its own. */
    public byte[] data() {
        int type = in.getInt(in.position());
        int at = in.position() + Integer.BYTES;
        Serialized whole;
        if (TypeId.isScalar(type) || type == TypeId.JSON) {
            whole = Serialized.cut(in, type, at, Scalars.size(in, type, at));
        } else if (type == TypeId.COMPACT) {
            whole = reader.compact.cut(in, at);
        } else if (type == TypeId.PORTABLE) {
            whole = PortableReader.cut(in, at);
        } else {
            return serialize(object());
        }
        skip(whole.data.length - Data.TYPE_OFFSET);
        boolean isRecord = type == TypeId.COMPACT || type == TypeId.PORTABLE;
        return isRecord ? reader.userCode().withPartitionHash(whole.data) : whole.data;
    }

    /** The members of the next object, which is a collection, each serialized on its own. */
    public List<byte[]> collection() {
        int type = in.getInt(in.position());
        if (TypeId.is(type, List.class) || TypeId.is(type, Set.class)) {
            skip(Integer.BYTES);
            if (TypeId.hasComparator(type)) {
                object();
            }
            return Stream.generate(this::data).limit(count()).toList();
        }
        Object plain = type == TypeId.JAVA_SERIALIZABLE ? JdkValues.read(in, in.position() + Integer.BYTES) : null;
        Object set = plain != null ? plain : object();
        if (!(set instanceof Collection<?> members)) {
            throw Errors.invalid("The keys of a multi-partition predicate are no collection");
        }
        return members.stream().map(this::serialize).toList();
    }

    private boolean isDataSerializable(boolean hasIds) {
        int at = in.position();
        return in.getInt(at) == TypeId.DATA_SERIALIZABLE && in.get(at + Integer.BYTES) == (hasIds ? 1 : 0);
    }

    /** Only an object's header is always big-endian, so the first number behind it shows the client's byte order. */
    private boolean hasInt(int at, int expected) {
        if (in.getInt(at) == Integer.reverseBytes(expected)) {
            throw Errors.littleEndian("this client's");
        }
        return in.getInt(at) == expected;
    }

    private byte[] serialize(@Nullable Object value) {
        // A key's own serialized form can name its partition.
        return Output.isScalar(value)
                ? Output.dataOf(value, reader)
                : reader.userCode().serialize(requireNonNull(value));
    }

    private @Nullable Object scalar(int type) {
        int at = in.position();
        skip(Scalars.size(in, type, at));
        return reader.cell.read(in, type, at).toObject();
    }

    private void skip(int bytes) {
        in.position(Objects.checkIndex(in.position() + bytes, in.limit() + 1));
    }
}
