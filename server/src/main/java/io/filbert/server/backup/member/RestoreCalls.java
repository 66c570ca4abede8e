package io.filbert.server.backup.member;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.map.Maps;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Restorer;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.backup.format.Capabilities;
import io.filbert.server.backup.format.RecordInput;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The calls of {@code filbert restore}. It creates and destroys objects, and sends schemas, as any client does. An object
 * is named by two frames: its type and its name.
 *
 * <pre>
 * RESTORE_DESCRIBE                                                answered with the Capabilities
 * RESTORE_COUNT     | the command's clock: 8 | objects |          answered with 8 bytes for each: what it has in the partition
 * RESTORE_SETTINGS  | block | an ObjectSettings |                 answered with whether those are in force
 * RESTORE_WRITE     | the command's clock: 8 | object | records |
 * </pre>
 */
final class RestoreCalls {
    private final Engine engine;
    private final CommandClocks clocks = new CommandClocks();

    RestoreCalls(Engine engine) {
        this.engine = engine;
    }

    List<Operation> operations() {
        return List.of(
                onConnection(MessageType.RESTORE_DESCRIBE, NONE, Need.ALL, this::describe),
                inPartition(MessageType.RESTORE_COUNT, NONE, Need.ALL, this::count),
                onConnection(MessageType.RESTORE_SETTINGS, NONE, Need.ALL, this::addSettings),
                inPartition(MessageType.RESTORE_WRITE, WRITE, Need.ALL, this::write)
                        .decodedBy(request -> request.nextObject(nextStructure(request))));
    }

    private void describe(Session session, Request request) {
        List<Capabilities.Kind> kinds = engine.services()
                .map(service -> {
                    StoredObjects<?, ?> stored = service.stored();
                    return new Capabilities.Kind(
                            service.type(), service.service(), stored != null, stored != null && stored.isSpread());
                })
                .toList();
        Capabilities capabilities = new Capabilities(
                engine.budget().maxValueBytes(),
                kinds,
                engine.membership().current().view().members().size(),
                engine.catalog().agreement().inForce().configuration());
        session.respond(request)
                .bytes(Encoder.encode(Capabilities.class, capabilities))
                .endMessage();
    }

    private Outcome count(Request request, Outbox out) {
        leadOver(request);
        while (request.message.hasNext()) {
            StoredObjects<?, ?> structure = nextStructure(request);
            NameKey name = request.nextNameKey();
            // Looking it up would make it, and nothing is stored in an object that the catalog lacks.
            boolean listed = engine.catalog().find(structure.type().named(name.decode())) != null;
            out.putLong(listed ? contentsOf(structure, structure.get(name), request.partition) : 0);
        }
        return Outcome.APPLIED;
    }

    /** Its entries, or 1 if it has only state. What a spread object has beside its entries, such as an index, is no content. */
    private long contentsOf(StoredObjects<?, ?> structure, StoredObject object, int partition) {
        long entries = object.keyspace().size(partition);
        if (entries > 0 || structure.isSpread()) {
            return entries;
        }
        EffectReader state = new EffectReader(engine.objects());
        for (state.wrap(engine.objects().shardOf(partition).replicator().stateOf(object, partition)); state.next(); ) {
            if (object.isLasting(state.kind())) {
                return 1;
            }
        }
        return 0;
    }

    /** A block of that name that the cluster has already stays, as it does in a merge. So do an object's own settings. */
    private void addSettings(Session session, Request request) {
        ObjectName block = nextStructure(request).type().named(request.nextName());
        ObjectSettings settings = checkedSettings(block.type(), request.message.nextSlice());
        ObjectSettings present = engine.catalog().block(block);
        Call call = new Call(session, request);
        if (settings.own() != null) {
            call.askCatalog(
                    new CatalogRequest.Define(block, settings, false),
                    defined -> call.respond(out ->
                            out.putBoolean(engine.catalog().settingsOf(block).equals(settings))));
        } else if (present != null) {
            call.respond(out -> out.putBoolean(present.equals(settings)));
        } else {
            call.askCatalog(
                    new CatalogRequest.AddBlock(block, settings), added -> call.respond(out -> out.putBoolean(true)));
        }
    }

    /** Every member will read them, and none could refuse them then. */
    private static ObjectSettings checkedSettings(ObjectType type, ByteBuffer bytes) {
        try {
            ObjectSettings settings = Decoder.decode(ObjectSettings.class, bytes);
            if ((settings.syncBackups() | settings.asyncBackups()) < 0
                    || (long) settings.syncBackups() + settings.asyncBackups() > BlockConfig.MAX_BACKUPS) {
                throw new IllegalArgumentException("a wrong number of backups");
            }
            if (!type.equals(Maps.TYPE)) {
                return BlockCodec.encode(BlockCodec.decodePlain(settings)).as(settings.own());
            }
            MapConfig block = BlockCodec.decode(settings);
            block.indexes().forEach(index -> requireNonNull(index.toSpec()));
            return BlockCodec.encode(block);
        } catch (IllegalArgumentException malformed) {
            throw RequestException.malformed("settings that cannot be read");
        }
    }

    /** It goes on where it has had to wait. Sending it again after later ones is harmless if those are sent again too. */
    private Outcome write(Request request, Outbox out) {
        ObjectStore objects = engine.objects();
        ObjectShard shard = objects.shardOf(request.partition);
        StoredObject object = request.object(StoredObject.class);
        ByteBuffer records = request.message.nextSlice();
        long lead = leadOver(request);
        Outcome admission = shard.admit(object, request.partition, Math.max(1, records.remaining() - request.progress));
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        Restorer restorer = new Restorer(objects, object, request.partition, request.client);
        EffectReader effect = new EffectReader(objects);
        try {
            RecordInput in = new RecordInput(records, lead);
            for (in.seek(request.progress); in.next(); request.progress = in.position()) {
                show(in, effect);
                if (!restorer.apply(effect)) {
                    return shard.needsRoom(in.keyBytes() + in.valueBytes());
                }
            }
            return Outcome.APPLIED;
        } catch (IllegalArgumentException malformed) {
            throw RequestException.malformed(String.valueOf(malformed.getMessage()));
        }
    }

    /** A batch may have waited, for example for a failover, and that must not put its deadlines off. */
    private long leadOver(Request request) {
        return clocks.lead(
                request.client, request.message.fixedLong(0), engine.objects().nowMillis());
    }

    private void show(RecordInput in, EffectReader effect) {
        if (!in.isChange()) {
            throw new IllegalArgumentException("a record that is no change");
        }
        boolean isState = in.kind() == RecordLayout.STATE;
        int kind = isState ? in.stateKind() : in.kind() == RecordLayout.REMOVE ? EffectFormat.REMOVE : EffectFormat.PUT;
        long ageMillis = isState ? engine.objects().nowMillis() - in.madeAtMillis() : 0;
        effect.show(kind, in.buffer(), in.keyAt(), in.keyBytes(), in.valueBytes(), ageMillis);
        in.readMeta(effect.meta);
    }

    private StoredObjects<?, ?> nextStructure(Request request) {
        String label = request.nextName();
        return engine.services()
                .filter(service -> service.type().label().equals(label))
                .<StoredObjects<?, ?>>mapMulti((service, found) -> {
                    if (service.stored() != null) {
                        found.accept(service.stored());
                    }
                })
                .findAny()
                .orElseThrow(() -> RequestException.unsupported("restoring a " + label));
    }
}
