package io.filbert.server.importer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.FilbertException;
import io.filbert.client.NativeOutOfMemoryException;
import io.filbert.client.ObjectInfo;
import io.filbert.client.PermissionDeniedException;
import io.filbert.client.internal.map.RawMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Observer;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.RequestException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The source or the target, through one connection: a forwarded port is enough, and a key's calls keep their order. */
final class Side implements AutoCloseable {
    static final int MAX_NAME_BYTES = 1 << 20;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(15);
    private static final int LOSS_NEWS_SECONDS = 3;
    private static final int MAX_CALLS_IN_FLIGHT = 10_000;

    final Invoker invoker;

    private final String role;
    private final RemoteObjects objects;
    private final UUID cluster;
    private final CompletableFuture<Boolean> loss = new CompletableFuture<>();
    private Set<UUID> members = Set.of();

    /** The listeners for a loss that are not registered now, and whether any has not been since the last check. */
    private final Set<Object> deafListeners = ConcurrentHashMap.newKeySet();

    private final AtomicBoolean wasDeaf = new AtomicBoolean();

    Side(String role, Endpoint endpoint) {
        this.role = role;
        var network = endpoint.network(CONNECT_TIMEOUT, CALL_TIMEOUT, HEARTBEAT_TIMEOUT, MAX_CALLS_IN_FLIGHT);
        invoker = ask(() -> Invoker.connect(network, Observer.NONE));
        objects = new RemoteObjects(
                invoker, new SerialSettings(Map.of(), Map.of(), List.of(), Side.class.getClassLoader()));
        cluster = invoker.clusterId();
    }

    RawMap map(String name) {
        return new RawMap(objects, name);
    }

    List<ObjectInfo> objects() {
        return ask(objects::list);
    }

    boolean sharesMembersWith(Side other) {
        return !Collections.disjoint(invoker.memberIds(), other.invoker.memberIds());
    }

    /** For the I/O thread. */
    void reportLoss() {
        loss.complete(true);
    }

    /** For the I/O thread. */
    void reportHearing(Object listener, boolean hears) {
        if (hears) {
            deafListeners.remove(listener);
        } else {
            deafListeners.add(listener);
            wasDeaf.set(true);
        }
    }

    /** Call it between reading and acting. Lost entries look like removed ones, and the target may have their only copy. */
    void requireIntact() {
        boolean mayHaveMissedNews = wasDeaf.getAndSet(!deafListeners.isEmpty());
        Set<UUID> now = invoker.memberIds();
        boolean hasLostMember = !now.containsAll(members);
        if (hasLostMember) {
            // Its partitions can be served again, empty, before the news of their loss arrives.
            loss.copy().completeOnTimeout(true, LOSS_NEWS_SECONDS, SECONDS).join();
        }
        members = now;
        if (!cluster.equals(invoker.clusterId())) {
            throw new ImportException("The " + role + " has restarted, or another cluster has taken its address");
        }
        if (loss.isDone()) {
            throw new ImportException("The " + role + " has lost partitions, so the import has stopped");
        }
        if (hasLostMember && (mayHaveMissedNews || wasDeaf.get())) {
            throw new ImportException(
                    "The " + role
                            + " has lost a member while the import was not connected to it, and may have lost entries, so the import has stopped");
        }
    }

    /** Sends a call. The I/O thread decodes its reply, and only the result stays in memory. */
    <T extends @Nullable Object> CompletableFuture<T> send(Call call, Function<Message, T> decoder) {
        CompletableFuture<T> result = call.thenApply(decoder);
        ask(() -> invoker.start(call));
        return result;
    }

    <T extends @Nullable Object> T await(CompletableFuture<T> result) {
        return ask(() -> Invoker.join(result));
    }

    void run(Runnable calls) {
        ask(() -> {
            calls.run();
            return true;
        });
    }

    /** Makes calls, and has their failures name this side. */
    <T extends @Nullable Object> T ask(Supplier<T> calls) {
        try {
            return calls.get();
        } catch (FilbertException
                | IllegalArgumentException
                | IllegalStateException
                | UnsupportedOperationException
                | RequestException e) {
            boolean mayPass = e instanceof FilbertException
                    && !(e instanceof PermissionDeniedException
                            || e instanceof NativeOutOfMemoryException
                            || e instanceof SerializationException);
            throw new ImportException("The " + role + ": " + requireNonNull(e.getMessage()), e, mayPass);
        }
    }

    @Override
    public void close() {
        invoker.close();
    }
}
