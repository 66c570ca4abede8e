package io.filbert.server.structure.lock;

import io.filbert.map.Maps;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.store.Backing;
import java.util.ArrayList;
import java.util.List;

/** The locks on a map's keys, and the upkeep of all key locks. */
public final class LockStructure implements Structure {
    private static final long LEASES_PAUSE_MILLIS = 100;

    private final Maps maps;
    private final Claims claims;
    private final ClientLiveness liveness;

    public LockStructure(MapStructure mapStructure) {
        maps = mapStructure.services.maps();
        claims = mapStructure.services.claims();
        liveness = new ClientLiveness(maps);
    }

    @Override
    public List<Operation> operations() {
        List<Operation> all = new ArrayList<>(new LockCalls(maps, maps, claims, this::isFree)
                .operations(
                        MessageType.MAP_LOCK,
                        MessageType.MAP_TRY_LOCK,
                        MessageType.MAP_UNLOCK,
                        MessageType.MAP_FORCE_UNLOCK,
                        MessageType.MAP_IS_LOCKED));
        all.add(liveness.operation());
        return all;
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inEachShard(
                LEASES_PAUSE_MILLIS,
                (shard, serves) -> maps.shardOf(shard).locks().step(serves));
        upkeep.inMember(ClientLiveness.ROUND_MILLIS, liveness::round);
    }

    private boolean isFree(Request request) {
        return !(MapServices.mapOf(request).backed instanceof Backing backing && !backing.visits.letsPass(request))
                && claims.letsPass(request);
    }
}
