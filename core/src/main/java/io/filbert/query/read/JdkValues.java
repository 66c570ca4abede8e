package io.filbert.query.read;

import io.filbert.query.value.DataBuffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads what clients leave to Java serialization and is safe to read: times, and collections of plain values. */
final class JdkValues {
    private static final ObjectInputFilter ALLOWED = ObjectInputFilter.Config.createFilter(
            String.join(
                    ";",
                    "maxdepth=5;maxarray=65536;java.time.*;java.sql.Timestamp;java.util.Date;java.util.UUID",
                    "java.lang.Object;java.lang.Enum;java.lang.String;java.lang.Number;java.lang.Long;java.lang.Integer",
                    "java.lang.Short;java.lang.Byte;java.lang.Double;java.lang.Float;java.lang.Character;java.lang.Boolean",
                    "java.util.CollSer;java.util.ImmutableCollections$*;java.util.Arrays$ArrayList;java.util.Map$Entry",
                    "java.util.Collections$Empty*;java.util.Collections$Unmodifiable*",
                    "java.util.Collections$SingletonList;java.util.Collections$SingletonSet",
                    "java.util.ArrayList;java.util.HashMap;java.util.HashSet;java.util.LinkedHashMap;java.util.LinkedHashSet;!*"));

    private JdkValues() {}

    /** Reads the stream at a position and moves past it. Returns null, and stays, if it holds anything else. */
    @SuppressWarnings("BanSerializableRead") // Behind an allow-list.
    static @Nullable Object read(ByteBuffer in, int from) {
        ByteArrayInputStream bytes = new ByteArrayInputStream(DataBuffer.arrayOf(in), from, in.limit() - from);
        try (ObjectInputStream stream = new ObjectInputStream(bytes)) {
            // Sets that share their members can take for ever to hash, however shallow the stream is.
            // Each has an array, and one alone cannot be slow.
            int[] arrays = {0};
            stream.setObjectInputFilter(step -> step.arrayLength() >= 0 && ++arrays[0] > 1
                    ? ObjectInputFilter.Status.REJECTED
                    : ALLOWED.checkInput(step));
            Object value = stream.readObject();
            in.position(in.limit() - bytes.available());
            return value;
        } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError notOfTheJdk) {
            return null;
        }
    }
}
