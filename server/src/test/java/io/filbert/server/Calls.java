package io.filbert.server;

import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.MessageType;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Requests on one map, with keys that name their partition. */
public final class Calls {
    public static final String MAP = "map";
    public static final String MAP_SERVICE = "hz:impl:mapService";

    /** Zeros serve as thread id, time-to-live and max-idle, and what a call does not have is ignored. */
    private static final int FIXED_BYTES = 24;

    private Calls() {}

    public static byte[] key(int partition, long number) {
        byte[] key = Wire.data(number);
        ByteBuffer.wrap(key).putInt(TestMember.PARTITIONS + partition);
        return key;
    }

    /** A byte array that is different for each number. */
    public static byte[] value(int length, int number) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) number);
        ByteBuffer.wrap(bytes).putInt(number);
        return Wire.data(bytes);
    }

    public static List<Frame> onKey(MessageType type, long id, byte[] key, byte[]... values) {
        List<Frame> request = request(type, id, Wire.partitionOf(key), Frame.of(MAP), Frame.of(key));
        Arrays.stream(values).map(Frame::of).forEach(request::add);
        return request;
    }

    public static List<Frame> get(long id, byte[] key) {
        return onKey(MessageType.MAP_GET, id, key);
    }

    public static List<Frame> put(long id, byte[] key, byte[] value) {
        return onKey(MessageType.MAP_PUT, id, key, value);
    }

    public static List<Frame> set(long id, byte[] key, byte[] value) {
        return onKey(MessageType.MAP_SET, id, key, value);
    }

    /** A getAll with keys, or a putAll with keys and values in turn. */
    public static List<Frame> onList(MessageType type, long id, int partition, List<byte[]> items) {
        List<Frame> request = request(type, id, partition, Frame.of(MAP), Frame.marker(Wire.BEGIN_STRUCTURE));
        items.stream().map(Frame::of).forEach(request::add);
        request.add(Frame.marker(Wire.END_STRUCTURE));
        return request;
    }

    public static List<Frame> onMap(MessageType type, long id) {
        return request(type, id, -1, Frame.of(MAP), Frame.of(MAP_SERVICE));
    }

    public static List<Frame> request(MessageType type, long id, int partition, Frame... frames) {
        return new ArrayList<>(Wire.request(type.id(), id, partition, new byte[FIXED_BYTES], frames));
    }

    public static byte[] encode(List<List<Frame>> messages) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        messages.forEach(message -> stream.writeBytes(Wire.encode(message)));
        return stream.toByteArray();
    }
}
