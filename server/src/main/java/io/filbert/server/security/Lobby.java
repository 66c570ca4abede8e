package io.filbert.server.security;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A port's connections that have not shown yet who they are. When it is full the oldest is closed, so that strangers who
 * hold sockets open cannot lock clients, peers and probes out. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
public final class Lobby {
    private static final AttributeKey<Lobby> WAITS_IN = AttributeKey.valueOf("lobby");

    private final int capacity;
    private final Set<Channel> waiting = new LinkedHashSet<>();
    private final RareWarning evictions = new RareWarning(LoggerFactory.getLogger(Lobby.class));

    public Lobby(int capacity) {
        this.capacity = capacity;
    }

    public void enter(Channel channel) {
        channel.attr(WAITS_IN).set(this);
        Channel oldest = add(channel);
        channel.closeFuture().addListener(closed -> leave(channel));
        if (oldest != null) {
            evictions.warn("Closing the oldest of " + capacity + " connections that have not authenticated");
            oldest.close();
        }
    }

    /** Does nothing if the channel waits in no lobby. */
    public static void leave(Channel channel) {
        Lobby lobby = channel.attr(WAITS_IN).getAndSet(null);
        if (lobby != null) {
            lobby.remove(channel);
        }
    }

    private synchronized @Nullable Channel add(Channel channel) {
        waiting.add(channel);
        if (waiting.size() <= capacity) {
            return null;
        }
        Channel oldest = waiting.iterator().next();
        waiting.remove(oldest);
        return oldest;
    }

    private synchronized void remove(Channel channel) {
        waiting.remove(channel);
    }
}
