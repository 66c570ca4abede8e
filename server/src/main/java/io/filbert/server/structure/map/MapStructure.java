package io.filbert.server.structure.map;

import io.filbert.map.Maps;
import io.filbert.object.Reclaimer;
import io.filbert.query.Queries;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.security.RareWarning;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.processor.ProcessorCalls;
import io.filbert.server.structure.map.query.QueryCalls;
import io.filbert.server.usercode.QueryBridge;
import io.filbert.server.usercode.UserClasses;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** IMap: builds its parts, and gathers their operations. */
public final class MapStructure implements Structure {
    private static final long EXPIRY_PAUSE_MILLIS = 400;

    public final MapServices services;

    /** {@code control} runs work that is too slow for a worker, and needs no user code. */
    public MapStructure(Engine engine, MemberConfig config, UserClasses userClasses, Executor control) {
        MapCatalog catalog = new MapCatalog(config, engine.catalog(), control);
        Maps maps = new Maps(engine.objects(), engine.directory(Maps.TYPE, catalog::settingsOf));
        Queries queries = new Queries(
                maps,
                engine.schemas()::get,
                new QueryBridge(userClasses, map -> catalog.blockOf(map).extractors()),
                config.userCode().options().littleEndian(),
                new RareWarning(LoggerFactory.getLogger(Queries.class))::warn);
        services = new MapServices(engine, maps, catalog, queries, userClasses, new Claims(engine, maps));
    }

    @Override
    public Service service() {
        return new Service(Maps.TYPE, "hz:impl:mapService", services.maps());
    }

    @Override
    public List<Operation> operations() {
        return Stream.of(
                        new SingleKeyCalls(services).operations(),
                        new PartitionCalls(services).operations(),
                        new WholeMapCalls(services).operations(),
                        MapWalks.steps(services.maps()),
                        new MapListeners(services).operations(),
                        new ProcessorCalls(services).operations(),
                        QueryCalls.operations(services),
                        List.of(services.catalog().operation()))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Reclaimer.Source eviction() {
        return services.maps().headroom();
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inEachShard(
                EXPIRY_PAUSE_MILLIS,
                (shard, serves) -> services.maps().shardOf(shard).expirer().step(serves));
        upkeep.inEachShard(
                Claims.SWEEP_MILLIS, (shard, serves) -> services.claims().sweep(shard));
    }
}
