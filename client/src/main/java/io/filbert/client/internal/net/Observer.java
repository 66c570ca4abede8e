package io.filbert.client.internal.net;

import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Hears what the client does, from any thread. It keeps Micrometer, which is optional, out of all other classes. */
public interface Observer {
    Observer NONE = new Observer() {};

    default void started(IntSupplier connections, IntSupplier callsInFlight) {}

    default void callEnded(Call call, @Nullable RuntimeException failure) {}

    default void retried() {}

    default void eventDropped() {}

    default void nearCacheRead(String map, boolean hit) {}

    default void closed() {}
}
