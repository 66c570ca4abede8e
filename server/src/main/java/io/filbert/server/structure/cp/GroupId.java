package io.filbert.server.structure.cp;

import io.filbert.object.NameKey;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;

/**
 * A CP group, as clients name it in each call.
 *
 * <pre>
 * | begin | seed: 8 | id: 8 | name | end |
 * </pre>
 *
 * @param seed stands for the cluster that the client got it from
 */
record GroupId(String name, long seed) {
    private static final String DEFAULT = "default";

    /** The group in a name that an application has given, which is what follows an {@code @}. */
    static GroupId of(String proxyName, UUID cluster) {
        int at = proxyName.indexOf('@');
        String name = at < 0 ? DEFAULT : checked(proxyName.substring(at + 1).strip());
        if (name.equalsIgnoreCase("metadata")) {
            throw new RequestException(ErrorCode.ILLEGAL_ARGUMENT, "The CP group METADATA cannot hold objects");
        }
        return new GroupId(name.equalsIgnoreCase(DEFAULT) ? DEFAULT : name, seedOf(cluster));
    }

    /** Reads the first parameter of a request, from wherever the reader is. */
    static GroupId first(MessageReader in) {
        in.rewind();
        in.begin();
        ByteBuffer numbers = in.nextSlice().order(ByteOrder.LITTLE_ENDIAN);
        if (numbers.remaining() < Long.BYTES) {
            throw RequestException.malformed("a CP group without a seed");
        }
        String name = checked(in.nextString(NameKey.MAX_BYTES));
        in.skipToEnd();
        return new GroupId(name, numbers.getLong());
    }

    /** The name under which an object of this group is kept. */
    String qualify(String objectName) {
        return checked(objectName) + "@" + name;
    }

    boolean isOf(UUID cluster) {
        return seed == seedOf(cluster);
    }

    void write(MessageWriter out) {
        out.begin().frame().putLong(seed).putLong(0).string(name).end();
    }

    private static long seedOf(UUID cluster) {
        return cluster.getLeastSignificantBits() >>> 1;
    }

    private static String checked(String name) {
        if (name.isEmpty() || name.contains("@")) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "A CP object is called 'name' or 'name@group', and neither may be empty");
        }
        return name;
    }
}
