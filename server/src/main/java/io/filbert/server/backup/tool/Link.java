package io.filbert.server.backup.tool;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Observer;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.importer.Endpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * One connection to a cluster, so that a forwarded port is enough and the calls for one partition keep their order. If it
 * breaks, the calls on it fail, and later ones go to another member. Confined to one thread.
 */
final class Link implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(30);

    /** How long a call waits for a connection. */
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(5);

    /** How much longer it waits for its answer, which covers the failover of a member that hangs. */
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(115);

    // For the calls that are sent without waiting.
    private static final int MAX_STARTED = 1024;
    private static final int MAX_STARTED_BYTES = 8 << 20;

    final String clusterName;
    final int partitionCount;

    private final Invoker invoker;
    private final UUID clusterId;
    private final Queue<Started> started = new ArrayDeque<>();
    private long startedBytes;

    private record Started(Call call, int bytes, Consumer<Message> onReply) {}

    Link(Endpoint endpoint) {
        invoker = Invoker.connect(
                endpoint.network(CONNECT_TIMEOUT, CALL_TIMEOUT, HEARTBEAT_TIMEOUT, Integer.MAX_VALUE), Observer.NONE);
        clusterName = endpoint.clusterName();
        partitionCount = invoker.partitionCount();
        clusterId = invoker.clusterId();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It is the call itself.
    void start(Call call) {
        invoker.start(call.mayWait(ANSWER_TIMEOUT.toNanos()));
    }

    Message await(Call call) {
        Message reply = invoker.await(call);
        if (!invoker.clusterId().equals(clusterId)) {
            throw new BackupException("The connection was lost, and the address now leads to another cluster");
        }
        return reply;
    }

    Message call(Call call) {
        start(call);
        return await(call);
    }

    /** Sends a call without waiting for its reply. Replies are taken in order, here or in {@link #finish}. */
    void send(Call call, Consumer<Message> onReply) {
        while (!started.isEmpty()
                && (started.element().call.isDone()
                        || started.size() == MAX_STARTED
                        || startedBytes > MAX_STARTED_BYTES)) {
            takeReply();
        }
        int bytes = call.request.position();
        startedBytes += bytes;
        start(call);
        started.add(new Started(call, bytes, onReply));
    }

    void send(Call call) {
        send(call, reply -> {});
    }

    void finish() {
        while (!started.isEmpty()) {
            takeReply();
        }
    }

    @Override
    public void close() {
        invoker.close();
    }

    private void takeReply() {
        Started first = started.remove();
        startedBytes -= first.bytes;
        first.onReply.accept(await(first.call));
    }
}
