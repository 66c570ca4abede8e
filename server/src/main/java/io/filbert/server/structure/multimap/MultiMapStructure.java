package io.filbert.server.structure.multimap;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.event.ClientFeed;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.Subscription;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.lock.LockCalls;
import io.filbert.server.structure.map.MapListeners;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.shared.AddedBlock;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** MultiMap: its description, its listeners, and the operations of its other parts. */
public final class MultiMapStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("multimap");

    static final NumberKey COLLECTION_TYPE = NumberKey.ofWords("value-collection-type", List.of("SET", "LIST"));
    static final int LIST = COLLECTION_TYPE.words().indexOf("LIST");

    private static final BlockType KEYS = new BlockType(
            List.of(COLLECTION_TYPE),
            Map.of("entry-listeners", "remove it, and listen from a client", "user-code-namespace", "remove it"),
            Map.of(
                    "merge-policy", "a merge keeps the values of both sides",
                    "binary", "values are equal if their serialized forms are"));

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE,
            Set.of(Action.PUT, Action.REMOVE, Action.READ, Action.LISTEN, Action.LOCK),
            KEYS,
            MultiMapStructure::new);

    private static final int MAX_WORD_BYTES = 64;

    private final StoredMultiMap.All multiMaps;
    private final CollectionCalls<Pairs> calls;

    private MultiMapStructure(Engine engine, MapServices maps) {
        multiMaps = new StoredMultiMap.All(engine, maps.maps());
        calls = new CollectionCalls<>(engine, multiMaps, request -> new Pairs(engine, request));
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:multiMapService", multiMaps);
    }

    @Override
    public List<Operation> operations() {
        KeyCalls keyCalls = new KeyCalls(multiMaps, calls);
        Need toListen = Need.on(TYPE, Action.LISTEN);
        return Stream.of(
                        keyCalls.operations(),
                        new WholeCalls(calls).operations(),
                        new LockCalls(multiMaps.maps, multiMaps, keyCalls, request -> true)
                                .operations(
                                        MessageType.MULTI_MAP_LOCK,
                                        MessageType.MULTI_MAP_TRY_LOCK,
                                        MessageType.MULTI_MAP_UNLOCK,
                                        MessageType.MULTI_MAP_FORCE_UNLOCK,
                                        MessageType.MULTI_MAP_IS_LOCKED),
                        List.of(
                                onConnection(
                                        MessageType.MULTI_MAP_ADD_ENTRY_LISTENER,
                                        NONE,
                                        toListen,
                                        MultiMapStructure::listen),
                                onConnection(
                                        MessageType.MULTI_MAP_ADD_ENTRY_LISTENER_TO_KEY,
                                        NONE,
                                        toListen,
                                        MultiMapStructure::listen),
                                Listeners.removal(MessageType.MULTI_MAP_REMOVE_ENTRY_LISTENER, toListen),
                                onConnection(
                                        MessageType.DYNAMIC_CONFIG_ADD_MULTI_MAP_CONFIG,
                                        NONE,
                                        Need.CONFIG,
                                        MultiMapStructure::addBlock)))
                .flatMap(List::stream)
                .toList();
    }

    private static void listen(Session session, Request request) {
        MessageReader in = request.message;
        ObjectName name = TYPE.named(request.nextName());
        ByteBuffer key =
                request.type == MessageType.MULTI_MAP_ADD_ENTRY_LISTENER_TO_KEY ? ClientFeed.nextKey(in) : null;
        int interest =
                EventTypes.interest(EventTypes.ADDED | EventTypes.REMOVED | EventTypes.CLEARED, in.fixedByte(0) != 0);
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(
                                name, interest, in.fixedByte(1) != 0, key, null, MapListeners::writeEntryEvent));
    }

    /**
     * <pre>
     * | binary: 1 | backups: 4 | async backups: 4 | statistics: 1 | ...
     * | name | collection type | [listeners] | [rule] | merge policy | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        MessageReader in = request.message;
        new AddedBlock(session, request, TYPE, "addMultiMapConfig")
                .backups(in.fixedInt(1), in.fixedInt(5))
                .number(COLLECTION_TYPE, COLLECTION_TYPE.words().indexOf(in.nextString(MAX_WORD_BYTES)))
                .refuseNextList("entry listeners on the member")
                .nextRule()
                .ignoreNext()
                .refuseNext("a user code namespace")
                .submit(in.fixedByte(9) != 0);
    }
}
