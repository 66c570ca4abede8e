package io.filbert.server.structure.flake;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectType;
import io.filbert.cluster.table.Standing;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.AddedBlock;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * FlakeIdGenerator. Three things keep an id from being given twice, each for when the one before has failed.
 *
 * <ol>
 *   <li>A batch begins after the last id, which is replicated and stored like any entry. No clock matters to that.
 *   <li>A generator without that entry begins after all that an earlier cluster or owner could have taken from the future.
 *   <li>The node id is drawn when a cluster is founded, and moves on with every event that can lose or outdate the entry:
 *       a change of members, and the generator's destruction.
 * </ol>
 *
 * So only a restart that loses everything and also sets the clock back is left to chance, and that is one in 32,768.
 */
public final class FlakeIdStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("flake-id-generator");

    private static final String IN_CLIENTS = "clients have their own setting";

    private static final BlockType KEYS = new BlockType(
                    List.of(IdLayout.SEQUENCE_BITS, IdLayout.NODE_BITS, IdLayout.NODE_OFFSET, IdLayout.FUTURE),
                    Map.of(),
                    Map.of("prefetch-count", IN_CLIENTS, "prefetch-validity-millis", IN_CLIENTS))
            .with(IdLayout.EPOCH)
            .finishedBy(IdLayout::check);

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(Action.MODIFY), KEYS, engine -> new FlakeIdStructure(engine));

    private final Engine engine;
    private final Generators generators;
    private final Function<Shard, ItemKey> keys;

    private FlakeIdStructure(Engine engine) {
        this.engine = engine;
        generators = new Generators(engine);
        keys = ItemKey.byShard(engine.store());
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:flakeIdGeneratorService", generators);
    }

    @Override
    public List<Operation> operations() {
        return List.of(
                Operation.inPartition(
                                MessageType.FLAKE_ID_GENERATOR_NEW_ID_BATCH,
                                WRITE,
                                Need.on(TYPE, Action.MODIFY),
                                this::newBatch)
                        .on(generators)
                        .routedByName(),
                Operation.onConnection(
                        MessageType.DYNAMIC_CONFIG_ADD_FLAKE_ID_GENERATOR_CONFIG,
                        NONE,
                        Need.CONFIG,
                        FlakeIdStructure::addBlock));
    }

    private Outcome newBatch(Request request, Outbox out) {
        int asked = request.message.fixedInt(0);
        if (asked < 1) {
            throw RequestException.malformed("a batch of " + asked + " ids");
        }
        Generator generator = request.object(Generator.class);
        CatalogEntry entry = generator.isOpen() ? engine.catalog().find(generator.objectName()) : null;
        if (entry == null) {
            return Outcome.NOT_READY;
        }
        Standing standing = engine.standing();
        try {
            return generator.give(
                    asked,
                    standing.branch() + standing.membersVersion() + entry.id(),
                    standing.hasMajority(),
                    new Words(engine.objects(), keys, request.partition, request.client),
                    out);
        } catch (ArithmeticException overflow) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "The time no longer fits into the ids of the " + generator.objectName()
                            + "; see its epoch-start, bits-sequence and bits-node-id");
        }
    }

    /**
     * <pre>
     * | prefetch count: 4 | prefetch validity: 8 | statistics: 1 | node id offset: 8 | epoch: 8 |
     * | sequence bits: 4 | node id bits: 4 | allowed future: 8 | name |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        MessageReader in = request.message;
        new AddedBlock(session, request, TYPE, "addFlakeIdGeneratorConfig")
                .refuseIf(in.fixedLong(13) > Integer.MAX_VALUE, "a node id offset of more than 31 bits")
                .number(IdLayout.NODE_OFFSET, (int) Math.max(-1, in.fixedLong(13)))
                .number(IdLayout.EPOCH, in.fixedLong(21))
                .number(IdLayout.SEQUENCE_BITS, in.fixedInt(29))
                .number(IdLayout.NODE_BITS, in.fixedInt(33))
                .number(IdLayout.FUTURE, (int) Math.max(-1, Math.min(in.fixedLong(37), Integer.MAX_VALUE)))
                .submit(in.fixedByte(12) != 0, KEYS);
    }
}
