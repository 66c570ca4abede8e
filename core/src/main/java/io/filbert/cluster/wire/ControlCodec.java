package io.filbert.cluster.wire;

import io.filbert.catalog.CatalogCodec;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.ControlMessage.CatalogReply;
import io.filbert.cluster.wire.ControlMessage.Commit;
import io.filbert.cluster.wire.ControlMessage.Merge;
import io.filbert.cluster.wire.ControlMessage.NoQuorum;
import io.filbert.cluster.wire.ControlMessage.OfferResult;
import io.filbert.cluster.wire.ControlMessage.Ping;
import io.filbert.cluster.wire.ControlMessage.Pong;
import io.filbert.cluster.wire.ControlMessage.Prepare;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.ControlMessage.Propose;
import io.filbert.cluster.wire.ControlMessage.Status;
import io.filbert.wire.WireReader;
import io.filbert.wire.WireWriter;

/** The wire form of control messages: a type byte, then the record's fields in order. */
final class ControlCodec {
    private static final int PREPARE = 1;
    private static final int PROMISE = 2;
    private static final int PROPOSE = 3;
    private static final int COMMIT = 4;
    private static final int MERGE = 5;
    private static final int STATUS = 6;
    private static final int PING = 7;
    private static final int PONG = 8;
    private static final int CATALOG_QUESTION = 9;
    private static final int CATALOG_REPLY = 10;
    private static final int OFFER_RESULT = 11;
    private static final int NO_QUORUM = 12;

    private ControlCodec() {}

    static void put(WireWriter out, ControlMessage message) {
        if (message instanceof Ping m) {
            out.putByte(PING)
                    .putUuid(m.id())
                    .putInt(m.version())
                    .putLong(m.sentNanos())
                    .putBoolean(m.retired());
            out.putLong(m.freeBytes())
                    .putLong(m.shortBytes())
                    .putLong(m.allowanceBytes())
                    .putLong(m.lastReset());
        } else if (message instanceof Pong m) {
            out.putByte(PONG)
                    .putUuid(m.id())
                    .putUuid(m.to())
                    .putLong(m.sentNanos())
                    .putBoolean(m.granted());
        } else if (message instanceof Status m) {
            putStatus(out.putByte(STATUS), m);
        } else if (message instanceof Prepare m) {
            out.putByte(PREPARE).putLong(m.term()).putInt(m.highestVersion());
        } else if (message instanceof Promise m) {
            putPromise(out.putByte(PROMISE), m);
        } else if (message instanceof Propose m) {
            TableCodec.putTable(out.putByte(PROPOSE), m.table());
            putQuorum(out, m.quorum());
            out.putOptional(m.catalog(), new CatalogCodec.Encoder(out)::putUpdate);
        } else if (message instanceof NoQuorum m) {
            TableCodec.putMembers(out.putByte(NO_QUORUM).putLong(m.term()), m.missing());
        } else if (message instanceof Commit m) {
            out.putByte(COMMIT).putLong(m.term()).putInt(m.version());
        } else if (message instanceof Merge m) {
            TableCodec.putTable(out.putByte(MERGE), m.winner());
        } else if (message instanceof CatalogQuestion m) {
            new CatalogCodec.Encoder(out.putByte(CATALOG_QUESTION).putLong(m.call())).putRequest(m.request());
        } else if (message instanceof CatalogReply m) {
            new CatalogCodec.Encoder(out.putByte(CATALOG_REPLY).putLong(m.call())).putAnswer(m.answer());
        } else {
            OfferResult m = (OfferResult) message;
            out.putByte(OFFER_RESULT).putLong(m.offer()).putString(m.result().name());
        }
    }

    static ControlMessage get(WireReader in) {
        int type = in.getByte();
        return switch (type) {
            case PING ->
                new Ping(
                        in.getUuid(),
                        in.getInt(),
                        in.getLong(),
                        in.getBoolean(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong());
            case PONG -> new Pong(in.getUuid(), in.getUuid(), in.getLong(), in.getBoolean());
            case STATUS -> getStatus(in);
            case PREPARE -> new Prepare(in.getLong(), in.getInt());
            case PROMISE -> getPromise(in);
            case PROPOSE ->
                new Propose(
                        TableCodec.getTable(in),
                        getQuorum(in),
                        in.getOptional(new CatalogCodec.Decoder(in)::getUpdate));
            case NO_QUORUM -> new NoQuorum(in.getLong(), TableCodec.getMembers(in));
            case COMMIT -> new Commit(in.getLong(), in.getInt());
            case MERGE -> new Merge(TableCodec.getTable(in));
            case CATALOG_QUESTION -> new CatalogQuestion(in.getLong(), new CatalogCodec.Decoder(in).getRequest());
            case CATALOG_REPLY -> new CatalogReply(in.getLong(), new CatalogCodec.Decoder(in).getAnswer());
            case OFFER_RESULT -> new OfferResult(in.getLong(), Replicas.Result.valueOf(in.getString()));
            default -> throw new IllegalArgumentException("Unknown control message type " + type);
        };
    }

    private static void putPromise(WireWriter out, Promise promise) {
        TableCodec.putMember(out, promise.member());
        putStatus(out, promise.status());
        PartitionTable accepted = promise.accepted();
        out.putBoolean(accepted != null);
        if (accepted != null) {
            TableCodec.putTable(out, accepted);
        }
        putQuorum(out, promise.quorum());
        out.putInt(promise.highestVersion())
                .putBoolean(promise.bothSides())
                .putBoolean(promise.inDoubt())
                .putBoolean(promise.merging())
                .putLong(promise.heldBytes());
        CatalogCodec.Encoder catalog = new CatalogCodec.Encoder(out);
        catalog.putOffer(promise.offer());
        catalog.putUpdate(promise.catalog());
    }

    private static Promise getPromise(WireReader in) {
        CatalogCodec.Decoder catalog = new CatalogCodec.Decoder(in);
        return new Promise(
                TableCodec.getMember(in),
                getStatus(in),
                in.getBoolean() ? TableCodec.getTable(in) : null,
                getQuorum(in),
                in.getInt(),
                in.getBoolean(),
                in.getBoolean(),
                in.getBoolean(),
                in.getLong(),
                catalog.getOffer(),
                catalog.getUpdate());
    }

    private static void putQuorum(WireWriter out, Quorum quorum) {
        out.putAll(quorum.configurations(), members -> TableCodec.putMembers(out, members));
    }

    private static Quorum getQuorum(WireReader in) {
        return new Quorum(in.getAll(() -> TableCodec.getMembers(in)));
    }

    private static void putStatus(WireWriter out, Status status) {
        out.putUuid(status.id()).putLong(status.promisedTerm()).putBoolean(status.promisedToReceiver());
        out.putInt(status.acceptedVersion()).putInt(status.committedVersion());
        out.putBoolean(status.leaving()).putAll(status.deadNodes(), out::putUuid);
        out.putBoolean(status.acceptsLoss());
        out.putAll(status.reports(), report -> {
            out.putInt(report.partition())
                    .putInt(report.epoch())
                    .putString(report.kind().name());
            out.putUuid(report.member()).putLong(report.position());
        });
    }

    private static Status getStatus(WireReader in) {
        return new Status(
                in.getUuid(),
                in.getLong(),
                in.getBoolean(),
                in.getInt(),
                in.getInt(),
                in.getBoolean(),
                in.getAll(in::getUuid),
                in.getBoolean(),
                in.getAll(() -> new ReplicaReport(
                        in.getInt(),
                        in.getInt(),
                        ReplicaReport.Kind.valueOf(in.getString()),
                        in.getUuid(),
                        in.getLong())));
    }
}
