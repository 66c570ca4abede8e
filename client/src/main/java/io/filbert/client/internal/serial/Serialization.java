package io.filbert.client.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.client.FilbertException;
import io.filbert.client.serialization.ByteArraySerializer;
import io.filbert.client.serialization.PartitionAware;
import io.filbert.client.serialization.SerializationException;
import io.filbert.client.serialization.Serializer;
import io.filbert.client.serialization.StreamSerializer;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.TypeId;
import java.io.Externalizable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the {@link Codec} of a class or a type id. As in Hazelcast, the order is: a record with a type name of its
 * own, a built-in type, the user's serializer, Java serialization, and then Compact. Thread-safe.
 */
public final class Serialization {

    final ClassLoader classLoader;

    private final SerialSettings settings;
    private final Codec<Object> compact;
    private final JavaSerialization java;
    private final Map<Class<?>, Codec<?>> custom = new LinkedHashMap<>();
    private final Map<Class<?>, Codec<?>> byClass = new ConcurrentHashMap<>(BuiltIns.BY_CLASS);
    private final Map<Integer, Codec<?>> byTypeId = new HashMap<>();

    public Serialization(SerialSettings settings, SchemaStore schemas) {
        this.settings = settings;
        classLoader = settings.classLoader();
        Compact records = new Compact(settings, schemas);
        compact = new Codec<>(TypeId.COMPACT, records::write, in -> records.read(in, null));
        java = new JavaSerialization(settings.allowedClasses());
        byClass.put(Identified.class, Identified.CODEC);
        settings.serializers().forEach((type, serializer) -> custom.put(type, adapt(serializer)));
        Stream.of(
                        BuiltIns.BY_CLASS.values(),
                        custom.values(),
                        List.of(compact, java.serializable, java.externalizable, Identified.CODEC))
                .flatMap(Collection::stream)
                .forEach(codec -> byTypeId.put(codec.typeId(), codec));
    }

    public static boolean isBuiltIn(Class<?> type) {
        return BuiltIns.BY_CLASS.containsKey(type);
    }

    /** Returns the {@link Data} of a key or a value. */
    public byte[] toData(Object object) {
        if (object instanceof String text) {
            return lengthAndBytes(TypeId.STRING, text.getBytes(UTF_8));
        }
        if (object instanceof byte[] bytes) {
            return lengthAndBytes(TypeId.BYTE_ARRAY, bytes);
        }
        Output out = new Output(this);
        out.writeInt(object instanceof PartitionAware<?> aware ? partitionHash(aware) : 0);
        write(out, object);
        return out.toArray();
    }

    public @Nullable Object toObject(byte[] bytes, int offset, int length) {
        return read(new Input(this, bytes, offset + Data.TYPE_OFFSET, length - Data.TYPE_OFFSET));
    }

    void write(Output out, @Nullable Object object) {
        if (object == null) {
            out.writeInt(TypeId.NULL);
            return;
        }
        Codec<?> codec = byClass.get(object.getClass());
        if (codec == null) {
            codec = byClass.computeIfAbsent(object.getClass(), this::choose);
        }
        Object copy = codec.typeId() == TypeId.JAVA_SERIALIZABLE ? java.builtInCopyOf(object) : null;
        if (copy != null) {
            write(out, copy);
            return;
        }
        out.writeInt(codec.typeId());
        try {
            codec.write(out, object);
        } catch (FilbertException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new SerializationException(
                    "Cannot serialize a " + object.getClass().getName() + ": " + e, e);
        }
    }

    @Nullable
    Object read(Input in) {
        int typeId = in.readInt();
        Codec<?> codec = byTypeId.get(typeId);
        if (codec == null) {
            if (typeId == TypeId.NULL) {
                return null;
            }
            throw new SerializationException(whyUnknown(typeId));
        }
        try {
            return codec.reader().read(in);
        } catch (FilbertException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new SerializationException("Cannot read a value with the type id " + typeId + ": " + e, e);
        }
    }

    private Codec<?> choose(Class<?> type) {
        if (settings.compactNames().containsKey(type)) {
            return compact;
        }
        for (Class<?> parent = type; parent != null && parent != Object.class; parent = parent.getSuperclass()) {
            Codec<?> codec =
                    custom.getOrDefault(parent, parent == ByteBuffer.class ? BuiltIns.BY_CLASS.get(parent) : null);
            if (codec != null) {
                return codec;
            }
        }
        for (Map.Entry<Class<?>, Codec<?>> entry : custom.entrySet()) {
            if (entry.getKey().isAssignableFrom(type)) {
                return entry.getValue();
            }
        }
        if (Serializable.class.isAssignableFrom(type)) {
            return Externalizable.class.isAssignableFrom(type) ? java.externalizable : java.serializable;
        }
        if (Compact.isPlain(type)) {
            return compact;
        }
        throw new SerializationException(
                "Cannot serialize a " + type.getName() + ": give the builder a serializer for it");
    }

    private int partitionHash(PartitionAware<?> key) {
        Object partitionKey = key.getPartitionKey();
        if (partitionKey == null || partitionKey == key) {
            return 0;
        }
        Output out = new Output(this);
        out.writeInt(0);
        write(out, partitionKey);
        byte[] data = out.toArray();
        return Data.partitionHash(HeapMessageWriter.littleEndian(data), 0, data.length);
    }

    private static byte[] lengthAndBytes(int typeId, byte[] bytes) {
        byte[] data = new byte[Data.HEADER_BYTES + Integer.BYTES + bytes.length];
        ByteBuffer.wrap(data).putInt(0).putInt(typeId).putInt(bytes.length).put(bytes);
        return data;
    }

    private static <T> Codec<T> adapt(Serializer<T> serializer) {
        if (serializer instanceof StreamSerializer<T> stream) {
            return new Codec<>(stream.getTypeId(), stream::write, stream::read);
        }
        ByteArraySerializer<T> array = (ByteArraySerializer<T>) serializer;
        return new Codec<>(
                array.getTypeId(),
                (out, value) -> out.writeByteArray(array.write(value)),
                in -> array.read(in.byteArray()));
    }

    private static String whyUnknown(int typeId) {
        String format = switch (typeId) {
            case TypeId.PORTABLE -> "Portable";
            case -110 -> ".NET serialization";
            case -120 -> "Python's pickle";
            case -140 -> "Go's gob";
            default -> "the type id " + typeId;
        };
        return typeId > 0
                ? "No serializer has the type id " + typeId + "; give the builder one"
                : "Filbert's client cannot read values that were written with " + format;
    }
}
