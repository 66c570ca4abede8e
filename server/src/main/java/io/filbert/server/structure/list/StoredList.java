package io.filbert.server.structure.list;

import io.filbert.failure.JavaHeap;
import io.filbert.object.Effect;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One list on this member. Clients choose its partition, so its {@link Order} goes by partition, under that partition's lock,
 * although only one is ever in use. The state of its own effects is a run of {@link Place places}:
 *
 * <pre>
 * CUT:  | the new stretch | the one that it follows |
 * JOIN: | the stretch that goes |
 * CUTS: | all stretches but the first, in order |
 * </pre>
 */
final class StoredList extends StoredObject {
    static final int CUT = EffectFormat.FIRST_STATE_KIND;
    static final int JOIN = CUT + 1;
    static final int CUTS = CUT + 2;

    private static final int KEY_BYTES = Data.HEADER_BYTES + Place.BYTES;
    private static final byte[] NOTHING = {};

    volatile int capacity;

    final All lists;
    private final Map<Integer, Order> orders = new ConcurrentHashMap<>(2);

    /** The lists on this member. */
    static final class All extends StoredObjects<BlockSettings, StoredList> {
        private static final int TYPE_CODE = 4;

        /** Backups count. */
        final AtomicLong cuts = new AtomicLong();

        private final Function<Shard, OwnKeys> keys;

        All(Engine engine) {
            super(
                    engine.objects(),
                    ListStructure.TYPE,
                    TYPE_CODE,
                    engine.directory(ListStructure.TYPE, BlockSettings::decode));
            keys = OwnKeys.byShard(engine.store());
        }

        @Override
        protected StoredList create(StoredObject.Identity identity, BlockSettings settings) {
            return new StoredList(this, identity, settings);
        }

        @Override
        protected boolean reconfigure(StoredList list, BlockSettings settings) {
            list.capacity = CollectionBlock.capacityOf(settings);
            return false;
        }
    }

    private StoredList(All lists, Identity identity, BlockSettings settings) {
        super(identity, settings);
        this.lists = lists;
        capacity = CollectionBlock.capacityOf(settings);
    }

    /** An order that nothing has been added to is not kept, so that a read leaves nothing behind. */
    Order order(int partition) {
        Order order = orders.get(partition);
        return order != null
                ? order
                : new Order(lists.objects().store().shardOf(partition), lists.objects()::nowMillis, lists.cuts);
    }

    Order keptOrder(int partition) {
        Order order = order(partition);
        orders.putIfAbsent(partition, order);
        return order;
    }

    Key keyOf(Shard shard, int partition, Place place) {
        OwnKeys keys = lists.keys.apply(shard);
        return keys.end(place.write(keys.begin(KEY_BYTES), Data.HEADER_BYTES), KEY_BYTES, partition);
    }

    /** Changes the cuts on the owner, with the effect. That has been admitted. */
    void changeCuts(int partition, int kind, List<Place> places) {
        Reservation reserved =
                lists.objects().shardOf(partition).reserveState(this, partition, kind, null, () -> encode(places));
        apply(partition, kind, places);
        reserved.end(true);
    }

    /** Listeners hear of a replacement as a removal and an addition. */
    @Override
    public @Nullable List<Effect> eventsOf(Effect effect) {
        if (effect.kind != Effect.Kind.UPDATED) {
            return null;
        }
        Effect added = effect.as(Effect.Kind.ADDED);
        added.old = null;
        return List.of(effect.as(Effect.Kind.REMOVED), added);
    }

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        Place place = placeOf(key);
        long stored = super.store(shard, key, value, version, meta);
        if (stored >= 0 && !keptOrder(key.partition()).add(place)) {
            super.erase(shard, key);
            return Shard.NO_ROOM;
        }
        return stored;
    }

    @Override
    protected void erase(Shard shard, Key key) {
        Place place = placeOf(key);
        super.erase(shard, key);
        order(key.partition()).remove(place);
    }

    @Override
    protected long clear(Shard shard, int partition) {
        Order order = orders.remove(partition);
        if (order != null) {
            order.clear();
        }
        return super.clear(shard, partition);
    }

    @Override
    protected long copyBytes(int partition) {
        Order order = orders.get(partition);
        return super.copyBytes(partition) + (order == null ? 0 : order.places.bytes());
    }

    @Override
    protected void copyState(int partition, EffectWriter out) {
        if (hasCuts(partition)) {
            // The key only names the partition, which a merge is not told otherwise.
            Key key = keyOf(lists.objects().store().shardOf(partition), partition, Place.FIRST);
            out.addState(this, CUTS, Entries.of(key), encode(order(partition).cuts()));
        }
    }

    @Override
    protected boolean applyState(int partition, EffectReader effect) {
        apply(partition, effect.kind(), decode(effect.state()));
        return true;
    }

    /** Two sides' cuts cannot be combined. The losing side's count only where they are the list's only ones. */
    @Override
    protected Outcome mergeState(int partition, EffectReader effect) {
        if (order(partition).size() > 0 || hasCuts(partition)) {
            return Outcome.APPLIED;
        }
        Outcome admission = lists.objects().shardOf(partition).admitState(this, partition);
        if (admission == Outcome.APPLIED) {
            changeCuts(partition, CUTS, decode(effect.state()));
        }
        return admission;
    }

    @Override
    protected void dropState(int partition) {
        if (hasCuts(partition)) {
            order(partition).setCuts(List.of());
        }
    }

    @Override
    protected void undoState(int partition, EffectWriter out) {
        if (hasCuts(partition)) {
            out.addState(this, CUTS, NOTHING, NOTHING);
        }
    }

    @Override
    protected void saveDerived(ImageOutput out) throws IOException {
        out.writeInt(orders.size());
        for (var ofPartition : orders.entrySet()) {
            out.writeInt(ofPartition.getKey());
            ofPartition.getValue().places.save(out);
        }
    }

    @Override
    protected void loadDerived(ImageInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            Order order = keptOrder(in.readInt());
            order.places.load(in);
            order.setCuts(List.of());
        }
    }

    /** A copy brings the cuts before the first item. */
    @Override
    protected boolean hasSharedState() {
        return orders.values().stream().anyMatch(Order::hasCuts);
    }

    private boolean hasCuts(int partition) {
        Order order = orders.get(partition);
        return order != null && order.hasCuts();
    }

    private void apply(int partition, int kind, List<Place> places) {
        Order order = keptOrder(partition);
        if (kind == CUT && places.size() == 2) {
            order.cut(places.get(0), places.get(1));
        } else if (kind == JOIN && places.size() == 1) {
            order.join(places.get(0));
        } else if (kind == CUTS) {
            order.setCuts(places);
        } else {
            throw new IllegalArgumentException("Unknown effect " + kind);
        }
    }

    private static Place placeOf(Key key) {
        if (key.length() != KEY_BYTES) {
            throw new IllegalArgumentException("An item has a key of " + key.length() + " bytes");
        }
        return Place.read(HeapMessageWriter.littleEndian(Entries.of(key)), Data.HEADER_BYTES);
    }

    private static byte[] encode(List<Place> places) {
        byte[] bytes = JavaHeap.allocate(places.size() * Place.BYTES);
        ByteBuffer state = HeapMessageWriter.littleEndian(bytes);
        for (int i = 0; i < places.size(); i++) {
            places.get(i).write(state, i * Place.BYTES);
        }
        return bytes;
    }

    private static List<Place> decode(ByteBuffer state) {
        return IntStream.range(0, state.remaining() / Place.BYTES)
                .mapToObj(i -> Place.read(state, i * Place.BYTES))
                .toList();
    }
}
