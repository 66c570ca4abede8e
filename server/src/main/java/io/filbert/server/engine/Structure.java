package io.filbert.server.engine;

import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.ObjectType;
import io.filbert.object.Reclaimer;
import io.filbert.object.StoredObjects;
import io.filbert.server.engine.call.Call;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data structure, such as IMap. It says what its messages mean, and the engine does the rest: permissions, routing,
 * waiting, events, the catalog and, for its {@link StoredObjects}, backups and migration.
 */
public interface Structure {
    /**
     * The objects of a structure, as clients create, list and destroy them.
     *
     * @param service the name by which the protocol knows them
     * @param stored null if they have no contents
     * @param isListed whether clients see them among the distributed objects
     */
    record Service(
            ObjectType type, String service, @Nullable StoredObjects<?, ?> stored, boolean isListed) {
        public Service(ObjectType type, String service, @Nullable StoredObjects<?, ?> stored) {
            this(type, service, stored, true);
        }
    }

    List<Operation> operations();

    /** Null if it only adds calls on another structure's objects. */
    default @Nullable Service service() {
        return null;
    }

    /** Its means to evict entries when memory is short. Exactly one of a member's structures has them. */
    default Reclaimer.@Nullable Source eviction() {
        return null;
    }

    /** Hears of an update of the catalog before its objects do, on the control thread. */
    default void catalogChanged(CatalogChanges changes) {}

    /** Starts its background work. */
    default void start(Upkeep upkeep) {}

    /** Goes on, on the call's worker, once an object that a client has asked for is ready. It may fail the call first. */
    default void afterCreate(Call call, String name, Runnable then) {
        then.run();
    }

    /** Likewise before an object is emptied for good. It takes no writes meanwhile, and stays if the call has failed. */
    default void beforeDestroy(Call call, String name, Runnable then) {
        then.run();
    }
}
