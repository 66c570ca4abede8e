package io.filbert.server.structure.replicated;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.MapWalks;
import io.filbert.server.structure.map.MapWalks.Scan;
import io.filbert.server.structure.shared.AddedBlock;
import io.filbert.server.structure.shared.BlockSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** ReplicatedMap: its description and settings, its calls on a whole map, and the operations of its other parts. */
public final class ReplicatedMapStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("replicatedmap");

    private static final int TYPE_CODE = 6;

    private static final BlockType KEYS = new BlockType(
                    List.of(),
                    Map.of(
                            "entry-listeners",
                            "remove it, and listen from a client",
                            "user-code-namespace",
                            "remove it"),
                    Map.of(
                            "in-memory-format", "entries are always kept and compared serialized",
                            "async-fillup", "a member never answers from a copy that is incomplete",
                            "merge-policy", "a merge adds the keys that the larger side lacks"))
            .withBackups(BlockConfig.MAX_BACKUPS);

    /** Files may name the last three actions, which guard nothing in Hazelcast either. */
    public static final StructureType DESCRIPTION = new StructureType(
            TYPE,
            Set.of(Action.PUT, Action.REMOVE, Action.READ, Action.LISTEN, Action.LOCK, Action.INDEX, Action.INTERCEPT),
            KEYS,
            ReplicatedMapStructure::new);

    private final MapServices services;
    private final Maps maps;

    private ReplicatedMapStructure(Engine engine, MapServices services) {
        this.services = services;
        maps = services.maps().sibling(TYPE, TYPE_CODE, engine.directory(TYPE, ReplicatedMapStructure::settingsOf));
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:replicatedMapService", maps);
    }

    /** Clients send the reads of a whole map to any one partition, and expect it to answer for all. */
    @Override
    public List<Operation> operations() {
        Need toRead = Need.on(TYPE, Action.READ);
        MapWalks walks = new MapWalks(services, maps);
        List<Operation> own = List.of(
                onConnection(MessageType.REPLICATED_MAP_SIZE, READ, toRead, walks::size),
                onConnection(MessageType.REPLICATED_MAP_IS_EMPTY, READ, toRead, walks::isEmpty),
                onConnection(MessageType.REPLICATED_MAP_KEY_SET, READ, toRead, walks.scan(Scan.KEYS)),
                onConnection(MessageType.REPLICATED_MAP_VALUES, READ, toRead, walks.scan(Scan.VALUES)),
                onConnection(MessageType.REPLICATED_MAP_ENTRY_SET, READ, toRead, walks.scan(Scan.ENTRIES)),
                onConnection(MessageType.REPLICATED_MAP_CONTAINS_VALUE, READ, toRead, walks.scan(Scan.SEARCH)),
                onConnection(MessageType.REPLICATED_MAP_CLEAR, WRITE, Need.on(TYPE, Action.REMOVE), walks::clear),
                onConnection(
                        MessageType.DYNAMIC_CONFIG_ADD_REPLICATED_MAP_CONFIG,
                        NONE,
                        Need.CONFIG,
                        ReplicatedMapStructure::addBlock));
        return Stream.of(own, new EntryCalls(maps).operations(), new EntryListeners(services).operations())
                .flatMap(List::stream)
                .toList();
    }

    private static MapSettings settingsOf(ObjectSettings settings) {
        BlockSettings block = BlockSettings.decode(settings);
        return new MapSettings(
                block.syncBackups(),
                block.asyncBackups(),
                block.minMembersToRead(),
                block.minMembersToWrite(),
                MergePolicy.PUT_IF_ABSENT,
                0,
                0,
                false,
                Eviction.NONE,
                List.of(),
                Set.of());
    }

    /**
     * <pre>
     * | async fill-up: 1 | statistics: 1 | ... | name | format | merge policy | [listeners] | [rule] | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        new AddedBlock(session, request, TYPE, "addReplicatedMapConfig")
                .backups(KEYS.backups(), 0)
                .ignoreNext()
                .ignoreNext()
                .refuseNextList("entry listeners on the member")
                .nextRule()
                .refuseNext("a user code namespace")
                .submit(request.message.fixedByte(1) != 0);
    }
}
