package io.filbert.server.engine.call;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Guard;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.Subjects;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Serves the calls that create, list and destroy the objects of any structure. */
public final class ObjectCalls {
    /** No cluster has room for more objects. */
    private static final int MAX_CREATED_AGAIN = 1 << 15;

    private final Engine engine;

    public ObjectCalls(Engine engine) {
        this.engine = engine;
    }

    public List<Operation> operations() {
        Need toDestroy = (guard, request) -> guard.require(nextGuarded(guard, request), Action.DESTROY);
        // Clients ask to create every object that they use, so one that is there needs no permission.
        Need toCreate = (guard, request) -> requireIfNew(guard, nextGuarded(guard, request));
        Need toCreateAll = (guard, request) -> readObjects(request).forEach(object -> requireIfNew(guard, object));
        return List.of(
                onConnection(MessageType.CLIENT_CREATE_PROXY, NONE, toCreate, this::create),
                onConnection(MessageType.CLIENT_CREATE_PROXIES, NONE, toCreateAll, this::createAgain),
                onConnection(MessageType.CLIENT_DESTROY_PROXY, NONE, toDestroy, this::destroy),
                onConnection(MessageType.CLIENT_GET_DISTRIBUTED_OBJECTS, NONE, Need.NOTHING, this::list),
                inPartition(MessageType.PARTITION_DESTROY, WRITE, Need.NOTHING, this::destroyPartition)
                        .decodedBy(request -> request.nextObject(
                                requireNonNull(nextService(request).stored()))));
    }

    /** Of several creators, the catalog picks the one that tells the listeners. */
    private void create(Session session, Request request) {
        ObjectName object = nextObject(request);
        Call call = new Call(session, request);
        Structure structure = structureOf(object.type());
        if (isDeclared(object) || !session.may(object, Action.CREATE)) {
            structure.afterCreate(call, object.name(), call::respond);
            return;
        }
        call.askCatalog(
                new CatalogRequest.Open(object, true),
                answer -> structure.afterCreate(
                        call,
                        object.name(),
                        () -> announceAndRespond(call, object, answer.declared() ? EventTypes.ADDED : 0)));
    }

    /** A client that meets a restarted cluster names the objects that it still uses. Listeners are not told. */
    private void createAgain(Session session, Request request) {
        Call call = new Call(session, request);
        call.askCatalog(
                readObjects(request).stream()
                        .filter(object -> !isDeclared(object))
                        .map(object -> new CatalogRequest.Open(object, true))
                        .toList(),
                call::respond);
    }

    /** The steps are those of {@link CatalogRequest}. If emptying fails, the object stays, and a write opens it again. */
    private void destroy(Session session, Request request) {
        ObjectName object = nextObject(request);
        Structure.Service service = serviceOf(object.type());
        Call call = new Call(session, request);
        call.askCatalog(new CatalogRequest.Close(object), closed -> {
            long token = closed.closeToken();
            // Near caches are told also if a step has failed, since others may not have.
            Runnable finish = () -> call.announce(
                    object,
                    EventTypes.INVALIDATION,
                    0,
                    () -> announceAndRespond(call, object, token == 0 ? 0 : EventTypes.REMOVED));
            Runnable remove = () -> {
                if (call.hasFailed() || token == 0) {
                    finish.run();
                } else {
                    call.askCatalog(new CatalogRequest.Remove(object, token), removed -> finish.run());
                }
            };
            structureOf(object.type()).beforeDestroy(call, object.name(), () -> {
                if (service.stored() == null || call.hasFailed()) {
                    remove.run();
                } else {
                    call.askAll(
                            MessageType.PARTITION_DESTROY,
                            step -> step.string(service.service()).string(object.name()),
                            reply -> {},
                            remove);
                }
            });
        });
    }

    /**
     * Destroys an object for this member itself, unless it has contents or is written to meanwhile. Nothing is emptied, so no
     * acknowledged write can be lost to it.
     *
     * @param size a request that names the object, and is answered with an int
     * @param then runs in the end, whatever has come of it
     */
    public void destroyIfEmpty(Worker worker, ObjectName object, MessageType size, Runnable then) {
        boolean[] failed = {false};
        // It has no client, so nothing of it may reach the outbox.
        Call call = new Call(worker.ownSession(), MessageType.CLIENT_DESTROY_PROXY, 0) {
            @Override
            public void fail(Buffer reply) {
                failed[0] = true;
                reply.release();
            }

            @Override
            public void respond(Consumer<MessageWriter> parameters) {
                then.run();
            }
        };
        call.askCatalog(new CatalogRequest.Close(object), closed -> {
            long[] total = {0};
            call.askAll(size, step -> step.string(object.name()), reply -> total[0] += reply.fixedInt(0), () -> {
                if (failed[0] || total[0] > 0 || closed.closeToken() == 0) {
                    call.respond();
                    return;
                }
                call.askCatalog(
                        new CatalogRequest.Remove(object, closed.closeToken()),
                        removed -> announceAndRespond(
                                call, object, engine.catalog().find(object) == null ? EventTypes.REMOVED : 0));
            });
        });
    }

    private Outcome destroyPartition(Request request, Outbox out) {
        return engine.objects()
                .shardOf(request.partition)
                .clear(request.object(StoredObject.class), request.partition, Effect.Kind.DESTROYED, request.client);
    }

    private void list(Session session, Request request) {
        MessageWriter out = session.respond(request).begin();
        for (CatalogEntry entry : engine.catalog().entries()) {
            Structure.Service service = serviceOf(entry.name().type());
            if (service.isListed()) {
                out.begin()
                        .string(service.service())
                        .string(entry.name().name())
                        .end();
            }
        }
        out.end().endMessage();
    }

    /** An event type of 0 tells nobody. */
    private void announceAndRespond(Call call, ObjectName object, int eventType) {
        if (eventType == 0 || !serviceOf(object.type()).isListed()) {
            call.respond();
        } else {
            call.announce(
                    Subjects.OBJECTS,
                    object,
                    eventType,
                    1,
                    serviceOf(object.type()).service(),
                    call::respond);
        }
    }

    /** Only a restore names an unlisted object in these calls, which would pass that structure's own rules by. */
    private ObjectName nextGuarded(Guard guard, Request request) {
        ObjectName object = nextObject(request);
        if (!serviceOf(object.type()).isListed()) {
            Need.ALL.check(guard, request);
        }
        return object;
    }

    private void requireIfNew(Guard guard, ObjectName object) {
        if (engine.catalog().find(object) == null) {
            guard.require(object, Action.CREATE);
        }
    }

    private boolean isDeclared(ObjectName object) {
        CatalogEntry entry = engine.catalog().find(object);
        return entry != null && entry.declared() && entry.isOpen();
    }

    /** Reads a list of names and services, and leaves out those of services that this member lacks or does not list. */
    private Set<ObjectName> readObjects(Request request) {
        Set<ObjectName> objects = new LinkedHashSet<>();
        for (request.message.begin(); !request.message.skipEnd(); ) {
            String name = request.nextName();
            serviceNamed(request.nextName())
                    .filter(service -> service.isListed() && objects.size() < MAX_CREATED_AGAIN)
                    .ifPresent(service -> objects.add(service.type().named(name)));
        }
        return objects;
    }

    /** Reads a name and a service. */
    private ObjectName nextObject(Request request) {
        String name = request.nextName();
        return nextService(request).type().named(name);
    }

    private Structure.Service nextService(Request request) {
        String name = request.nextName();
        return serviceNamed(name)
                .orElseThrow(() -> RequestException.unsupported("the service " + name + "; it has only "
                        + engine.services()
                                .map(service -> service.type().label() + "s")
                                .collect(Collectors.joining(", "))));
    }

    private Optional<Structure.Service> serviceNamed(String name) {
        return engine.services()
                .filter(service -> service.service().equals(name))
                .findAny();
    }

    private Structure structureOf(ObjectType type) {
        return engine.structures().stream()
                .filter(structure -> {
                    Structure.Service service = structure.service();
                    return service != null && service.type().equals(type);
                })
                .findAny()
                .orElseThrow();
    }

    private Structure.Service serviceOf(ObjectType type) {
        return engine.services()
                .filter(service -> service.type().equals(type))
                .findAny()
                .orElseThrow();
    }
}
