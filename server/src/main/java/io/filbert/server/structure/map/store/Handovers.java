package io.filbert.server.structure.map.store;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key's calls to the database in order when its partition changes owner. A call cannot be taken back, so the new owner
 * has to wait for those that the old one has begun.
 *
 * <p>A member that gains a partition calls no database for it until the former owner's <em>note</em> has come, which lists
 * those calls. The note is repeated while any of them runs, and only their keys or queues wait that long. A member that has
 * died or been cut off sends none. It begins no call without its lease, and one that it has begun gets {@link #GRACE_MILLIS}
 * to end. The alternative, a replicated mark before each call, would add a commit to every write-through.
 *
 * <p>What is kept by partition is guarded by that partition's lock. The notes are sent from the stores' worker.
 */
final class Handovers {

    /** How long a call counts as running after its member was last heard of. */
    static final long GRACE_MILLIS = 3000;

    private static final long REPEAT_MILLIS = 500;

    /**
     * The only frame of a {@code PARTITION_HANDOVER}.
     *
     * @param first whether it ends the wait for the former owner
     */
    record Note(boolean first, List<Item> items) {}

    /**
     * One write-through, or with no keys, a member's batches from one queue.
     *
     * @param caller the request's client, or that member
     */
    record Item(
            String type,
            String map,
            boolean running,
            @Nullable UUID caller,
            long correlationId,
            long keyHash,
            boolean wasAbsent,
            List<ByteBuffer> keys) {

        ObjectName name() {
            return new ObjectType(type).named(map);
        }

        Item withRunning(boolean now) {
            return new Item(type, map, now, caller, correlationId, keyHash, wasAbsent, keys);
        }
    }

    /** A call of this member's, for a partition that it has lost. */
    private record Left(int partition, Item item, BooleanSupplier isRunning) {}

    private record Hold(ObjectName map, @Nullable UUID member) {}

    private final MapStores stores;

    /** Apart from the others, so that no note waits behind a load. */
    private final Steps steps;

    private final boolean[] owned;
    private final long[] awaitedUntilMillis;

    /** By partition: until when other members' batches count as running. */
    private final List<Map<Hold, Long>> holds;

    private final List<Left> left = new CopyOnWriteArrayList<>();
    private long repeatedMillis;

    /** Until then, nobody else can have owned anything. */
    private volatile boolean hasMetOthers;

    Handovers(MapStores stores) {
        this.stores = stores;
        steps = new Steps(stores);
        owned = new boolean[stores.engine.store().partitionCount()];
        awaitedUntilMillis = new long[owned.length];
        holds = Stream.<Map<Hold, Long>>generate(() -> new HashMap<>(0))
                .limit(owned.length)
                .toList();
    }

    Operation operation() {
        return Operation.inPartition(
                MessageType.PARTITION_HANDOVER, Operation.Access.NONE, Need.NOTHING, (request, out) -> {
                    receive(request.partition, Decoder.decode(Note.class, request.message.nextSlice()));
                    return Outcome.APPLIED;
                });
    }

    /** Whether the former owner's note has yet to come. */
    boolean isAwaited(int partition) {
        return awaitedUntilMillis[partition] > nowMillis();
    }

    /** Whether it has not come in time, so that the map may have loaded what a request of that owner's has stored. */
    boolean hasMissedNote(int partition) {
        return awaitedUntilMillis[partition] != 0 && !isAwaited(partition);
    }

    /** Whether a load has to wait for it. It could find what a request has stored that has yet to run again. */
    boolean holdsLoads(int partition) {
        return hasMetOthers && isAwaited(partition);
    }

    /** Whether a queue has to wait for that note, or for a former owner's batch. */
    boolean holds(int partition, ObjectName map) {
        Map<Hold, Long> held = holds.get(partition);
        held.values().removeIf(untilMillis -> untilMillis <= nowMillis());
        return isAwaited(partition) || held.keySet().stream().anyMatch(hold -> hold.map.equals(map));
    }

    /** Whether a call for a partition that has gone is still running. Callable from any thread. */
    boolean hasCallsLeft() {
        return !left.isEmpty();
    }

    void ownerChanged(int partition) {
        boolean isOwned = stores.engine.objects().isOwned(partition);
        hasMetOthers |= !isOwned || stores.engine.memberCount() > 1;
        if (isOwned == owned[partition]) {
            return;
        }
        owned[partition] = isOwned;
        stores.all().forEach(backing -> backing.drain.ownerChanged(partition));
        if (isOwned) {
            // Maps that are there from the start have come from an earlier process.
            awaitedUntilMillis[partition] = hasMetOthers || !stores.all().isEmpty() ? nowMillis() + GRACE_MILLIS : 0;
        } else {
            lose(partition);
        }
    }

    void tick() {
        if (!hasMetOthers && stores.engine.memberCount() > 1) {
            hasMetOthers = true;
        }
        boolean repeats = nowMillis() - repeatedMillis >= REPEAT_MILLIS;
        repeatedMillis = repeats ? nowMillis() : repeatedMillis;
        Map<Integer, List<Item>> notes = new TreeMap<>();
        for (Left call : List.copyOf(left)) {
            boolean running = call.isRunning.getAsBoolean();
            if (!running) {
                left.remove(call);
            }
            if (repeats || !running) {
                notes.computeIfAbsent(call.partition, partition -> new ArrayList<>())
                        .add(call.item.withRunning(running));
            }
        }
        notes.forEach((partition, items) -> send(partition, new Note(false, items)));
    }

    /** What this member has inherited itself is passed on once, and its own member goes on reporting it. */
    private void lose(int partition) {
        boolean knowsAll = !isAwaited(partition);
        List<Item> items = new ArrayList<>();
        List<Left> own = new ArrayList<>();
        holds.get(partition).forEach((hold, untilMillis) -> {
            if (untilMillis > nowMillis()) {
                items.add(ofQueue(hold.map, hold.member));
            }
        });
        holds.get(partition).clear();
        for (Backing backing : stores.all()) {
            for (Visit visit : backing.visits.dismiss(partition)) {
                WriteThrough store = requireNonNull(visit.store);
                Item item = ofStore(backing.name, visit.ticket, store);
                items.add(item);
                if (item.running && !store.inherited) {
                    own.add(new Left(partition, item, () -> !store.ended));
                }
            }
        }
        stores.execute(() -> {
            for (Backing backing : stores.all()) {
                List<Batch> batches = backing.drain.batchesOf(partition);
                if (!batches.isEmpty()) {
                    Item item = ofQueue(backing.name, steps.self());
                    items.add(item);
                    own.add(new Left(partition, item, () -> batches.stream().anyMatch(batch -> !batch.ended)));
                }
            }
            left.addAll(own);
            if (knowsAll || !items.isEmpty()) {
                send(partition, new Note(knowsAll, items));
            }
        });
    }

    /** One that is lost is made up for by the time that passes. */
    private void send(int partition, Note note) {
        byte[] bytes = Encoder.encode(Note.class, note);
        steps.send(MessageType.PARTITION_HANDOVER, partition, out -> out.bytes(bytes), reply -> {}, error -> {});
    }

    private void receive(int partition, Note note) {
        for (Item item : note.items) {
            long untilMillis = item.running ? nowMillis() + GRACE_MILLIS : 0;
            Backing backing = stores.find(item.name());
            if (item.keys.isEmpty()) {
                holds.get(partition).put(new Hold(item.name(), item.caller), untilMillis);
            } else if (backing != null) {
                Visit.Ticket ticket = new Visit.Ticket(item.caller, item.correlationId, item.keyHash);
                List<byte[]> keys = item.keys.stream().map(Handovers::bytesOf).toList();
                backing.visits.inherit(partition, ticket, keys, item.wasAbsent, untilMillis);
            }
        }
        if (note.first && isAwaited(partition)) {
            awaitedUntilMillis[partition] = 0;
        }
    }

    private static Item ofQueue(ObjectName map, @Nullable UUID member) {
        return new Item(map.type().label(), map.name(), true, member, 0, 0, false, List.of());
    }

    private static Item ofStore(ObjectName map, Visit.Ticket ticket, WriteThrough store) {
        return new Item(
                map.type().label(),
                map.name(),
                !store.ended,
                ticket.client(),
                ticket.correlationId(),
                ticket.keyHash(),
                Reads.ABSENT.equals(store.before),
                store.changes.stream()
                        .map(change -> ByteBuffer.wrap(change.key))
                        .toList());
    }

    private static byte[] bytesOf(ByteBuffer key) {
        byte[] bytes = new byte[key.remaining()];
        key.duplicate().get(bytes);
        return bytes;
    }

    private long nowMillis() {
        return stores.engine.objects().nowMillis();
    }
}
