package io.filbert.server.structure.map;

import static java.util.Objects.requireNonNull;

import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.Reclaimer;
import io.filbert.protocol.MessageType;
import io.filbert.query.Queries;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.engine.call.Call;
import io.filbert.server.security.RareWarning;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.processor.InterceptedCalls;
import io.filbert.server.structure.map.processor.Interceptors;
import io.filbert.server.structure.map.processor.ProcessorCalls;
import io.filbert.server.structure.map.query.QueryCalls;
import io.filbert.server.structure.map.store.MapStores;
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

    private final MemberListeners listeners;

    /** {@code control} runs work that is too slow for a worker, and needs no user code. */
    public MapStructure(Engine engine, MemberConfig config, UserClasses userClasses, Executor control) {
        MapCatalog catalog = new MapCatalog(config, engine.catalog(), control, userClasses);
        ObjectDirectory<MapSettings> directory = engine.directory(Maps.TYPE, catalog::settingsOf);
        Maps maps = new Maps(engine.objects(), directory);
        MapStores stores = new MapStores(engine, maps, directory, userClasses.stores(), config.userCode());
        stores.attach(
                maps,
                map -> catalog.blockOf(map).mapStore(),
                (map, store) -> requireNonNull(userClasses.stores()).open(map, store));
        Queries queries = new Queries(
                maps,
                engine.schemas()::get,
                new QueryBridge(userClasses, map -> catalog.blockOf(map).extractors()),
                config.userCode().options().littleEndian(),
                new RareWarning(LoggerFactory.getLogger(Queries.class))::warn);
        Claims claims = new Claims(engine, maps);
        Interceptors interceptors = new Interceptors(engine, userClasses, claims);
        InterceptedCalls intercepted = new InterceptedCalls(engine, interceptors, claims, userClasses);
        services =
                new MapServices(engine, maps, catalog, queries, userClasses, claims, stores, interceptors, intercepted);
        listeners = new MemberListeners(engine, catalog, userClasses, control);
        maps.observeWith(map -> listeners.follow(map.name()));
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
                        services.stores().operations(),
                        Interceptors.operations(services),
                        List.of(services.catalog().operation(), listeners.step()))
                .flatMap(List::stream)
                .map(operation -> needsAllEntries(operation)
                        ? operation.behind(services.stores().calls::afterInitialLoad)
                        : operation)
                .toList();
    }

    @Override
    public void afterCreate(Call call, String name, Runnable then) {
        listeners.afterCreate(call, name, () -> services.stores().calls.afterCreate(call, name, then));
    }

    @Override
    public void beforeDestroy(Call call, String name, Runnable then) {
        services.stores().calls.flush(call, name, then);
    }

    @Override
    public Reclaimer.Source eviction() {
        return services.maps().headroom();
    }

    @Override
    public void start(Upkeep upkeep) {
        services.stores().start(upkeep);
        upkeep.inEachShard(
                EXPIRY_PAUSE_MILLIS,
                (shard, serves) -> services.maps().shardOf(shard).expirer().step(serves));
        upkeep.inEachShard(
                Claims.SWEEP_MILLIS, (shard, serves) -> services.claims().sweep(shard));
        upkeep.inEachShard(Claims.SWEEP_MILLIS, services.interceptedCalls()::sweep);
        upkeep.inMember(Claims.SWEEP_MILLIS, worker -> services.interceptors().sweep() || listeners.sweep());
    }

    /** Of those that run on the connection, all that read or write are about the whole map, but one. */
    private static boolean needsAllEntries(Operation operation) {
        return operation.access() != Operation.Access.NONE && operation.type() != MessageType.MAP_EXECUTE_ON_KEYS;
    }
}
