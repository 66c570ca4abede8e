package io.filbert.client.internal.map;

import io.filbert.client.EntryView;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The reply to {@code getEntryView}. The numbers are in the order of the protocol. */
record RemoteEntryView<K, V>(
        long getCost,
        long getCreationTime,
        long getExpirationTime,
        long getHits,
        long getLastAccessTime,
        long getLastStoredTime,
        long getLastUpdateTime,
        long getVersion,
        long getTtl,
        long getMaxIdle,
        K getKey,
        V getValue)
        implements EntryView<K, V> {

    static <K, V> @Nullable EntryView<K, V> read(ObjectCalls calls, Message reply) {
        if (reply.reader.skipNull()) {
            return null;
        }
        reply.reader.begin();
        LongSupplier next = reply.nextFrame()::getLong;
        return new RemoteEntryView<>(
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                next.getAsLong(),
                calls.<K>next(reply),
                calls.<V>next(reply));
    }
}
