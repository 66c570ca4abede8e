package io.filbert.cluster.replication;

import io.filbert.cluster.port.Calls;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Routing.CommitWaiter;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.ControlMessage.OfferResult;
import io.filbert.cluster.wire.Mailbox;
import io.filbert.cluster.wire.PeerMessage;
import io.filbert.cluster.wire.PeerMessage.Field;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.LongPredicate;

/** Reads one incoming peer connection, and gathers the acknowledgements of a batch into one message. */
public final class LinkReader implements PeerReader {
    private final UUID node;
    private final Context context;
    private final Mailbox mailbox;
    private final LongPredicate holdsLeaseAt;
    private final DataPlane data;
    private final Acks acks;

    /** Of the message that is being read. */
    private final long[] fields = new long[3];

    public LinkReader(UUID node, Context context, DataPlane data, Mailbox mailbox, LongPredicate holdsLeaseAt) {
        this.node = node;
        this.context = context;
        this.data = data;
        this.mailbox = mailbox;
        this.holdsLeaseAt = holdsLeaseAt;
        this.acks = new Acks(node, context, data);
    }

    @Override
    public void onMessage(ByteBuffer in) {
        if (in.remaining() < PeerMessage.HEADER_BYTES) {
            throw new IllegalArgumentException("A peer message of only " + in.remaining() + " bytes");
        }
        byte type = in.get();
        Partition partition = partition(in.getInt());
        int epoch = in.getInt();
        for (int i = 0; i < fields.length; i++) {
            fields[i] = in.getLong();
        }
        int sync = in.get();
        int total = in.get();
        if (type == PeerMessage.ACKS) {
            onAcks(epoch, in);
            return;
        }
        if (type == PeerMessage.CALL) {
            onCall(partition.id, get(Field.ID), in);
            return;
        }
        synchronized (partition.lock) {
            switch (type) {
                case PeerMessage.RECORD, PeerMessage.PROBE -> {
                    Backup backup = partition.backup;
                    if (backup != null && partition.isFromOwner(node, epoch)) {
                        partition.log.trim(get(Field.STABLE));
                        if (type == PeerMessage.PROBE) {
                            backup.onProbe(get(Field.PREVIOUS));
                            backup.acknowledge(acks);
                        } else if (backup.onRecord(get(Field.SEQUENCE), get(Field.PREVIOUS), sync, total, in)) {
                            backup.acknowledge(acks);
                        }
                    }
                }
                case PeerMessage.RESEND -> onAck(partition, epoch, get(Field.POSITION), true);
                case PeerMessage.ROOM_WANTED -> {
                    if (partition.backup != null && partition.isFromOwner(node, epoch)) {
                        partition.backup.onRoomWanted(get(Field.ROUND), (int) get(Field.BYTES));
                    }
                }
                case PeerMessage.ROOM_KEPT, PeerMessage.NO_ROOM -> onRoomAnswer(partition, type, epoch);
                case PeerMessage.ENTRY_WANTED, PeerMessage.ENTRY, PeerMessage.INSPECT, PeerMessage.INSPECTED -> {
                    if (partition.epoch() == epoch) {
                        onRepairMessage(partition, type, in);
                    }
                }
                case PeerMessage.COPY_OFFER, PeerMessage.COPY_DATA, PeerMessage.COPY_NOTE ->
                    onCopy(partition, type, epoch, in);
                case PeerMessage.COPY_ACK, PeerMessage.COPY_REPLY, PeerMessage.COPY_FAILED ->
                    onCopyAnswer(partition, type, epoch, in);
                case PeerMessage.ANSWER -> partition.forwards.onAnswer(get(Field.ID), get(Field.OUTCOME), in);
                case PeerMessage.OFFER -> onOffer(partition, get(Field.ID), (int) get(Field.SIDE_SIZE), in);
                default -> throw new IllegalArgumentException("Unknown peer message type " + type);
            }
        }
    }

    private long get(Field field) {
        return fields[field.index];
    }

    private Partition partition(int id) {
        if (id < 0 || id >= data.partitions.length) {
            throw new IllegalArgumentException("A peer message for partition " + id);
        }
        return data.partitions[id];
    }

    @Override
    public void endOfBatch() {
        acks.send();
    }

    private void onAcks(int allowanceBytes, ByteBuffer in) {
        Peer peer = data.peerOn(node);
        if (peer != null) {
            peer.onRoom(get(Field.SENT_NANOS), get(Field.FREE_BYTES), get(Field.SHORT_BYTES), allowanceBytes);
        }
        while (in.hasRemaining()) {
            Partition partition = partition(in.getInt());
            synchronized (partition.lock) {
                onAck(partition, in.getInt(), in.getLong(), false);
            }
        }
    }

    private void onAck(Partition partition, int epoch, long position, boolean resend) {
        if (partition.owner != null && partition.epoch() == epoch) {
            partition.owner.onAck(node, position, resend);
        }
    }

    private void onRoomAnswer(Partition partition, byte type, int epoch) {
        BackupStream stream =
                partition.owner == null || partition.epoch() != epoch ? null : partition.owner.streamTo(node);
        if (stream == null) {
            return;
        }
        if (type == PeerMessage.ROOM_KEPT) {
            stream.credit.onPromise(get(Field.ROUND), get(Field.BYTES));
        } else {
            if (get(Field.FOR_RECORD) != 0) {
                stream.onFull();
            }
            stream.credit.onRefusal(get(Field.FREE_BYTES));
        }
    }

    private void onRepairMessage(Partition partition, byte type, ByteBuffer payload) {
        switch (type) {
            case PeerMessage.ENTRY_WANTED -> partition.repairs.onQuestion(node, get(Field.ID), payload);
            case PeerMessage.ENTRY -> partition.repairs.onAnswer(get(Field.ID), payload);
            case PeerMessage.INSPECT -> partition.reportInspection();
            default -> partition.onInspected(get(Field.PROGRESS));
        }
    }

    private void onCopy(Partition partition, byte type, int epoch, ByteBuffer payload) {
        data.copies.countReceived(payload.remaining());
        if (type == PeerMessage.COPY_OFFER) {
            partition.onCopyOffer(node, epoch, get(Field.OFFSET), get(Field.BYTES), get(Field.WANTS_SYNC) != 0);
        } else if (partition.learner != null && partition.isFromOwner(node, epoch)) {
            partition.learner.onData(get(Field.OFFSET), type == PeerMessage.COPY_NOTE, payload);
        }
    }

    private void onCopyAnswer(Partition partition, byte type, int epoch, ByteBuffer payload) {
        data.copies.countReceived(payload.remaining());
        Migration migration = partition.owner == null ? null : partition.owner.migration();
        if (migration == null || partition.epoch() != epoch) {
            return;
        }
        if (type == PeerMessage.COPY_ACK) {
            migration.onAck(node, get(Field.OFFSET), get(Field.SYNCED), get(Field.HAS_LEFTOVERS) != 0);
        } else if (type == PeerMessage.COPY_REPLY) {
            migration.onReply(node, get(Field.OFFSET), payload);
        } else {
            migration.onFailed(node, get(Field.LACKS_ROOM) != 0);
        }
    }

    /** A sender outside the table gets no answer. It gives the call up when it learns that it was dropped. */
    private void onCall(int partition, long call, ByteBuffer request) {
        Peer peer = data.peerOn(node);
        if (peer != null) {
            context.ports.calls().execute(peer.member, partition, request, new Answer(peer.member, partition, call));
        }
    }

    private void onOffer(Partition partition, long offer, int sideSize, ByteBuffer effects) {
        Owner owner = partition.owner;
        if (owner == null || partition.route() != Route.SERVE || !holdsLeaseAt.test(context.nowNanos())) {
            answerOffer(offer, Replicas.Result.SHORT_OF_ROOM);
            return;
        }
        Replicas.Result result = context.store.merge(partition.id, effects, sideSize);
        owner.awaitCommit(new CommitWaiter() {
            @Override
            public void committed() {
                answerOffer(offer, result);
            }

            @Override
            public void abandoned() {
                answerOffer(offer, Replicas.Result.SHORT_OF_ROOM);
            }
        });
    }

    private void answerOffer(long offer, Replicas.Result result) {
        context.post(() -> mailbox.send(node, new OfferResult(offer, result)));
    }

    private final class Answer implements Calls.Reply {
        private final ClusterMember caller;
        private final int partition;
        private final long call;

        Answer(ClusterMember caller, int partition, long call) {
            this.caller = caller;
            this.partition = partition;
            this.call = call;
        }

        @Override
        public void answer(byte[] response) {
            send(Forwards.ANSWERED, response);
        }

        @Override
        public void notExecuted() {
            send(Forwards.NOT_EXECUTED, PeerMessage.NO_PAYLOAD);
        }

        @Override
        public void unknown() {
            send(Forwards.UNKNOWN, PeerMessage.NO_PAYLOAD);
        }

        private void send(int outcome, byte[] response) {
            PeerMessage message = new PeerMessage(context.ports.links());
            if (!message.start(PeerMessage.ANSWER, partition, 0)
                    .put(call, outcome, 0)
                    .send(caller, response, response.length)) {
                data.onLinkReset(node);
            }
        }
    }
}
