package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.inPartition;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.map.Maps;
import io.filbert.object.Outcome;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.store.Store;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Serves the call by which near caches check that they have missed no invalidation, for the maps of any structure. */
public record NearCacheCalls(Engine engine, Maps maps) {
    /** The one step that serves all structures. */
    Operation step() {
        return inPartition(MessageType.PARTITION_NEAR_CACHE_METADATA, NONE, Need.NOTHING, this::writeMetadata);
    }

    /** The client names the member that it wants to hear from, which is reached through one of its partitions. */
    public void fetchMetadata(Session session, Request request) {
        MessageReader in = request.message;
        UUID member = in.fixedUuid(0);
        List<ClusterMember> owners = engine.membership().current().view().owners();
        // For a member that owns none, another's answer is as good: the client gets that one anyway.
        int partition =
                Math.max(0, owners.stream().map(ClusterMember::id).toList().indexOf(member));
        List<String> names = new ArrayList<>();
        for (in.begin(); !in.skipEnd() && names.size() < Store.MAX_KEYSPACES; ) {
            names.add(request.nextName());
        }
        Outbox out = session.worker.outbox;
        int mark = out.position();
        MapWalks.putTypeCode(
                maps, out.beginRequest(MessageType.PARTITION_NEAR_CACHE_METADATA, request.correlationId, partition));
        names.forEach(out::string);
        int responseType = request.type.id() + 1;
        session.submit(
                partition,
                mark,
                reply -> session.post(() -> {
                    if (!reply.asResponse().isError()) {
                        reply.bytes.putInt(reply.start + Frames.TYPE_OFFSET, responseType);
                    }
                    session.send(reply);
                }));
    }

    private Outcome writeMetadata(Request request, Outbox out) {
        ObjectType type = MapWalks.mapsOf(request, 0, maps).type();
        Set<ObjectName> names = new LinkedHashSet<>();
        while (request.message.hasNext()) {
            names.add(type.named(request.nextName()));
        }
        engine.events().writeNearCacheMetadata(names, out);
        return engine.events().emitter().isReady() ? Outcome.APPLIED : Outcome.NOT_READY;
    }
}
