package io.filbert.server.engine;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Standing;
import io.filbert.object.CatalogDirectory;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.ObjectStore;
import io.filbert.object.Reclaimer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.engine.call.ClientCalls;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.call.Membership;
import io.filbert.server.engine.call.ObjectCalls;
import io.filbert.server.engine.call.Schemas;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.engine.executor.Poll;
import io.filbert.server.security.Users;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The member-wide parts that every structure runs on. Thread-safe once its structures are {@linkplain #install installed}. */
public final class Engine {
    /**
     * What the engine is given. It has no sockets, and reads no clock but this one.
     *
     * @param catalogRequests hands a request to the cluster, from any thread and without waiting
     */
    public record Parts(
            String clusterName,
            ObjectStore objects,
            Routing routing,
            Catalog catalog,
            BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> catalogRequests,
            Users users,
            int maxConnections,
            EventHub events,
            BufferBudget budget,
            LongSupplier nanoClock) {}

    public final Parts parts;

    private final Membership membership;
    private final WaiterBudget waiters;
    private final Schemas schemas;
    private List<Structure> structures = List.of();
    private Operations operations = new Operations(List.of());
    private Reclaimer.@Nullable Source eviction;

    public Engine(Parts parts) {
        this.parts = parts;
        membership = new Membership(parts.maxConnections);
        waiters = new WaiterBudget(parts.budget.limitBytes());
        schemas = new Schemas(parts.catalogRequests);
    }

    /** Called once, before there is a worker. */
    public void install(List<Structure> all) {
        structures = List.copyOf(all);
        eviction = all.stream()
                .map(Structure::eviction)
                .filter(Objects::nonNull)
                .findAny()
                .orElseThrow();
        operations = new Operations(Stream.concat(
                        Stream.of(
                                ClientCalls.operations(),
                                new ObjectCalls(this).operations(),
                                Listeners.operations(parts.events),
                                List.of(Poll.operation(this))),
                        all.stream().map(Structure::operations))
                .flatMap(List::stream)
                .toList());
    }

    /** Starts the background work. {@code homes} names the worker that does it in each shard. */
    public void start(List<Worker> workers, Function<Shard, Worker> homes) {
        Upkeep upkeep = new Upkeep(workers, homes);
        upkeep.start();
        structures.forEach(structure -> structure.start(upkeep));
    }

    /** This and the next two are called on the control thread. */
    public void viewChanged(ClusterMember self, ClusterView view) {
        parts.events.viewChanged(view.members());
        membership.update(self, view);
    }

    /** Says that the cluster has gone on without this member. */
    public void dropped() {
        parts.events.dropped();
        membership.disconnectAll();
    }

    public void catalogChanged(CatalogChanges changes) {
        changes.schemas().forEach(schemas::add);
        structures.forEach(structure -> structure.catalogChanged(changes));
        parts.objects.follow(changes);
        parts.budget.limitValuesTo(parts.catalog.agreement().inForce().maxValueBytes());
    }

    /** Has a structure's objects follow the cluster's catalog. */
    public <S> ObjectDirectory<S> directory(ObjectType type, Function<ObjectSettings, S> decoder) {
        return new CatalogDirectory<>(type, parts.catalog, decoder, parts.catalogRequests);
    }

    public <S extends Structure> S structure(Class<S> type) {
        return structures.stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findAny()
                .orElseThrow();
    }

    public List<Structure> structures() {
        return structures;
    }

    public Operations operations() {
        return operations;
    }

    public Reclaimer.Source eviction() {
        return requireNonNull(eviction);
    }

    public ObjectStore objects() {
        return parts.objects;
    }

    public Store store() {
        return parts.objects.store();
    }

    public Catalog catalog() {
        return parts.catalog;
    }

    public EventHub events() {
        return parts.events;
    }

    public BufferBudget budget() {
        return parts.budget;
    }

    public Membership membership() {
        return membership;
    }

    public WaiterBudget waiters() {
        return waiters;
    }

    public Schemas schemas() {
        return schemas;
    }

    public long nanoTime() {
        return parts.nanoClock.getAsLong();
    }

    public int memberCount() {
        return parts.routing.memberCount();
    }

    /** Under which table this member serves. Ask it under a partition's lock. */
    public Standing standing() {
        return parts.routing.standing();
    }

    public Routing routing() {
        return parts.routing;
    }

    public Stream<Structure.Service> services() {
        return structures.stream().map(Structure::service).filter(Objects::nonNull);
    }
}
