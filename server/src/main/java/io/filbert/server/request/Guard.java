package io.filbert.server.request;

import io.filbert.object.NameKey;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.event.Subject;
import io.filbert.server.security.Access;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks each request of one connection against its user's permissions, before anything else looks at it. A type that
 * is not listed here is refused, so a new one cannot be served by oversight.
 */
final class Guard {
    /** What a type asks for. That of a map or a topic has the name as its first frame. */
    private record Need(Kind kind, Action action, @Nullable Action secondAction) {
        Need(Kind kind, Action action) {
            this(kind, action, null);
        }
    }

    private static final Need NOTHING = new Need(Kind.ALL, Action.ALL);
    private static final Map<MessageType, Need> NEEDS = new EnumMap<>(MessageType.class);

    // spotless:off
    static {
        need(NOTHING, "CLIENT_", "AUTHENTICATION AUTHENTICATION_CUSTOM PING STATISTICS ADD_CLUSTER_VIEW_LISTENER LOCAL_BACKUP_LISTENER TRIGGER_PARTITION_ASSIGNMENT");
        need(NOTHING, "CLIENT_", "ADD_PARTITION_LOST_LISTENER REMOVE_PARTITION_LOST_LISTENER ADD_MIGRATION_LISTENER REMOVE_MIGRATION_LISTENER");
        need(NOTHING, "CLIENT_", "GET_DISTRIBUTED_OBJECTS ADD_DISTRIBUTED_OBJECT_LISTENER REMOVE_DISTRIBUTED_OBJECT_LISTENER SEND_SCHEMA SEND_ALL_SCHEMAS FETCH_SCHEMA");
        need(NOTHING, "CLIENT_", "DEPLOY_CLASSES");
        need(NOTHING, "TRANSACTION_", "CREATE COMMIT ROLLBACK");
        need(NOTHING, "MAP_", "FETCH_NEAR_CACHE_INVALIDATION_METADATA");
        need(new Need(Kind.CONFIG, Action.ALL), "DYNAMIC_CONFIG_", "ADD_MAP_CONFIG");
        onMap(Action.READ, "GET GET_ALL GET_ENTRY_VIEW CONTAINS_KEY CONTAINS_VALUE SIZE IS_EMPTY KEY_SET VALUES ENTRY_SET FETCH_KEYS FETCH_ENTRIES");
        onMap(Action.READ, "KEY_SET_WITH_PREDICATE VALUES_WITH_PREDICATE ENTRIES_WITH_PREDICATE FETCH_WITH_QUERY");
        onMap(Action.READ, "KEY_SET_WITH_PAGING_PREDICATE VALUES_WITH_PAGING_PREDICATE ENTRIES_WITH_PAGING_PREDICATE");
        onMap(Action.AGGREGATE, "AGGREGATE AGGREGATE_WITH_PREDICATE");
        onMap(Action.PROJECTION, "PROJECT PROJECT_WITH_PREDICATE");
        onMap(Action.INDEX, "ADD_INDEX");
        need(new Need(Kind.MAP, Action.PUT, Action.REMOVE), "MAP_", "EXECUTE_ON_KEY SUBMIT_TO_KEY EXECUTE_ON_KEYS EXECUTE_ON_ALL_KEYS EXECUTE_WITH_PREDICATE");
        onMap(Action.PUT, "PUT PUT_WITH_MAX_IDLE SET SET_WITH_MAX_IDLE PUT_TRANSIENT PUT_TRANSIENT_WITH_MAX_IDLE PUT_IF_ABSENT PUT_IF_ABSENT_WITH_MAX_IDLE");
        onMap(Action.PUT, "TRY_PUT REPLACE REPLACE_IF_SAME PUT_ALL REPLACE_ALL FLUSH");
        onMap(Action.REMOVE, "REMOVE REMOVE_IF_SAME DELETE TRY_REMOVE EVICT EVICT_ALL CLEAR REMOVE_ALL SET_TTL");
        onMap(Action.LOCK, "LOCK TRY_LOCK UNLOCK FORCE_UNLOCK IS_LOCKED");
        onMap(Action.LISTEN, "ADD_ENTRY_LISTENER ADD_ENTRY_LISTENER_TO_KEY REMOVE_ENTRY_LISTENER ADD_NEAR_CACHE_INVALIDATION_LISTENER");
        onMap(Action.LISTEN, "ADD_ENTRY_LISTENER_WITH_PREDICATE ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE");
        onMap(Action.LISTEN, "ADD_PARTITION_LOST_LISTENER REMOVE_PARTITION_LOST_LISTENER");
        need(new Need(Kind.TOPIC, Action.PUBLISH), "TOPIC_", "PUBLISH PUBLISH_ALL");
        need(new Need(Kind.TOPIC, Action.LISTEN), "TOPIC_", "ADD_MESSAGE_LISTENER REMOVE_MESSAGE_LISTENER");
    }
    // spotless:on

    private final Access access;
    private final Services services;

    // The last map, and the actions that were allowed on it, so that a run of calls makes no garbage.
    private final NameKey name = new NameKey();
    private NameKey lastMap = new NameKey();
    private final Set<Action> allowedOnLastMap = EnumSet.noneOf(Action.class);

    Guard(Access access, Services services) {
        this.access = access;
        this.services = services;
    }

    /** Throws {@link RequestException}, and otherwise leaves the request's reader somewhere in its frames. */
    void check(Request request) {
        Need need = NEEDS.get(request.type);
        if (need == null) {
            checkObjects(request);
        } else if (need.kind == Kind.MAP) {
            checkMap(request.message, need);
        } else if (need.kind == Kind.TOPIC) {
            require(Kind.TOPIC, request.nextName(), need.action);
        } else if (need.kind == Kind.CONFIG && !access.allows(Kind.CONFIG)) {
            throw denied("'config'");
        }
    }

    private void checkMap(MessageReader message, Need need) {
        message.nextBytes();
        if (!name.set(message.buffer(), message.frameOffset(), message.frameLength())
                .equals(lastMap)) {
            allowedOnLastMap.clear();
            lastMap = new NameKey().set(message.buffer(), message.frameOffset(), message.frameLength());
        }
        checkLastMap(need.action);
        if (need.secondAction != null) {
            checkLastMap(need.secondAction);
        }
    }

    private void checkLastMap(Action action) {
        if (!allowedOnLastMap.contains(action)) {
            require(Kind.MAP, name.decode(), action);
            allowedOnLastMap.add(action);
        }
    }

    private void checkObjects(Request request) {
        switch (request.type) {
            case CLIENT_DESTROY_PROXY -> require(ObjectCalls.nextObject(request), Action.DESTROY);
            case CLIENT_CREATE_PROXY -> {} // Only the cluster knows whether it is new, so ObjectCalls asks for the
            // refusal.
            case CLIENT_CREATE_PROXIES -> {
                for (request.message.begin(); !request.message.skipEnd(); ) {
                    Subject object = ObjectCalls.nextObject(request);
                    if (!ObjectCalls.exists(services, object)) {
                        require(object, Action.CREATE);
                    }
                }
            }
            default -> throw RequestException.unsupported(MessageType.describe(request.message.type()));
        }
    }

    /** Null if the user may create the map or the topic. */
    @Nullable
    RequestException refusalToCreate(Subject object) {
        try {
            require(object, Action.CREATE);
            return null;
        } catch (RequestException refusal) {
            return refusal;
        }
    }

    private void require(Subject object, Action action) {
        require(object.kind() == Subject.Kind.MAP ? Kind.MAP : Kind.TOPIC, object.name(), action);
    }

    private void require(Kind kind, String objectName, Action action) {
        if (!access.allows(kind, objectName, action)) {
            throw denied("'" + action + "' on the " + kind + " '" + objectName + "'");
        }
    }

    private RequestException denied(String permission) {
        return new RequestException(
                ErrorCode.ACCESS_CONTROL, "The user '" + access.user() + "' lacks the permission " + permission);
    }

    private static void onMap(Action action, String types) {
        need(new Need(Kind.MAP, action), "MAP_", types);
    }

    private static void need(Need need, String prefix, String types) {
        for (String type : types.split(" ", -1)) {
            NEEDS.put(MessageType.valueOf(prefix + type), need);
        }
    }
}
