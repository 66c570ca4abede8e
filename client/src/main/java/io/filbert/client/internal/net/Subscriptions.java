package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.UnavailableException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps each listener registered on every connection, as those come and go. Its state belongs to the I/O thread. */
public final class Subscriptions {
    private static final long RETRY_NANOS = SECONDS.toNanos(1);

    private final Invoker invoker;
    private final Map<UUID, Entry> entries = new LinkedHashMap<>();

    /** Whether {@link #advance} has anything to do. */
    private boolean unsettled;

    /** One listener on one connection. */
    private static final class Registration {
        long correlationId;

        /** Null until the member has confirmed it. */
        @Nullable
        UUID id;
    }

    private static final class Entry {
        final Subscription subscription;
        final Map<Connection, Registration> registrations = new HashMap<>();
        final CompletableFuture<@Nullable Void> established = new CompletableFuture<>();
        final long addedNanos = System.nanoTime();
        long retryAtNanos = addedNanos;

        /** The connections that brought all its events when it was last told, or none. */
        Set<Connection> coveredBy = Set.of();

        Entry(Subscription subscription) {
            this.subscription = subscription;
        }
    }

    Subscriptions(Invoker invoker) {
        this.invoker = invoker;
    }

    /** Returns the listener's id once every connected member has it. */
    public UUID add(Subscription subscription) {
        UUID id = UUID.randomUUID();
        Entry entry = new Entry(subscription);
        post(() -> {
            entries.put(id, entry);
            connectionsChanged();
        });
        Invoker.join(entry.established);
        return id;
    }

    /** Returns false if no listener of this class has the id. The members are told in the background. */
    public boolean remove(UUID id, Class<? extends Subscription> kind) {
        CompletableFuture<Boolean> removed = new CompletableFuture<>();
        post(() ->
                removed.complete(entries.containsKey(id) && kind.isInstance(entries.get(id).subscription) && drop(id)));
        return removed.join();
    }

    /** Registers some listeners anew, for members that have forgotten them. */
    public void renew(Predicate<Subscription> which) {
        post(() -> {
            for (Entry entry : List.copyOf(entries.values())) {
                if (which.test(entry.subscription)) {
                    Map.copyOf(entry.registrations).forEach((connection, registration) -> {
                        if (registration.id != null) {
                            entry.registrations.remove(connection);
                            unregister(entry, connection, registration);
                        }
                    });
                }
            }
            connectionsChanged();
        });
    }

    void connectionsChanged() {
        unsettled = true;
        advance();
    }

    void advance() {
        if (unsettled) {
            unsettled = false;
            List.copyOf(entries.keySet()).forEach(this::advance);
        }
    }

    private void advance(UUID id) {
        Entry entry = entries.get(id);
        if (entry == null) {
            return;
        }
        List<Connection> ready = invoker.connections.ready();
        entry.registrations.keySet().retainAll(ready);
        long nowNanos = System.nanoTime();
        for (Connection connection : ready) {
            if (!entry.registrations.containsKey(connection) && nowNanos - entry.retryAtNanos >= 0) {
                register(id, entry, connection);
            }
        }
        boolean confirmed = !ready.isEmpty()
                && ready.stream()
                        .map(entry.registrations::get)
                        .allMatch(registration -> registration != null && registration.id != null);
        Set<Connection> coveredBy = confirmed && invoker.connections.reachAll() ? Set.copyOf(ready) : Set.of();
        if (!coveredBy.equals(entry.coveredBy)) {
            entry.coveredBy = coveredBy;
            entry.subscription.onCoverage(!coveredBy.isEmpty());
        }
        if (confirmed) {
            entry.established.complete(null);
        } else if (invoker.isClosed()
                || nowNanos - entry.addedNanos > invoker.settings.callTimeout().toNanos()) {
            giveUpIfNew(id, entry, new UnavailableException("The members have not confirmed the listener"));
        }
        unsettled |= !confirmed;
    }

    private void register(UUID id, Entry entry, Connection connection) {
        Registration registration = new Registration();
        entry.registrations.put(connection, registration);
        Call call = entry.subscription.toRegister(!invoker.settings.singleConnection());
        registration.correlationId = connection.ask(call, (reply, failure) -> {
            if (reply != null) {
                registration.id = reply.reader.fixedUuid(0);
                if (!entries.containsKey(id)) {
                    unregister(entry, connection, registration);
                }
                advance(id);
            } else if (!connection.isClosed()) {
                connection.forget(registration.correlationId);
                entry.registrations.remove(connection);
                entry.retryAtNanos = System.nanoTime() + RETRY_NANOS;
                giveUpIfNew(id, entry, requireNonNull(failure));
            }
        });
        connection.listen(registration.correlationId, entry.subscription::onEvent);
    }

    private void giveUpIfNew(UUID id, Entry entry, Throwable failure) {
        if (entry.established.completeExceptionally(failure)) {
            drop(id);
        }
    }

    private boolean drop(UUID id) {
        Entry entry = requireNonNull(entries.remove(id));
        entry.registrations.forEach((connection, registration) -> unregister(entry, connection, registration));
        return true;
    }

    private static void unregister(Entry entry, Connection connection, Registration registration) {
        connection.forget(registration.correlationId);
        if (registration.id != null) {
            connection.ask(entry.subscription.toRemove(registration.id), (reply, failure) -> {});
        }
    }

    private void post(Runnable task) {
        if (!invoker.post(task)) {
            invoker.checkOpen();
        }
    }
}
