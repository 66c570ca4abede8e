package io.filbert.server.structure.map.processor;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.need;
import static java.util.Objects.requireNonNullElse;

import io.filbert.catalog.Attachment;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Sizes;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.security.RareWarning;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.SideWork;
import io.filbert.server.usercode.Callbacks.Hook;
import io.filbert.server.usercode.SerialTasks;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The maps' interceptors. The catalog has them serialized, as a map's attachments, and each member makes its own instances
 * when it first needs them. They run on the owner of the key, on threads for user code: for a write to one key as in {@link
 * InterceptedWrites}, and else as in {@link InterceptedCalls}. Thread-safe.
 */
public final class Interceptors {
    private static final RareWarning FAILURES = new RareWarning(LoggerFactory.getLogger(Interceptors.class));

    /** Charged on top of its value, so that the bound on bytes also bounds the number of calls that are due. */
    private static final int CALL_COST_BYTES = 256;

    private static final int DIGEST_BYTES = 8;

    private final Engine engine;
    private final UserClasses classes;
    private final Claims claims;
    private final Map<Id, Object> instances = new ConcurrentHashMap<>();

    /** By partition, so that the calls after its changes keep their order. Each is made under its partition's lock. */
    private final @Nullable SerialTasks[] afterwards;

    private record Id(ObjectName map, Attachment attachment) {}

    /** The interceptors that a map had at one moment. */
    final class Chain {
        private final ObjectName map;
        private final List<Attachment> attachments;

        private Chain(GridMap map) {
            this.map = map.objectName();
            attachments = map.attachments();
        }

        /** Only on a thread for user code. */
        byte @Nullable [] pass(Hook hook, byte @Nullable [] old, byte @Nullable [] value) {
            List<Object> all = attachments.stream()
                    .map(attachment -> instanceOf(new Id(map, attachment)))
                    .toList();
            byte[] made = classes.callbacks("An interceptor").intercept(hook, all, old, value);
            int maxBytes = engine.budget().maxValueBytes();
            if (made != null && made.length > maxBytes) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT,
                        "An interceptor's value can have at most " + Sizes.rounded(maxBytes));
            }
            return made;
        }

        /** Tells them of a call that is done. Called under the partition's lock. As in Hazelcast, no client waits for it. */
        void after(int partition, Hook hook, byte @Nullable [] value) {
            SerialTasks tasks = afterwards[partition];
            if (tasks == null) {
                tasks = new SerialTasks(classes.threads(false));
                afterwards[partition] = tasks;
            }
            long bytes = CALL_COST_BYTES + (value == null ? 0L : value.length);
            claims.countBytes(bytes);
            tasks.execute(() -> {
                try {
                    pass(hook, null, value);
                } catch (Throwable thrown) {
                    String problem =
                            map.name() + ": " + UserErrors.toError(thrown).getMessage();
                    FAILURES.warn("An interceptor has failed after a call on map " + MapBlocks.quote(problem));
                } finally {
                    claims.countBytes(-bytes);
                }
            });
        }
    }

    public Interceptors(Engine engine, UserClasses classes, Claims claims) {
        this.engine = engine;
        this.classes = classes;
        this.claims = claims;
        afterwards = new SerialTasks[engine.store().partitionCount()];
    }

    public static List<Operation> operations(MapServices services) {
        Interceptors all = services.interceptors();
        return List.of(
                onConnection(
                        MessageType.MAP_ADD_INTERCEPTOR,
                        NONE,
                        need(Action.INTERCEPT),
                        (session, request) -> all.add(services, session, request)),
                onConnection(MessageType.MAP_REMOVE_INTERCEPTOR, NONE, need(Action.INTERCEPT), all::remove));
    }

    /** Forgets the instances of the interceptors that have been removed. */
    public boolean sweep() {
        instances.keySet().removeIf(id -> !attachmentsOf(id.map).contains(id.attachment));
        return false;
    }

    /** Null if the map has none. */
    @Nullable
    Chain of(GridMap map) {
        return map.isIntercepted() ? new Chain(map) : null;
    }

    /** It is answered once every member has the interceptor, and refused if this one cannot read it. */
    private void add(MapServices services, Session session, Request request) {
        ObjectName map = Maps.TYPE.named(request.nextName());
        byte[] code = Entries.nextData(request.message);
        if (!classes.isPresent()) {
            throw classes.missing("The interceptor", code);
        }
        if (code.length > Attachment.MAX_BYTES) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "A serialized interceptor can have at most " + Sizes.rounded(Attachment.MAX_BYTES));
        }
        Call call = new Call(session, request);
        session.backlog.requests.accept(Attachment.MAX_BYTES);
        SideWork.run(
                services,
                session,
                true,
                () -> idOf(classes.callbacks("An interceptor").readInterceptor(code), code),
                id -> {
                    session.backlog.requests.accept(-Attachment.MAX_BYTES);
                    call.askCatalog(
                            new CatalogRequest.Attach(map, new Attachment(id, ByteBuffer.wrap(code))),
                            added -> call.respond(out -> out.string(id)));
                },
                error -> {
                    session.backlog.requests.accept(-Attachment.MAX_BYTES);
                    session.refuse(call.correlationId, error);
                });
    }

    private void remove(Session session, Request request) {
        ObjectName map = Maps.TYPE.named(request.nextName());
        if (!classes.isPresent() && attachmentsOf(map).isEmpty()) {
            throw RequestException.unsupported(request.type.label() + " without " + UserCodeConfig.DIRECTORY_KEY);
        }
        Call call = new Call(session, request);
        call.askCatalog(
                new CatalogRequest.Detach(map, request.message.nextString(Attachment.MAX_BYTES)),
                removed -> call.respond(out -> out.putBoolean(removed.declared())));
    }

    /** Equal interceptors get one id, so an application that adds its own at every start does not pile them up. */
    private static String idOf(Object interceptor, byte[] code) {
        String digest = UUID.nameUUIDFromBytes(code).toString().replace("-", "");
        return interceptor.getClass().getName() + "-" + digest.substring(0, 2 * DIGEST_BYTES);
    }

    private Object instanceOf(Id id) {
        Object known = instances.get(id);
        if (known != null) {
            return known;
        }
        byte[] code = new byte[id.attachment.bytes().remaining()];
        id.attachment.bytes().duplicate().get(code);
        Object made = classes.callbacks("The interceptor " + id.attachment.id()).readInterceptor(code);
        return requireNonNullElse(instances.putIfAbsent(id, made), made);
    }

    private List<Attachment> attachmentsOf(ObjectName map) {
        CatalogEntry entry = engine.catalog().find(map);
        return entry == null ? List.of() : entry.attachments();
    }
}
