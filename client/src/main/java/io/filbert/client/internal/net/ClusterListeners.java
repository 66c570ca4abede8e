package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;

import io.filbert.client.Member;
import io.filbert.client.listener.LifecycleListener;
import io.filbert.client.listener.LifecycleState;
import io.filbert.client.listener.MembershipListener;
import io.filbert.protocol.HostPort;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The listeners for the members and for the client's own state. Thread-safe. */
public final class ClusterListeners {
    private final Threads threads;
    private final Map<UUID, MembershipListener> membership = new ConcurrentHashMap<>();
    private final Map<UUID, LifecycleListener> lifecycle = new ConcurrentHashMap<>();

    ClusterListeners(Threads threads) {
        this.threads = threads;
    }

    public UUID add(MembershipListener listener) {
        return add(membership, listener);
    }

    public UUID add(LifecycleListener listener) {
        return add(lifecycle, listener);
    }

    public boolean removeMembership(UUID id) {
        return membership.remove(id) != null;
    }

    public boolean removeLifecycle(UUID id) {
        return lifecycle.remove(id) != null;
    }

    static List<Member> membersOf(Map<UUID, HostPort> addresses) {
        return addresses.entrySet().stream()
                .map(member -> new Member(
                        member.getKey(),
                        member.getValue().host(),
                        member.getValue().port()))
                .toList();
    }

    /** For the I/O thread, like the next. */
    void membersChanged(Map<UUID, HostPort> before, Map<UUID, HostPort> now) {
        membersOf(before).stream()
                .filter(member -> !now.containsKey(member.id()))
                .forEach(member -> tell(membership, listener -> listener.memberRemoved(member)));
        membersOf(now).stream()
                .filter(member -> !before.containsKey(member.id()))
                .forEach(member -> tell(membership, listener -> listener.memberAdded(member)));
    }

    void stateChanged(LifecycleState state) {
        tell(lifecycle, listener -> listener.stateChanged(state));
    }

    /** The event threads have ended by now. */
    void closed() {
        lifecycle
                .values()
                .forEach(listener -> Threads.runListener(() -> listener.stateChanged(LifecycleState.SHUTDOWN)));
    }

    private <L> void tell(Map<UUID, L> listeners, Consumer<L> news) {
        listeners.values().forEach(listener -> threads.deliver(0, 0, () -> news.accept(listener)));
    }

    private static <L> UUID add(Map<UUID, L> listeners, L listener) {
        UUID id = UUID.randomUUID();
        listeners.put(id, requireNonNull(listener, "listener"));
        return id;
    }
}
