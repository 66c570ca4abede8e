package io.filbert.server.request;

import io.filbert.cluster.ClusterMember;
import io.filbert.map.MapName;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.event.Announcement;
import io.filbert.server.event.EventMessages;
import io.filbert.server.event.Subject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Serves one connection's calls that create, list and destroy maps and topics. */
final class ObjectCalls {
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

    /**
     * The owner of the name's partition is asked first, so that only one of several creators goes on. That owner may
     * have joined after the object was created, so the object is new only if no other member knows it either.
     */
    private void create(Request request) {
        Subject object = nextObject(request);
        FanOut call = new FanOut(session, request);
        if (isDeclaredHere(services, object)) {
            call.respond(response -> {});
            return;
        }
        RequestException refusal = session.guard == null ? null : session.guard.refusalToCreate(object);
        if (refusal != null) {
            admitIfKnown(call, object, request.correlationId, refusal);
            return;
        }
        boolean isMap = object.kind() == Subject.Kind.MAP;
        MessageType step = isMap ? MessageType.PARTITION_DECLARE_MAP : MessageType.PARTITION_DECLARE_TOPIC;
        Consumer<MessageWriter> name = out -> out.string(object.name());
        boolean[] known = {false};
        Consumer<MessageReader> gather = reply -> known[0] |= reply.fixedByte(0) != 0;
        Runnable finish = () -> {
            if (known[0] || call.hasFailed()) {
                call.respond(response -> {});
            } else {
                call.announceAndRespond(isMap ? Announcement.MAP_CREATED : Announcement.TOPIC_CREATED, object, 1);
            }
        };
        int home = call.partitionOf(object);
        call.ask(step, new int[] {home}, name, gather, () -> {
            List<ClusterMember> owners = call.owners();
            int[] others = IntStream.of(call.onePartitionPerMember())
                    .filter(partition -> !known[0] && !owners.get(partition).equals(owners.get(home)))
                    .toArray();
            call.ask(step, others, name, gather, finish);
        });
    }

    /** Clients ask to create every map that they use, so one that any member knows needs no permission. */
    private void admitIfKnown(FanOut call, Subject object, long correlationId, RequestException refusal) {
        Set<String> maps = new HashSet<>();
        Set<String> topics = new HashSet<>();
        askNames(call, maps, topics, () -> {
            if (call.hasFailed() || (object.kind() == Subject.Kind.MAP ? maps : topics).contains(object.name())) {
                call.respond(response -> {});
            } else {
                session.dispatcher.replies.error(correlationId, refusal, null);
            }
        });
    }

    /** A client that meets a restarted cluster names the objects that it still uses. Listeners are not told. */
    private void createAgain(Request request) {
        MessageReader message = request.message;
        message.begin();
        while (!message.skipEnd()) {
            int nameAt = message.position();
            MapName name = request.nextMapName();
            String service = message.nextString(ClientCalls.MAX_NAME_BYTES);
            if (service.equals(EventMessages.MAP_SERVICE)) {
                services.maps().declare(name);
            } else if (service.equals(EventMessages.TOPIC_SERVICE)) {
                message.seek(nameAt);
                services.events().topics().declare(request.nextName());
                message.nextBytes();
            }
        }
        new FanOut(session, request).respond(response -> {});
    }

    private void destroy(Request request) {
        Subject object = nextObject(request);
        FanOut call = new FanOut(session, request);
        boolean isMap = object.kind() == Subject.Kind.MAP;
        boolean[] known = {isDeclaredHere(services, object)};
        call.ask(
                isMap ? MessageType.PARTITION_DESTROY : MessageType.PARTITION_FORGET_TOPIC,
                isMap ? call.allPartitions() : call.onePartitionPerMember(),
                step -> step.string(object.name()),
                reply -> known[0] |= reply.fixedByte(0) != 0,
                () -> call.announceAndRespond(
                        isMap ? Announcement.MAP_DESTROYED : Announcement.TOPIC_DESTROYED, object, known[0] ? 1 : 0));
    }

    private void list(Request request) {
        FanOut call = new FanOut(session, request);
        Set<String> maps = new TreeSet<>();
        Set<String> topics = new TreeSet<>();
        askNames(
                call,
                maps,
                topics,
                () -> call.respond(response -> {
                    response.begin();
                    writeObjects(response, EventMessages.MAP_SERVICE, maps);
                    writeObjects(response, EventMessages.TOPIC_SERVICE, topics);
                    response.end();
                }));
    }

    private void askNames(FanOut call, Set<String> maps, Set<String> topics, Runnable then) {
        maps.addAll(services.maps().names());
        topics.addAll(services.events().topics().names());
        Consumer<MessageReader> gather = reply -> {
            readNames(reply, maps);
            readNames(reply, topics);
        };
        call.ask(MessageType.PARTITION_OBJECT_NAMES, call.onePartitionPerMember(), step -> {}, gather, then);
    }

    static boolean isDeclaredHere(Services services, Subject object) {
        return object.kind() == Subject.Kind.MAP
                ? services.maps().isDeclared(new MapName().set(object.name()))
                : services.events().topics().isDeclared(object.name());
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

    private static void readNames(MessageReader reply, Set<String> names) {
        reply.begin();
        while (!reply.skipEnd()) {
            names.add(reply.nextString(ClientCalls.MAX_NAME_BYTES));
        }
    }

    private static void writeObjects(MessageWriter out, String service, Set<String> names) {
        names.forEach(name -> out.begin().string(service).string(name).end());
    }
}
