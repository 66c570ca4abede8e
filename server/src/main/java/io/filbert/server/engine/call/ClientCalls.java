package io.filbert.server.engine.call;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNullElse;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.server.engine.ClientProfile;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.ViewMessages.Status;
import io.filbert.server.engine.executor.RefusalLog;
import io.filbert.server.security.Access;
import io.filbert.server.security.Users;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Serves the requests by which a client connects and stays connected. */
public final class ClientCalls {
    public static final int MAX_NAME_BYTES = 1024;

    private static final int SERIALIZATION_VERSION_POSITION = 17;

    private ClientCalls() {}

    public static List<Operation> operations() {
        return List.of(
                open(MessageType.CLIENT_AUTHENTICATION, ClientCalls::authenticate),
                open(MessageType.CLIENT_AUTHENTICATION_CUSTOM, ClientCalls::authenticate),
                Operation.acknowledged(MessageType.CLIENT_PING, Need.NOTHING),
                Operation.acknowledged(MessageType.CLIENT_STATISTICS, Need.NOTHING),
                Operation.acknowledged(MessageType.CLIENT_TRIGGER_PARTITION_ASSIGNMENT, Need.NOTHING),
                open(MessageType.CLIENT_ADD_CLUSTER_VIEW_LISTENER, ClientCalls::addViewListener),
                // The member waits for backups itself, so this listener never hears anything.
                open(MessageType.CLIENT_LOCAL_BACKUP_LISTENER, ClientCalls::respondWithId),
                // Spring Boot's health check makes an empty transaction. Calls inside one are refused, so it has no
                // state.
                open(MessageType.TRANSACTION_CREATE, ClientCalls::respondWithId),
                Operation.acknowledged(MessageType.TRANSACTION_COMMIT, Need.NOTHING),
                Operation.acknowledged(MessageType.TRANSACTION_ROLLBACK, Need.NOTHING),
                open(MessageType.CLIENT_SEND_SCHEMA, ClientCalls::sendSchema),
                open(MessageType.CLIENT_SEND_ALL_SCHEMAS, ClientCalls::sendAllSchemas),
                open(MessageType.CLIENT_FETCH_SCHEMA, ClientCalls::fetchSchema));
    }

    private static Operation open(MessageType type, Operation.OnConnection handler) {
        return onConnection(type, NONE, Need.NOTHING, handler);
    }

    private static void addViewListener(Session session, Request request) {
        session.engine.membership().addViewListener(session, request.correlationId);
        session.respond(request).endMessage();
    }

    private static void respondWithId(Session session, Request request) {
        session.respond(request).putUuid(new UUID(0, request.correlationId)).endMessage();
    }

    private static void authenticate(Session session, Request request) {
        MessageReader message = request.message;
        ClientProfile profile = ClientProfile.of(request, session.remote);
        boolean known = message.nextString(MAX_NAME_BYTES).equals(session.engine.parts.clusterName())
                && request.type == MessageType.CLIENT_AUTHENTICATION;
        String user = !known || message.skipNull() ? null : message.nextString(MAX_NAME_BYTES);
        String password = !known || message.skipNull() ? null : message.nextString(MAX_NAME_BYTES);
        Users users = session.engine.parts.users();
        Access access;
        try {
            access = known && users.areChecked()
                    ? users.logIn(requireNonNullElse(user, ""), requireNonNullElse(password, ""), session.remote)
                    : null;
        } catch (RequestException tooOften) {
            noteTurnedAway(session, profile, "too many failed logins from its address");
            throw tooOften;
        }
        UUID client = message.fixedUuid(0);
        Status status = Status.AUTHENTICATED;
        // A client that sends credentials to a member without security expects a protection that it would not get.
        if (!known || (users.areChecked() ? access == null : user != null || password != null)) {
            status = Status.WRONG_CREDENTIALS;
        } else if (message.fixedByte(SERIALIZATION_VERSION_POSITION) != ViewMessages.SERIALIZATION_VERSION) {
            status = Status.WRONG_SERIALIZATION_VERSION;
        }
        Membership.Snapshot admitted =
                status == Status.AUTHENTICATED ? session.engine.membership().add(session) : null;
        if (admitted == null) {
            session.countRefusal();
            noteTurnedAway(session, profile, reasonFor(status, known, users.areChecked(), request.type));
            if (status == Status.AUTHENTICATED) {
                // Clients try again after an error. The protocol's status "not allowed" would shut them down.
                throw new RequestException(
                        ErrorCode.OVERLOAD, "This member takes no more clients now; see its network.max-connections");
            }
        } else {
            session.setAuthenticated(client != null ? client : UUID.randomUUID(), access);
            if (session.executor.replies.refusals == null) {
                session.executor.replies.refusals = new RefusalLog(profile);
            }
        }
        Membership.Snapshot now =
                admitted != null ? admitted : session.engine.membership().current();
        ViewMessages.writeAuthentication(session.respond(request), status, now.self(), now.view());
    }

    private static String reasonFor(Status status, boolean knowsCluster, boolean checksUsers, MessageType type) {
        if (status != Status.WRONG_CREDENTIALS) {
            return status == Status.AUTHENTICATED
                    ? "network.max-connections is reached"
                    : "another serialization version";
        }
        if (!knowsCluster) {
            return type == MessageType.CLIENT_AUTHENTICATION ? "another cluster name" : "a token or custom credentials";
        }
        return checksUsers ? "a wrong user name or password" : "a password, while security is off";
    }

    private static void noteTurnedAway(Session session, ClientProfile client, String reason) {
        session.engine
                .membership()
                .turnedAway
                .add(new Membership.TurnedAway(client, reason), 0, session.worker.nowNanos);
    }

    private static void sendSchema(Session session, Request request) {
        publish(new Call(session, request), List.of(Schema.read(request.message)), out -> {
            out.frame();
            session.engine.membership().current().view().members().forEach(member -> out.putUuid(member.id()));
        });
    }

    private static void sendAllSchemas(Session session, Request request) {
        List<Schema> schemas = new ArrayList<>();
        if (request.message.length() > Schemas.MAX_BYTES) {
            throw Schemas.full();
        }
        for (request.message.begin(); !request.message.skipEnd(); ) {
            schemas.add(Schema.read(request.message));
        }
        publish(new Call(session, request), schemas, out -> {});
    }

    /** Answers once every member has the schemas. */
    private static void publish(Call call, List<Schema> schemas, Consumer<MessageWriter> response) {
        call.askCatalog(call.session.engine.schemas().requestsFor(schemas), () -> call.respond(response));
    }

    private static void fetchSchema(Session session, Request request) {
        Schema schema = session.engine.schemas().get(request.message.fixedLong(0));
        MessageWriter out = session.respond(request);
        if (schema == null) {
            out.nullFrame();
        } else {
            schema.write(out);
        }
        out.endMessage();
    }
}
