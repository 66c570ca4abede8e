package io.filbert.server.structure.set;

import io.filbert.object.Effect;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.store.Store;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.List;

/** One set on this member. */
final class StoredSet extends StoredObject {
    volatile int capacity;

    private final Store store;

    /** The sets on this member. */
    static final class All extends StoredObjects<BlockSettings, StoredSet> {
        private static final int TYPE_CODE = 3;

        All(Engine engine) {
            super(
                    engine.objects(),
                    SetStructure.TYPE,
                    TYPE_CODE,
                    engine.directory(SetStructure.TYPE, BlockSettings::decode));
        }

        @Override
        protected StoredSet create(StoredObject.Identity identity, BlockSettings settings) {
            return new StoredSet(identity, settings, objects().store());
        }

        @Override
        protected boolean reconfigure(StoredSet set, BlockSettings settings) {
            set.capacity = CollectionBlock.capacityOf(settings);
            return false;
        }
    }

    private StoredSet(Identity identity, BlockSettings settings, Store store) {
        super(identity, settings);
        this.store = store;
        capacity = CollectionBlock.capacityOf(settings);
    }

    /** Listeners get the item as a value, and so only if they have asked for it. */
    @Override
    public List<Effect> eventsOf(Effect effect) {
        if (effect.kind != Effect.Kind.ADDED && effect.kind != Effect.Kind.REMOVED) {
            return List.of();
        }
        ByteBuffer item = HeapMessageWriter.littleEndian(Entries.of(effect.key)).putInt(0, 0);
        Effect event = effect.as(effect.kind);
        event.key = new Key().wrap(store, item, 0, Data.HEADER_BYTES);
        event.value = new Value().wrap(item, 0, item.capacity());
        event.old = null;
        event.oldValue = effect.kind == Effect.Kind.REMOVED ? event.value : null;
        return List.of(event);
    }
}
