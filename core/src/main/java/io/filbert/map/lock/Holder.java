package io.filbert.map.lock;

import java.nio.ByteBuffer;
import java.util.UUID;

/** One thread of one client: what holds a lock, or waits for one. It outlasts the client's connections. */
public record Holder(UUID client, long thread) {
    /** For a call that does not name its thread. It passes the locks of all its client's threads. */
    public static final long ANY_THREAD = Long.MIN_VALUE;

    boolean passes(Holder owner) {
        return client.equals(owner.client) && (thread == owner.thread || thread == ANY_THREAD);
    }

    static Holder read(ByteBuffer in) {
        return new Holder(new UUID(in.getLong(), in.getLong()), in.getLong());
    }

    ByteBuffer write(ByteBuffer out) {
        return out.putLong(client.getMostSignificantBits())
                .putLong(client.getLeastSignificantBits())
                .putLong(thread);
    }
}
