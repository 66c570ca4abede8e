package io.filbert.server.peer;

import io.filbert.cluster.table.ClusterMember;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Tells a dead member from one that is cut off. Each member keeps an idle connection, a {@link Watch}, to every other.
 * The watched end never closes it in order while it lives, so an orderly close comes from its kernel. Before it agrees
 * to drop the watcher, it makes sure that the connection can only end in a reset. So a death that is reported is that of
 * a member that never went on without this one, however late the news comes. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and closing cannot fail.
public final class Watches {
    /** Stands for a watch in a {@link Hello}. */
    static final int LANE = 255;

    /** The only byte that is ever sent on a watch. It spares the watcher the look at the port. */
    static final byte GOODBYE = 1;

    private static final int MAX_GOODBYE_MILLIS = 200;

    final PeerLinks links;
    final EventLoop loop;
    private volatile Consumer<UUID> onDeath = node -> {};

    // Guarded by this, and all by node.
    private long term;
    private Map<UUID, ClusterMember> listed = Map.of();
    private final Map<UUID, Channel> watchers = new HashMap<>();
    private final Map<UUID, Watch> watches = new HashMap<>();

    Watches(PeerLinks links, EventLoop loop) {
        this.links = links;
        this.loop = loop;
    }

    /** The callback runs on a worker. */
    public void reportTo(Consumer<UUID> callback) {
        onDeath = callback;
    }

    /** As {@code Links.watch}. Each listed member gets a new watch, since a split may have swallowed the reset of the
     * old one. A watch of a member that is no longer listed goes on, but is not made again.
     */
    public synchronized void onTerm(long newTerm, List<ClusterMember> members) {
        term = newTerm;
        listed = members.stream()
                .filter(member -> !member.node().equals(links.tokens.self()))
                .collect(Collectors.toMap(ClusterMember::node, member -> member));
        Map.copyOf(watchers).forEach((node, channel) -> {
            if (!listed.containsKey(node)) {
                abort(channel);
            }
        });
        watches.values().forEach(Watch::retire);
        watches.clear();
        listed.forEach((node, member) -> watches.put(node, new Watch(this, member, newTerm).start()));
    }

    /** Tells the watchers that this member has stopped for good, and stops watching. */
    public void sayGoodbye() {
        List<ChannelFuture> writes;
        synchronized (this) {
            listed = Map.of();
            watches.values().forEach(Watch::end);
            writes = List.copyOf(watchers.values()).stream()
                    .map(channel -> channel.writeAndFlush(
                            channel.alloc().directBuffer(1).writeByte(GOODBYE)))
                    .toList();
        }
        writes.forEach(write -> write.awaitUninterruptibly(MAX_GOODBYE_MILLIS));
    }

    /** Takes a watcher's connection. One from another term may have been dropped in between, and is turned away. */
    synchronized void admit(Hello hello, Channel channel) {
        if (hello.term() != term || !listed.containsKey(hello.from())) {
            channel.close();
            return;
        }
        Channel previous = watchers.put(hello.from(), channel);
        if (previous != null) {
            abort(previous);
        }
        channel.closeFuture().addListener(closed -> forgetWatcher(hello.from(), channel));
        channel.writeAndFlush(Hello.writeId(channel.alloc().directBuffer(), hello.to()));
    }

    private synchronized void forgetWatcher(UUID node, Channel channel) {
        watchers.remove(node, channel);
    }

    /** The option holds at once, also if the process is killed before the worker gets to the closing. */
    private static void abort(Channel channel) {
        try {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        } catch (ChannelException closedAlready) {
            return;
        }
        // From the first handler on, so that TLS does not close in order either.
        channel.eventLoop().execute(() -> {
            if (channel.isOpen()) {
                channel.pipeline().firstContext().close();
            }
        });
    }

    void onDeath(UUID node) {
        onDeath.accept(node);
    }
}
