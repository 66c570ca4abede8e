package io.filbert.e2e.harness;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.internal.util.HashUtil;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Builds client protocol messages, well-formed or not. It shares no code with the member.
 *
 * <p>A message is a list of frames: {@code int32 length, uint16 flags, content}, little-endian. The first frame holds
 * {@code int32 type, int64 correlationId, int32 partitionId} and the fixed-size parameters.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here spans a whole array.
public final class Wire {
    public static final int BEGIN_FRAGMENT = 1 << 15;
    public static final int END_FRAGMENT = 1 << 14;
    public static final int UNFRAGMENTED = BEGIN_FRAGMENT | END_FRAGMENT;
    public static final int FINAL = 1 << 13;
    public static final int BEGIN_STRUCTURE = 1 << 12;
    public static final int END_STRUCTURE = 1 << 11;
    public static final int NULL = 1 << 10;
    public static final int HEADER_BYTES = 6;
    public static final int PARTITIONS = 271;

    public static final int AUTHENTICATION = 0x000100;
    public static final int PING = 0x000b00;
    public static final int MAP_GET = 0x010200;
    public static final int MAP_DELETE = 0x010900;
    public static final int MAP_SET = 0x010f00;
    public static final int MAP_KEY_SET = 0x012200;
    public static final int MAP_SIZE = 0x012a00;
    public static final int MAP_PUT_ALL = 0x012c00;
    public static final int MAP_CLEAR = 0x012d00;

    private static final int BYTE_ARRAY_TYPE = -12;
    private static final int STRING_TYPE = -11;
    private static final int LONG_TYPE = -8;

    /** One frame. Its buffer is never moved or changed. */
    public record Frame(int flags, ByteBuffer content) {
        public static Frame of(int flags, byte[] content) {
            return new Frame(flags, ByteBuffer.wrap(content).order(LITTLE_ENDIAN));
        }

        public static Frame of(byte[] content) {
            return of(0, content);
        }

        public static Frame of(String text) {
            return of(text.getBytes(UTF_8));
        }

        public static Frame marker(int flags) {
            return of(flags, new byte[0]);
        }

        public byte[] bytes() {
            return content.array();
        }
    }

    private Wire() {}

    public static byte[] preamble() {
        return "CP2".getBytes(US_ASCII);
    }

    public static byte[] frameHeader(int length, int flags) {
        return littleEndian(HEADER_BYTES).putInt(length).putShort((short) flags).array();
    }

    /** Returns the bytes of a message, with its last frame marked as final. */
    public static byte[] encode(List<Frame> frames) {
        int size = frames.stream()
                .mapToInt(frame -> HEADER_BYTES + frame.bytes().length)
                .sum();
        ByteBuffer out = littleEndian(size);
        for (int i = 0; i < frames.size(); i++) {
            Frame frame = frames.get(i);
            int flags = frame.flags() | (i == frames.size() - 1 ? FINAL : 0);
            out.putInt(HEADER_BYTES + frame.bytes().length)
                    .putShort((short) flags)
                    .put(frame.bytes());
        }
        return out.array();
    }

    public static List<Frame> request(int type, long correlationId, int partition, byte[] fixed, Frame... variable) {
        ByteBuffer first = littleEndian(16 + fixed.length);
        first.putInt(type).putLong(correlationId).putInt(partition).put(fixed);
        var frames = new ArrayList<Frame>();
        frames.add(Frame.of(UNFRAGMENTED, first.array()));
        frames.addAll(List.of(variable));
        return frames;
    }

    /** Wraps some frames of a message as one fragment; the flags say whether it is the first or the last. */
    public static List<Frame> fragment(long fragmentId, int flags, List<Frame> part) {
        var frames = new ArrayList<Frame>();
        frames.add(Frame.of(flags, littleEndian(8).putLong(fragmentId).array()));
        frames.addAll(part);
        return frames;
    }

    public static List<Frame> authentication(String clusterName, String clientName) {
        UUID client = UUID.randomUUID();
        ByteBuffer fixed = littleEndian(18).put((byte) 0);
        fixed.putLong(client.getMostSignificantBits()).putLong(client.getLeastSignificantBits());
        fixed.put((byte) 1); // the serialization version
        return request(
                AUTHENTICATION,
                0,
                -1,
                fixed.array(),
                Frame.of(clusterName),
                Frame.marker(NULL), // user name
                Frame.marker(NULL), // password
                Frame.of("PYH"),
                Frame.of("5.7.0"),
                Frame.of(clientName),
                Frame.marker(BEGIN_STRUCTURE), // labels
                Frame.marker(END_STRUCTURE));
    }

    public static List<Frame> ping(long correlationId) {
        return request(PING, correlationId, -1, new byte[0]);
    }

    /** A request whose only parameter is the map's name. */
    public static List<Frame> wholeMap(int type, long correlationId, String map) {
        return request(type, correlationId, -1, new byte[0], Frame.of(map));
    }

    public static List<Frame> get(long correlationId, String map, byte[] key) {
        return request(MAP_GET, correlationId, partitionOf(key), threadId(), Frame.of(map), Frame.of(key));
    }

    public static List<Frame> delete(long correlationId, String map, byte[] key) {
        return request(MAP_DELETE, correlationId, partitionOf(key), threadId(), Frame.of(map), Frame.of(key));
    }

    public static List<Frame> set(long correlationId, String map, byte[] key, byte[] value) {
        return set(correlationId, partitionOf(key), map, key, value);
    }

    public static List<Frame> set(long correlationId, int partition, String map, byte[] key, byte[] value) {
        byte[] threadIdAndTtl = littleEndian(16).putLong(1).putLong(-1).array();
        return request(
                MAP_SET, correlationId, partition, threadIdAndTtl, Frame.of(map), Frame.of(key), Frame.of(value));
    }

    /** Serializes as a client does: {@code int32 partitionHash, int32 typeId, payload}, big-endian. */
    public static byte[] data(String text) {
        return counted(STRING_TYPE, text.getBytes(UTF_8));
    }

    public static byte[] data(byte[] bytes) {
        return counted(BYTE_ARRAY_TYPE, bytes);
    }

    public static byte[] data(long number) {
        return ByteBuffer.allocate(16)
                .putInt(0)
                .putInt(LONG_TYPE)
                .putLong(number)
                .array();
    }

    public static int partitionOf(byte[] key) {
        return HashUtil.hashToIndex(new HeapData(key).getPartitionHash(), PARTITIONS);
    }

    private static byte[] counted(int typeId, byte[] items) {
        return ByteBuffer.allocate(12 + items.length)
                .putInt(0)
                .putInt(typeId)
                .putInt(items.length)
                .put(items)
                .array();
    }

    private static byte[] threadId() {
        return littleEndian(8).putLong(1).array();
    }

    private static ByteBuffer littleEndian(int size) {
        return ByteBuffer.allocate(size).order(LITTLE_ENDIAN);
    }
}
