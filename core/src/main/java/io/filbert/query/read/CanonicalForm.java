package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import io.filbert.query.value.Types;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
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

    // Hazelcast's type ids. The first of each kind of collection stands for all that can be equal to it.
    private static final int LAST_PRIMITIVE_ARRAY = Types.DOUBLE + Types.TO_ARRAY;
    private static final int STRING_ARRAY = Types.STRING + Types.TO_ARRAY;
    private static final int ENTRY = -22;
    private static final int IMMUTABLE_ENTRY = -23;
    private static final int CLASS = -24;
    private static final int LIST = -29;
    private static final int MAP = -32;
    private static final int SET = -37;
    private static final int OPTIONAL = -50;
    private static final int BYTE_BUFFER = -102;
    private static final Set<Integer> LISTS = Set.of(LIST, -30, -31);
    private static final Set<Integer> MAPS = Set.of(MAP, -33, -34, -35, -36);
    private static final Set<Integer> SETS = Set.of(SET, -38, -39, -40, -41);
    private static final Set<Integer> OTHER_SEQUENCES =
            Set.of(Types.OBJECT_ARRAY, -42, -43, -44, -45, -46, -47, -48, -49);
    private static final Set<Integer> WITH_COMPARATOR = Set.of(-33, -36, -38, -41, -45, -49);

    /** What clients leave to Java serialization, and is safe to read: times, and collections of plain values. */
    private static final ObjectInputFilter JDK_VALUES = ObjectInputFilter.Config.createFilter(
            String.join(
                    ";",
                    "maxdepth=5;maxarray=65536;java.time.*;java.sql.Timestamp;java.util.Date;java.util.UUID",
                    "java.lang.Object;java.lang.Enum;java.lang.String;java.lang.Number;java.lang.Long;java.lang.Integer",
                    "java.lang.Short;java.lang.Byte;java.lang.Double;java.lang.Float;java.lang.Character;java.lang.Boolean",
                    "java.util.CollSer;java.util.ImmutableCollections$*;java.util.Arrays$ArrayList;java.util.Map$Entry",
                    "java.util.Collections$Empty*;java.util.Collections$Unmodifiable*",
                    "java.util.Collections$SingletonList;java.util.Collections$SingletonSet",
                    "java.util.ArrayList;java.util.HashMap;java.util.HashSet;java.util.LinkedHashMap;java.util.LinkedHashSet;!*"));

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
        return Types.isScalar(type) || type == Types.JSON || (type < Types.STRING && type >= STRING_ARRAY);
    }

    /** Throws what {@link UserCode#read} does without classes, at the first object that needs one. */
    public static byte[] of(byte[] data, EntryReader reader) {
        try {
            return new CanonicalForm(ByteBuffer.wrap(data).position(Data.TYPE_OFFSET), reader).next(0);
        } catch (IndexOutOfBoundsException | BufferUnderflowException | ArithmeticException e) {
            throw new RequestException(ErrorCode.SERIALIZATION, "A value that has to be compared is malformed");
        }
    }

    private byte[] next(int depth) {
        checkDepth(depth);
        int type = in.getInt();
        if (WITH_COMPARATOR.contains(type)) {
            next(depth + 1);
        }
        if (LISTS.contains(type) || OTHER_SEQUENCES.contains(type)) {
            return digest(LISTS.contains(type) ? LIST : type, members(count(), depth));
        } else if (SETS.contains(type)) {
            return digest(SET, members(count(), depth));
        } else if (MAPS.contains(type)) {
            return digest(
                    MAP, Stream.generate(() -> digest(ENTRY, members(2, depth))).limit(count()));
        }
        return switch (type) {
            case ENTRY, IMMUTABLE_ENTRY -> digest(ENTRY, members(2, depth));
            case OPTIONAL -> digest(OPTIONAL, members(in.get() == 0 ? 0 : 1, depth));
            case STRING_ARRAY ->
                digest(type, Stream.generate(() -> plain(Types.STRING)).limit(count()));
            case Types.COMPACT -> {
                int record = in.position();
                take(reader.compact.cut(in, record));
                yield ofCompact(RecordReader.field(0, type, record), depth);
            }
            case Types.PORTABLE -> take(PortableReader.cut(in, in.position()));
            case Data.TYPE_JAVA_SERIALIZABLE -> nextOfJava(depth);
            default -> isPlain(type) || type == CLASS || type == BYTE_BUFFER ? plain(type) : failAt(in.position());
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
        } else if (type == Types.COMPACT) {
            byte[] schemaId = Serialized.cut(in, Types.LONG, at, Long.BYTES).data;
            return digest(
                    type,
                    Stream.concat(
                            Stream.of(schemaId),
                            LongStream.of(compact.fields(in, at)).mapToObj(inner -> ofCompact(inner, depth + 1))));
        }
        return type == CompactReader.BIT
                ? new byte[] {(byte) at}
                : Serialized.cut(in, type, at, Types.size(in, type, at)).data;
    }

    private Stream<byte[]> members(int count, int depth) {
        return Stream.generate(() -> next(depth + 1)).limit(count);
    }

    private int count() {
        int count = Types.count(in, in.position());
        in.position(in.position() + Integer.BYTES);
        return count;
    }

    private byte[] plain(int type) {
        int at = in.position();
        int bytes = type < Types.STRING && type >= LAST_PRIMITIVE_ARRAY
                ? Integer.BYTES + Math.multiplyExact(Types.count(in, at), Types.size(in, type - Types.TO_ARRAY, at))
                : Types.size(in, type, at);
        return take(Serialized.cut(in, type, at, bytes));
    }

    private byte[] take(Serialized whole) {
        in.position(in.position() + whole.data.length - Data.HEADER_BYTES);
        return whole.data;
    }

    @SuppressWarnings("BanSerializableRead") // Behind an allow-list.
    private byte[] nextOfJava(int depth) {
        int from = in.position();
        ByteArrayInputStream bytes = new ByteArrayInputStream(DataBuffer.arrayOf(in), from, in.remaining());
        Object value;
        try (ObjectInputStream stream = new ObjectInputStream(bytes)) {
            // Each collection of several members has an array, and one such collection cannot be slow to hash.
            int[] arrays = {0};
            stream.setObjectInputFilter(step -> step.arrayLength() >= 0 && ++arrays[0] > 1
                    ? ObjectInputFilter.Status.REJECTED
                    : JDK_VALUES.checkInput(step));
            value = stream.readObject();
        } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError notOfTheJdk) {
            return failAt(from);
        }
        in.position(in.limit() - bytes.available());
        return ofObject(value, depth);
    }

    private byte[] ofObject(@Nullable Object value, int depth) {
        checkDepth(depth);
        if (value == null || Types.scalarTypeOf(value) != Types.NULL) {
            return Output.dataOf(value, reader);
        } else if (value instanceof Map<?, ?> map) {
            return digest(MAP, map.entrySet().stream().map(entry -> ofObject(entry, depth + 1)));
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return digest(ENTRY, Stream.of(entry.getKey(), entry.getValue()).map(part -> ofObject(part, depth + 1)));
        } else if (value instanceof Collection<?> members) {
            int kind = value instanceof Set ? SET : value instanceof List ? LIST : Data.TYPE_JAVA_SERIALIZABLE;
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
