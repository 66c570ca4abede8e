package io.filbert.server.request;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.map.Maps;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.event.Announcement;
import io.filbert.server.event.EventMessages;
import io.filbert.server.event.Subject;
import java.util.LinkedHashSet;
import java.util.Set;

/** Serves one connection's calls that create, list and destroy maps and topics. */
final class ObjectCalls {
    /** No cluster has room for more maps and topics. */
    private static final int MAX_CREATED_AGAIN = 1 << 15;

    private final Session session;
    private final Services services;

    ObjectCalls(Session session) {
        this.session = session;
        services = session.services;
    }

    /** Returns false if the request is none of these. */
    boolean execute(Request request) {
        switch (request.type) {
            case CLIENT_CREATE_PROXY -> create(request);
            case CLIENT_CREATE_PROXIES -> createAgain(request);
            case CLIENT_DESTROY_PROXY -> destroy(request);
            case CLIENT_GET_DISTRIBUTED_OBJECTS -> list(request);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Of several creators, the catalog picks the one that tells the listeners. */
    private void create(Request request) {
        Subject object = nextObject(request);
        FanOut call = new FanOut(session, request);
        CatalogCall catalog = new CatalogCall(session, request);
        if (isDeclared(object)) {
            call.respond(response -> {});
            return;
        }
        RequestException refusal = session.guard == null ? null : session.guard.refusalToCreate(object);
        if (refusal == null) {
            catalog.ask(new CatalogRequest.Open(nameOf(object), true), answer -> {
                if (answer.declared()) {
                    call.announceAndRespond(
                            isMap(object) ? Announcement.MAP_CREATED : Announcement.TOPIC_CREATED, object, 1);
                } else {
                    call.respond(response -> {});
                }
            });
        } else if (exists(services, object)) {
            // Clients ask to create every map that they use, so one that is there needs no permission.
            call.respond(response -> {});
        } else {
            catalog.fail(refusal);
        }
    }

    /** A client that meets a restarted cluster names the objects that it still uses. Listeners are not told. */
    private void createAgain(Request request) {
        MessageReader message = request.message;
        Set<ObjectName> missing = new LinkedHashSet<>();
        for (message.begin(); !message.skipEnd(); ) {
            String name = request.nextName();
            String service = message.nextString(ClientCalls.MAX_NAME_BYTES);
            Subject object = service.equals(EventMessages.MAP_SERVICE)
                    ? Subject.map(name)
                    : service.equals(EventMessages.TOPIC_SERVICE) ? Subject.topic(name) : null;
            if (object != null && !isDeclared(object) && missing.size() < MAX_CREATED_AGAIN) {
                missing.add(nameOf(object));
            }
        }
        FanOut call = new FanOut(session, request);
        new CatalogCall(session, request)
                .askAll(
                        missing.stream()
                                .map(name -> new CatalogRequest.Open(name, true))
                                .toList(),
                        () -> call.respond(response -> {}));
    }

    /** The steps are those of {@link CatalogRequest}. If emptying fails, the object stays, and a write opens it again. */
    private void destroy(Request request) {
        Subject object = nextObject(request);
        FanOut call = new FanOut(session, request);
        CatalogCall catalog = new CatalogCall(session, request);
        Announcement what = isMap(object) ? Announcement.MAP_DESTROYED : Announcement.TOPIC_DESTROYED;
        catalog.ask(new CatalogRequest.Close(nameOf(object)), closed -> {
            Runnable finish = () -> call.announceAndRespond(what, object, closed.closeToken() == 0 ? 0 : 1);
            call.ask(
                    MessageType.PARTITION_DESTROY,
                    isMap(object) ? call.allPartitions() : new int[0],
                    step -> step.string(object.name()),
                    reply -> {},
                    () -> {
                        if (call.hasFailed() || closed.closeToken() == 0) {
                            finish.run();
                        } else {
                            catalog.ask(
                                    new CatalogRequest.Remove(nameOf(object), closed.closeToken()),
                                    removed -> finish.run());
                        }
                    });
        });
    }

    private void list(Request request) {
        new FanOut(session, request).respond(response -> {
            response.begin();
            for (CatalogEntry entry : services.catalog().entries()) {
                String service =
                        entry.name().type().equals(Maps.TYPE) ? EventMessages.MAP_SERVICE : EventMessages.TOPIC_SERVICE;
                response.begin().string(service).string(entry.name().name()).end();
            }
            response.end();
        });
    }

    private boolean isDeclared(Subject object) {
        CatalogEntry entry = services.catalog().find(nameOf(object));
        return entry != null && entry.declared() && entry.isOpen();
    }

    static boolean exists(Services services, Subject object) {
        return services.catalog().find(nameOf(object)) != null;
    }

    /** Reads a name and a service. */
    static Subject nextObject(Request request) {
        String name = request.nextName();
        String service = request.message.nextString(ClientCalls.MAX_NAME_BYTES);
        return switch (service) {
            case EventMessages.MAP_SERVICE -> Subject.map(name);
            case EventMessages.TOPIC_SERVICE -> Subject.topic(name);
            default -> throw RequestException.unsupported("the service " + service + "; it has IMap and ITopic only");
        };
    }

    private static boolean isMap(Subject object) {
        return object.kind() == Subject.Kind.MAP;
    }

    private static ObjectName nameOf(Subject object) {
        return isMap(object) ? Maps.TYPE.named(object.name()) : new ObjectType("topic").named(object.name());
    }
}
