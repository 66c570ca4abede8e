package io.filbert.server.net;

import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.onKey;
import static io.filbert.server.Calls.onList;
import static io.filbert.server.Calls.onMap;

import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Random requests, and ways to spoil them. */
final class Traffic {
    private static final int[] EDGES = {-1, 0, 1, 5, 6, 14, 22, 271, 4097, 1 << 27, Integer.MAX_VALUE, Integer.MIN_VALUE
    };
    private static final List<MessageType> ON_KEY = List.of(
            MessageType.MAP_GET,
            MessageType.MAP_PUT,
            MessageType.MAP_SET,
            MessageType.MAP_PUT_IF_ABSENT,
            MessageType.MAP_REPLACE,
            MessageType.MAP_REPLACE_IF_SAME,
            MessageType.MAP_REMOVE,
            MessageType.MAP_GET_ENTRY_VIEW);

    /** A lock or an empty queue or ringbuffer would rightly leave calls without a reply, and refused logins close the connection. */
    private static final List<MessageType> ANSWERED = Arrays.stream(MessageType.values())
            .filter(type -> type != MessageType.QUEUE_TAKE && type != MessageType.QUEUE_POLL)
            .filter(type -> type != MessageType.RINGBUFFER_READ_ONE && type != MessageType.RINGBUFFER_READ_MANY)
            .filter(type -> !type.name().matches(".*_(LOCK|TRY_LOCK|ACQUIRE)|COUNT_DOWN_LATCH_AWAIT"))
            .filter(type ->
                    type != MessageType.CLIENT_AUTHENTICATION && type != MessageType.CLIENT_AUTHENTICATION_CUSTOM)
            .toList();

    private final Random random;
    private final int largeBytes;

    Traffic(Random random, int largeBytes) {
        this.random = random;
        this.largeBytes = largeBytes;
    }

    /** A valid request whose reply depends only on the requests before it, and comes from the worker itself. */
    List<Frame> request(long id) {
        int partition = random.nextInt(3);
        return switch (random.nextInt(20)) {
            case 0 -> Wire.ping(id);
            case 1 -> onMap(random.nextInt(4) == 0 ? MessageType.MAP_SIZE : MessageType.CLIENT_CREATE_PROXY, id);
            case 2 -> onList(MessageType.MAP_GET_ALL, id, partition, List.of(keyIn(partition), keyIn(partition)));
            case 3 -> onList(MessageType.MAP_PUT_ALL, id, partition, entries(partition));
            case 4 -> fetchEntries(id, partition);
            default -> onKey(ON_KEY.get(random.nextInt(ON_KEY.size())), id, keyIn(partition), value(), value());
        };
    }

    /** Cuts a request into fragments. */
    List<List<Frame>> fragments(long id, List<Frame> request) {
        List<List<Frame>> fragments = new ArrayList<>();
        for (int from = 0, to; from < request.size(); from = to) {
            to = Math.min(request.size() - (from == 0 ? 1 : 0), from + 1 + random.nextInt(1 + request.size() / 2));
            int flags = (from == 0 ? Wire.BEGIN_FRAGMENT : 0) | (to == request.size() ? Wire.END_FRAGMENT : 0);
            fragments.add(Wire.fragment(id, flags, request.subList(from, to)));
        }
        return fragments;
    }

    /** Changes a request's type, parameters or frames. It stays one message with its correlation id. */
    List<Frame> mutate(List<Frame> request) {
        List<Frame> frames = new ArrayList<>(request);
        for (int i = random.nextInt(3); i >= 0; i--) {
            ByteBuffer first = littleEndian(frames.get(0).bytes());
            int at = 1 + random.nextInt(frames.size());
            Frame frame = at < frames.size() ? frames.remove(at) : Frame.of(value());
            byte[] bytes = frame.bytes().clone();
            switch (random.nextInt(10)) {
                case 0 -> {}
                case 1 -> frames.addAll(at, List.of(frame, frame));
                case 2 -> frames.add(at, Frame.of(frame.flags() ^ (Wire.NULL << random.nextInt(3)), bytes));
                case 3 -> frames.add(at, Frame.of(frame.flags(), Arrays.copyOf(bytes, random.nextInt(14))));
                case 4 -> frames.add(at, Frame.of(frame.flags(), spoil(bytes, 0)));
                default -> {
                    frames.add(at, frame);
                    frames.set(0, Frame.of(Wire.UNFRAGMENTED, mutateFirstFrame(first)));
                }
            }
        }
        return frames;
    }

    /** Overwrites a byte or an int somewhere after {@code from}. */
    byte[] spoil(byte[] bytes, int from) {
        if (bytes.length - from >= Integer.BYTES && random.nextBoolean()) {
            littleEndian(bytes)
                    .putInt(from + random.nextInt(bytes.length - from - 3), EDGES[random.nextInt(EDGES.length)]);
        } else if (bytes.length > from) {
            bytes[from + random.nextInt(bytes.length - from)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        }
        return bytes;
    }

    private byte[] mutateFirstFrame(ByteBuffer first) {
        byte[] bytes = new byte[random.nextInt(4) == 0 ? 16 + random.nextInt(first.limit() - 15) : first.limit()];
        first.get(0, bytes);
        if (random.nextInt(3) == 0) {
            return spoil(bytes, 12);
        }
        littleEndian(bytes)
                .putInt(0, ANSWERED.get(random.nextInt(ANSWERED.size())).id());
        return bytes;
    }

    private List<byte[]> entries(int partition) {
        int count = random.nextInt(8) == 0 ? largeBytes / 100 : 2;
        return IntStream.range(0, 2 * count)
                .mapToObj(i -> i % 2 == 0 ? keyIn(partition) : Calls.value(4 + random.nextInt(50), i))
                .toList();
    }

    private static List<Frame> fetchEntries(long id, int partition) {
        byte[] batch = new byte[Integer.BYTES];
        byte[] start = new byte[Long.BYTES];
        littleEndian(batch).putInt(100);
        littleEndian(start).putInt(Integer.MAX_VALUE).putInt(-1);
        return Wire.request(
                MessageType.MAP_FETCH_ENTRIES.id(), id, partition, batch, Frame.of(Calls.MAP), Frame.of(start));
    }

    private byte[] keyIn(int partition) {
        return key(partition, random.nextInt(3));
    }

    private byte[] value() {
        return Calls.value(4 + (random.nextInt(20) == 0 ? random.nextInt(largeBytes) : 0), random.nextInt(3));
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
