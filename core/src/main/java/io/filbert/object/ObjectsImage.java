package io.filbert.object;

import io.filbert.store.StoreImage;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.index.Keyspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Saves a member's objects with their store, and loads them in the next process. Records name their object by its
 * keyspace's id, so each object must get that id again. No other thread uses the objects meanwhile.
 *
 * <pre>
 * | objects: id, type code and name | store | for each object: its state by partition, and what it derives from its entries |
 * </pre>
 */
public final class ObjectsImage {
    record Name(byte typeCode, NameKey key) {}

    private static final int END = -1;

    private final ObjectStore objects;
    private final ImageInput in;
    private final Map<Name, Keyspace> saved = new LinkedHashMap<>();

    /** Sets the ids aside. It comes before the catalog makes any object. */
    public ObjectsImage(ObjectStore objects, ImageInput in) throws IOException {
        this.objects = objects;
        this.in = in;
        for (int count = in.readInt(); count > 0; count--) {
            Keyspace keyspace = objects.store().addKeyspace(in.readInt());
            keyspace.pin();
            saved.put(new Name(in.readByte(), new NameKey().set(in.readText()).freeze()), keyspace);
        }
        objects.setAside.putAll(saved);
    }

    /** See {@link StoreImage#settle}. */
    public static void settle(ObjectStore objects) {
        objects.all().forEach(object -> object.siblings.settle(object));
        StoreImage.settle(objects.store());
    }

    /** They have to be settled. */
    public static void save(ObjectStore objects, ImageOutput out) throws IOException {
        List<StoredObject> all = List.copyOf(objects.all());
        out.writeInt(all.size());
        for (StoredObject object : all) {
            out.writeInt(object.keyspace().id());
            out.writeByte(object.typeCode());
            out.writeText(object.name());
        }
        StoreImage.save(objects.store(), out);
        out.writeLong(objects.nowMillis());
        for (StoredObject object : all) {
            object.saveDerived(out);
            for (int partition = 0; partition < objects.store().partitionCount(); partition++) {
                EffectWriter state = new EffectWriter(0);
                synchronized (objects.store().shardOf(partition)) {
                    object.copyUnderivedState(partition, state);
                }
                if (state.length > 0) {
                    out.writeInt(partition);
                    out.writeArray(Arrays.copyOf(state.effects, state.length));
                }
            }
            out.writeInt(END);
        }
    }

    /** Follows the catalog's restoration, from which the objects have their settings. It writes nothing to the heaps. */
    public void load() throws IOException {
        List<StoredObject> all = new ArrayList<>();
        saved.keySet().forEach(name -> all.add(objects.ofType(name.typeCode).get(name.key)));
        StoreImage.load(objects.store(), in);
        EffectReader effects = new EffectReader(objects);
        effects.ageBy(objects.nowMillis() - in.readLong());
        for (StoredObject object : all) {
            object.loadDerived(in);
            for (int partition; (partition = in.readInt()) != END; ) {
                synchronized (objects.store().shardOf(partition)) {
                    for (effects.wrap(ByteBuffer.wrap(in.readArray())); effects.next(); ) {
                        object.applyState(partition, effects);
                    }
                }
            }
        }
    }

    /** Follows {@link #load}, once the heaps may change. The catalog can be a step ahead of what was saved. */
    public void resume() {
        for (Keyspace keyspace : saved.values()) {
            StoredObject object = objects.of(keyspace);
            object.resumed();
            keyspace.unpin();
            object.siblings.settle(object);
        }
    }
}
