package io.filbert.server.structure.map.processor;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.query.read.CanonicalForm;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.usercode.UserErrors;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares stored values with an expected one as objects, as a map with {@code in-memory-format: OBJECT} has to. A member
 * with user code asks the objects themselves, and one without compares their {@link CanonicalForm}s. Confined to one
 * thread for user code.
 */
public final class ObjectEquality implements Predicate<byte[]> {
    private final MapServices services;
    private final String map;
    private final byte[] expected;

    /** Made when the bytes first fail to decide. */
    private @Nullable Object decodedExpected;

    public ObjectEquality(MapServices services, String map, byte[] expected) {
        this.services = services;
        this.map = map;
        this.expected = expected;
    }

    /** Whether a value of this type can be equal to one with other bytes. */
    public static boolean isNeeded(MapServices services, String map, int type) {
        return !CanonicalForm.isPlain(type) && services.hasObjectFormat(map);
    }

    /** Throws a {@link RequestException} if this member cannot tell. */
    @Override
    public boolean test(byte[] stored) {
        if (Arrays.equals(stored, Data.TYPE_OFFSET, stored.length, expected, Data.TYPE_OFFSET, expected.length)) {
            return true;
        }
        if (CanonicalForm.isPlain(ByteBuffer.wrap(stored).getInt(Data.TYPE_OFFSET))) {
            return false;
        }
        try {
            if (decodedExpected == null) {
                decodedExpected = decode(expected);
            }
            return Objects.deepEquals(decodedExpected, decode(stored));
        } catch (RuntimeException | LinkageError thrown) {
            throw new RequestException(
                    ErrorCode.SERIALIZATION,
                    "The map " + MapBlocks.quote(map)
                            + " has in-memory-format OBJECT, and cannot compare these values as objects: "
                            + UserErrors.toError(thrown).getMessage());
        }
    }

    private @Nullable Object decode(byte[] value) {
        return services.userClasses().isPresent()
                ? services.userClasses().adapter().read(value)
                : services.queries().canonicalForm(map, value);
    }
}
