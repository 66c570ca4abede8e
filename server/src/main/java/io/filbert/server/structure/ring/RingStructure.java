package io.filbert.server.structure.ring;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.onConnection;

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
import io.filbert.server.engine.Upkeep;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.shared.AddedBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Ringbuffer: its description, and the operations of its parts. */
public final class RingStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("ringbuffer");

    static final NumberKey CAPACITY =
            new NumberKey("capacity", 10_000, items -> items > 0, "write the most items, which is at least 1");
    static final NumberKey TTL_SECONDS =
            new NumberKey("time-to-live-seconds", 0, seconds -> seconds >= 0, "write seconds, or 0 for forever");

    private static final BlockType KEYS = new BlockType(
            List.of(CAPACITY, TTL_SECONDS),
            Map.of(
                    "ringbuffer-store", "remove it, and turn 'persistence' on to keep the items",
                    "user-code-namespace", "remove it"),
            Map.of(
                    "in-memory-format", "items are always kept serialized",
                    "merge-policy", "a merge keeps the larger side's item for each sequence"));

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(Action.PUT, Action.READ), KEYS, RingStructure::new);

    private static final long TRIM_PAUSE_MILLIS = 400;

    private final MapServices services;
    private final StoredRings rings;

    private RingStructure(Engine engine, MapServices services) {
        this.services = services;
        rings = new StoredRings(engine);
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:ringbufferService", rings);
    }

    @Override
    public List<Operation> operations() {
        List<Operation> all = new ArrayList<>(new RingCalls(rings).operations());
        all.add(onConnection(
                MessageType.RINGBUFFER_READ_MANY,
                READ,
                Need.on(TYPE, Action.READ),
                (session, request) -> new BatchRead(services, session, request).step()));
        all.add(onConnection(
                MessageType.DYNAMIC_CONFIG_ADD_RINGBUFFER_CONFIG, NONE, Need.CONFIG, RingStructure::addBlock));
        return all;
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inEachShard(TRIM_PAUSE_MILLIS, rings::trim);
    }

    /**
     * <pre>
     * | capacity: 4 | backups: 4 | async backups: 4 | time-to-live: 4 | ... |
     * | name | format | [store] | [rule] | merge policy | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        MessageReader in = request.message;
        new AddedBlock(session, request, TYPE, "addRingBufferConfig")
                .number(CAPACITY, in.fixedInt(0))
                .backups(in.fixedInt(4), in.fixedInt(8))
                .number(TTL_SECONDS, in.fixedInt(12))
                .ignoreNext()
                .refuseNextStore("a ringbuffer store")
                .nextRule()
                .ignoreNext()
                .refuseNext("a user code namespace")
                .submit(true);
    }
}
