package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.BufferBudget;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A member's listeners and events, as the rest of the member sees them. Thread-safe. */
public final class EventHub {
    final BufferBudget budget;
    final EventMemory memory;
    final LongSupplier nanoClock;
    final NearCaches nearCaches;
    final Subscriptions subscriptions;
    final Latecomers latecomers;
    final Sequences sequences;
    final Peers peers;

    private final int partitionCount;
    private final Supplier<ClusterMember> self;
    private final Emitter emitter;

    public EventHub(
            int partitionCount,
            Supplier<ClusterMember> self,
            Routing routing,
            EventLinks links,
            BufferBudget budget,
            LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        nearCaches = new NearCaches(nanoClock);
        this.partitionCount = partitionCount;
        this.self = self;
        this.budget = budget;
        memory = new EventMemory(budget.shares());
        subscriptions = new Subscriptions(memory, nearCaches);
        latecomers = new Latecomers(subscriptions, memory);
        sequences = new Sequences(partitionCount, map -> subscriptions.audienceOf(map) != null);
        peers = new Peers(this, links);
        emitter = new Emitter(this, routing);
    }

    /** Whether a message from another member is for {@link #onPeerMessage} rather than for the cluster. */
    public static boolean isPeerMessage(ByteBuffer message) {
        return message.hasRemaining() && message.get(message.position()) >= Peers.EVENT;
    }

    public Emitter emitter() {
        return emitter;
    }

    /** Whether this member knows of a listener or a near cache. It knows of all that its own clients have. */
    public boolean hasListeners(ObjectName subject) {
        return subscriptions.audienceOf(subject) != null;
    }

    /** Returns false if there is no such listener. */
    public boolean removeListener(UUID id) {
        return subscriptions.removeForClient(id);
    }

    /**
     * Sends news of the cluster, which every member has, to the listeners of one type that match.
     *
     * @param speaksForCluster whether this is the one member that tells the listeners that are on all of them
     * @param writer is called later, on a worker, and leaves the message open
     */
    public void publish(
            MessageType type,
            boolean speaksForCluster,
            Predicate<Listener> matches,
            BiConsumer<Listener, MessageWriter> writer) {
        for (Listener listener : subscriptions.ofClients()) {
            if (listener.type == type
                    && (speaksForCluster || !listener.localOnly)
                    && matches.test(listener)
                    && !((ClientFeed.Inlet) listener.receiver).offer(out -> writer.accept(listener, out))) {
                memory.countDropped();
            }
        }
    }

    /** Writes what the near caches of these objects check their invalidations against. */
    public void writeNearCacheMetadata(Collection<ObjectName> objects, MessageWriter out) {
        sequences.writeMetadata(out, objects);
    }

    /** Called under the partition's lock. */
    public void setOwned(int partition, boolean isOwned) {
        sequences.setOwned(partition, isOwned);
    }

    /** Called without a shard's lock, like the three below. */
    public void viewChanged(List<ClusterMember> members) {
        peers.viewChanged(memberId(), members);
    }

    /** The others have forgotten this member's listeners, and it has missed changes to theirs. */
    public void dropped() {
        peers.forget();
    }

    /** Repeats what other members have not confirmed. Call it several times in 100 ms. */
    public void tick() {
        peers.advance();
    }

    public void onPeerMessage(ByteBuffer message) {
        peers.onMessage(message);
    }

    public void onLinkReset(UUID node) {
        peers.onLinkReset(node);
    }

    public int listenerCount() {
        return subscriptions.ofClients().size();
    }

    public long queuedBytes() {
        return memory.usedBytes();
    }

    public long droppedEvents() {
        return memory.dropped();
    }

    UUID memberId() {
        return self.get().id();
    }

    /** Writes the invalidation without a key, which empties a near cache. */
    void writeInvalidateAll(Listener listener, MessageWriter out) {
        int partition = Subjects.partitionOf(listener.subject, partitionCount);
        listener.writer.writeInvalidateAll(
                memberId(),
                fixed -> sequences.writeLast(fixed, listener.subject, partition),
                listener.beginEvent(out, 0, partition));
    }
}
