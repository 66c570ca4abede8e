package io.filbert.simulation;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.Arrays;
import java.util.function.Consumer;

/** A request of the client protocol, but for its correlation id. */
record Call(MessageType type, int partition, Consumer<MessageWriter> body) {
    /** A call on a map's key. {@code fixed} are the first frame's fields. */
    static Call onKey(World world, MessageType type, String map, int key, long... fixed) {
        return new Call(type, world.partitionOf(key), out -> {
            Arrays.stream(fixed).forEach(out::putLong);
            out.string(map).bytes(Numbers.key(key, world.settings.partitionCount()));
        });
    }

    /** The same with one more frame. */
    Call with(int value) {
        return new Call(type, partition, body.andThen(out -> out.bytes(Numbers.value(value))));
    }

    byte[] encode(long correlationId) {
        HeapMessageWriter out = new HeapMessageWriter();
        body.accept(out.beginRequest(type, correlationId, partition));
        out.endMessage();
        return out.toArray();
    }
}
