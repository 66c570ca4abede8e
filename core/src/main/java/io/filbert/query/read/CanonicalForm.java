package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reduces a serialized value to bytes that are the same for values that Java's {@code equals} calls equal, without any
 * class of the user's. A plain value stands for itself, and so do an array, JSON and a Portable record. A
 * collection or Compact record is the SHA-256 of its members' forms, which are sorted if their order means nothing. Real collections are
 * not built, since members can be chosen so that hashing them takes for ever.
 */
public final class CanonicalForm {
    private static final int MAX_DEPTH = 100;

    private static final int LAST_PRIMITIVE_ARRAY = TypeId.DOUBLE + TypeId.TO_ARRAY;
    private static final int STRING_ARRAY = TypeId.STRING + TypeId.TO_ARRAY;

    // One type of each kind stands for all that can be equal to it.
    private static final int ENTRY = TypeId.of(AbstractMap.SimpleEntry.class);
    private static final int LIST = TypeId.of(ArrayList.class);
    private static final int MAP = TypeId.of(HashMap.class);
    private static final int SET = TypeId.of(HashSet.class);

    private final ByteBuffer in;
    private final EntryReader reader;
    private long compactFieldsLeft;

    private CanonicalForm(ByteBuffer in, EntryReader reader) {
        this.in = in;
        this.reader = reader;
        compactFieldsLeft = (long) in.limit() * Byte.SIZE;
    }

    /** Whether a value of this type is equal only to one with the same bytes. */
    public static boolean isPlain(int type) {
        return TypeId.isScalar(type) || type == TypeId.JSON || (type < TypeId.STRING && type >= STRING_ARRAY);
    }

    /** Throws what {@link UserCode#read} does without classes, at the first object that needs one. */
    public static byte[] of(byte[] data, EntryReader reader) {
        ByteOrders.check(ByteBuffer.wrap(data), ByteOrders.ENTRIES);
        try {
            return new CanonicalForm(ByteBuffer.wrap(data).position(Data.TYPE_OFFSET), reader).next(0);
        } catch (IndexOutOfBoundsException | BufferUnderflowException | ArithmeticException e) {
            throw new RequestException(ErrorCode.SERIALIZATION, "A value that has to be compared is malformed");
        }
    }

    private byte[] next(int depth) {
        checkDepth(depth);
        int type = in.getInt();
        if (TypeId.hasComparator(type)) {
            next(depth + 1);
        }
        if (TypeId.is(type, Collection.class) || type == TypeId.OBJECT_ARRAY) {
            int kind = TypeId.is(type, List.class) ? LIST : TypeId.is(type, Set.class) ? SET : type;
            return digest(kind, members(count(), depth));
        } else if (TypeId.is(type, Map.class)) {
            return digest(
                    MAP, Stream.generate(() -> digest(ENTRY, members(2, depth))).limit(count()));
        } else if (TypeId.is(type, Map.Entry.class)) {
            return digest(ENTRY, members(2, depth));
        } else if (TypeId.is(type, Optional.class)) {
            return digest(type, members(in.get() == 0 ? 0 : 1, depth));
        }
        return switch (type) {
            case STRING_ARRAY ->
                digest(type, Stream.generate(() -> plain(TypeId.STRING)).limit(count()));
            case TypeId.COMPACT -> {
                int record = in.position();
                take(reader.compact.cut(in, record));
                yield ofCompact(RecordReader.field(0, type, record), depth);
            }
            case TypeId.PORTABLE -> take(PortableReader.cut(in, in.position()));
            case TypeId.JAVA_SERIALIZABLE -> {
                Object value = JdkValues.read(in, in.position());
                yield value == null ? failAt(in.position()) : ofObject(value, depth);
            }
            default -> isPlain(type) || TypeId.CLASSES.containsKey(type) ? plain(type) : failAt(in.position());
        };
    }

    /** Serializers can write the same fields in any order. */
    private byte[] ofCompact(long field, int depth) {
        checkDepth(depth);
        // Fields that share their bytes could make a small record take for ever.
        if (--compactFieldsLeft < 0) {
            throw new IndexOutOfBoundsException();
        }
        CompactReader compact = reader.compact;
        int type = RecordReader.type(field);
        int at = RecordReader.position(field);
        if (RecordReader.layout(field) != 0) {
            return digest(
                    LIST,
                    IntStream.range(0, compact.count(in, field))
                            .mapToObj(index ->
                                    ofCompact(compact.item(in, field, index, RecordReader.MISSING), depth + 1)));
        } else if (type == TypeId.COMPACT) {
            byte[] schemaId = Serialized.cut(in, TypeId.LONG, at, Long.BYTES).data;
            return digest(
                    type,
                    Stream.concat(
                            Stream.of(schemaId),
                            LongStream.of(compact.fields(in, at)).mapToObj(inner -> ofCompact(inner, depth + 1))));
        }
        return type == CompactReader.BIT
                ? new byte[] {(byte) at}
                : Serialized.cut(in, type, at, Scalars.size(in, type, at)).data;
    }

    private Stream<byte[]> members(int count, int depth) {
        return Stream.generate(() -> next(depth + 1)).limit(count);
    }

    private int count() {
        int count = Scalars.count(in, in.position());
        in.position(in.position() + Integer.BYTES);
        return count;
    }

    /** A class and a buffer are laid out like a string. */
    private byte[] plain(int type) {
        int at = in.position();
        int bytes = type < TypeId.STRING && type >= LAST_PRIMITIVE_ARRAY
                ? Integer.BYTES + Math.multiplyExact(Scalars.count(in, at), Scalars.fixedSize(type - TypeId.TO_ARRAY))
                : Scalars.size(in, isPlain(type) ? type : TypeId.STRING, at);
        return take(Serialized.cut(in, type, at, bytes));
    }

    private byte[] take(Serialized whole) {
        in.position(in.position() + whole.data.length - Data.HEADER_BYTES);
        return whole.data;
    }

    private byte[] ofObject(@Nullable Object value, int depth) {
        checkDepth(depth);
        if (value == null || Output.isScalar(value)) {
            return Output.dataOf(value, reader);
        } else if (value instanceof Map<?, ?> map) {
            return digest(MAP, map.entrySet().stream().map(entry -> ofObject(entry, depth + 1)));
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return digest(ENTRY, Stream.of(entry.getKey(), entry.getValue()).map(part -> ofObject(part, depth + 1)));
        } else if (value instanceof Collection<?> members) {
            int kind = value instanceof Set ? SET : value instanceof List ? LIST : TypeId.JAVA_SERIALIZABLE;
            return digest(kind, members.stream().map(member -> ofObject(member, depth + 1)));
        } else if (value.getClass().isArray()) {
            return failAt(Data.HEADER_BYTES);
        }
        // The text of a time holds all of it.
        Object time = value instanceof Date timestamp ? timestamp.toInstant() : value;
        return (value.getClass().getName() + " " + time).getBytes(UTF_8);
    }

    private byte[] failAt(int payload) {
        reader.userCode().read(in.position(payload - Integer.BYTES));
        throw new IllegalStateException("A member with user code compares the objects themselves");
    }

    private static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw Errors.invalid("Values that are compared as objects may lie " + MAX_DEPTH + " levels deep");
        }
    }

    private static byte[] digest(int kind, Stream<byte[]> members) {
        MessageDigest sha;
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
        (kind == SET || kind == MAP ? members.sorted(Arrays::compare) : members).forEachOrdered(member -> {
            sha.update(length.clear().putInt(0, member.length));
            sha.update(member);
        });
        return ByteBuffer.allocate(Data.HEADER_BYTES + sha.getDigestLength())
                .putInt(0)
                .putInt(kind)
                .put(sha.digest())
                .array();
    }
}
