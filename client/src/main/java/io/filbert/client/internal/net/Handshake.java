package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import java.util.UUID;
import java.util.function.Consumer;

/** Takes a new connection through authentication and the Compact schemas to its first view of the cluster. */
record Handshake(Invoker invoker, Connection connection) {
    private static final int SERIALIZATION_VERSION = 1;
    private static final String PROTOCOL_VERSION = "5.7.0";

    private static final int NOT_ALLOWED = 3;

    // In the reply, after the status.
    private static final int MEMBER_POSITION = 1;
    private static final int PARTITION_COUNT_POSITION = 19;
    private static final int CLUSTER_POSITION = 23;

    /** What a member says when it accepts a client. */
    record Welcome(UUID member, UUID cluster, int partitionCount) {}

    void begin() {
        NetworkSettings settings = invoker.settings;
        Call call = new Call(MessageType.CLIENT_AUTHENTICATION);
        // The last two are the routing mode, and that the CP subsystem is of no interest.
        call.request.putUuid(invoker.clientId).putByte(SERIALIZATION_VERSION);
        call.request.putByte(settings.singleConnection() ? 0 : 1).putBoolean(false);
        call.request.string(settings.clusterName());
        if (settings.credentials() == null) {
            call.request.nullFrame().nullFrame();
        } else {
            call.request
                    .string(settings.credentials().user())
                    .string(settings.credentials().password());
        }
        // The client's type, version and name, and no labels.
        call.request
                .string("FLB")
                .string(PROTOCOL_VERSION)
                .string("filbert-" + invoker.clientId)
                .begin()
                .end();
        ask(call, this::authenticated);
    }

    private void authenticated(Message reply) {
        MessageReader reader = reply.reader;
        if (reader.fixedByte(0) == NOT_ALLOWED) {
            invoker.connections.refused(connection, "it does not allow this client");
            return;
        }
        if (reader.fixedByte(0) != 0) {
            String hint =
                    invoker.settings.credentials() == null ? "does it need a password" : "are user and password right";
            invoker.connections.refused(
                    connection,
                    "it refuses this client; is its cluster-name '" + invoker.settings.clusterName() + "', and " + hint
                            + "?");
            return;
        }
        connection.welcome = new Welcome(
                requireNonNull(reader.fixedUuid(MEMBER_POSITION)),
                requireNonNull(reader.fixedUuid(CLUSTER_POSITION)),
                reader.fixedInt(PARTITION_COUNT_POSITION));
        // The cluster may have restarted, and would then hold values that nobody else can read.
        Call schemas = invoker.schemas.callToSendAll();
        if (schemas == null) {
            watch();
        } else {
            ask(schemas, sent -> watch());
        }
    }

    /** Every connection has its own view, so that the others tell of a member that hangs. */
    private void watch() {
        connection.listen(ask(new Call(MessageType.CLIENT_ADD_CLUSTER_VIEW_LISTENER), reply -> {}), event -> {
            connection.view.update(event);
            invoker.connections.viewChanged(connection);
        });
    }

    private long ask(Call call, Consumer<Message> then) {
        return connection.ask(call, (reply, failure) -> {
            if (reply != null) {
                then.accept(reply);
            } else {
                connection.close(String.valueOf(requireNonNull(failure).getMessage()));
            }
        });
    }
}
