package io.filbert.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.catalog.Agreement;
import io.filbert.catalog.Attachment;
import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.CatalogUpdate;
import io.filbert.catalog.Configuration;
import io.filbert.catalog.Durability;
import io.filbert.catalog.MemberOffer;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.catalog.Protection;
import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Fork;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.Quorum;
import io.filbert.cluster.table.Release;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.cluster.wire.ControlMessage;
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
import io.filbert.cluster.wire.ControlMessage.RaiseLevel;
import io.filbert.cluster.wire.ControlMessage.Refuse;
import io.filbert.cluster.wire.ControlMessage.Status;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** A control message of each kind. Neighbouring fields differ, so that swapping two changes the bytes. */
public final class ControlSamples {
    private static final ClusterMember FIRST = member(1, new Release("0.2.0", 1, 1));
    private static final ClusterMember SECOND = member(2, new Release("0.3.0", 1, 2));
    private static final ClusterMember ABSENT = member(3, new Release("0.2.1", 1, 1));

    private static final ObjectType MAP = new ObjectType("map");
    private static final ObjectName ORDERS = MAP.named("orders");
    private static final ObjectName CARTS = MAP.named("carts-é");
    private static final Protection RULE = new Protection("pair", 2, 3);
    private static final ObjectSettings SETTINGS = new ObjectSettings(1, 2, RULE, bytes("details"), Durability.WRITTEN);

    private ControlSamples() {}

    /** By the names of their files. */
    public static Map<String, ControlMessage> level1() {
        Quorum quorum = new Quorum(List.of(List.of(FIRST, ABSENT), List.of(FIRST, SECOND)));
        Map<String, ControlMessage> all = new TreeMap<>();
        all.put("prepare", new Prepare(7, 41));
        all.put(
                "promise",
                new Promise(
                        SECOND,
                        status(),
                        table(),
                        quorum,
                        41,
                        true,
                        false,
                        true,
                        5L << 32,
                        offer(),
                        snapshot(),
                        99,
                        true,
                        Stream.of(StoredCopy.Kind.values())
                                .map(kind -> new StoredCopy(270, 1, 1001, kind))
                                .toList()));
        all.put(
                "promise-of-a-joiner",
                new Promise(
                        SECOND,
                        status(),
                        null,
                        Quorum.NONE,
                        0,
                        false,
                        false,
                        true,
                        0,
                        offer(),
                        update(),
                        0,
                        false,
                        List.of()));
        all.put("no-quorum", new NoQuorum(7, List.of(ABSENT)));
        all.put("propose", new Propose(table(), quorum, update(), 99));
        all.put("commit", new Commit(7, 42));
        all.put("merge", new Merge(table()));
        all.put("status", status());
        all.put("ping", new Ping(id(4), 42, -123_456_789_000L, true, 1L << 40, 5, 6, 7));
        all.put("pong", new Pong(id(4), id(5), -123_456_789_000L, true));
        all.put("catalog-open", new CatalogQuestion(1, new CatalogRequest.Open(ORDERS, true)));
        all.put("catalog-close", new CatalogQuestion(2, new CatalogRequest.Close(ORDERS)));
        all.put("catalog-remove", new CatalogQuestion(3, new CatalogRequest.Remove(ORDERS, 9)));
        all.put("catalog-add-block", new CatalogQuestion(4, new CatalogRequest.AddBlock(CARTS, SETTINGS)));
        all.put(
                "catalog-define",
                new CatalogQuestion(
                        6, new CatalogRequest.Define(CARTS, SETTINGS.as(new ObjectSettings.Own("carts", true)), true)));
        all.put(
                "catalog-attach",
                new CatalogQuestion(7, new CatalogRequest.Attach(CARTS, new Attachment("id", bytes("code")))));
        all.put("catalog-detach", new CatalogQuestion(8, new CatalogRequest.Detach(CARTS, "id")));
        all.put("catalog-add-schema", new CatalogQuestion(5, new CatalogRequest.AddSchema(bytes("schema"))));
        all.put("catalog-confirm", new CatalogQuestion(7, new CatalogRequest.Confirm(ORDERS, 10)));
        all.put("catalog-raise", new CatalogQuestion(8, new CatalogRequest.Raise(1L << 60)));
        all.put("catalog-done", new CatalogReply(1, new CatalogAnswer(true, 9, null, false)));
        all.put("catalog-refused", new CatalogReply(2, new CatalogAnswer(false, 0, "cut off", true)));
        for (Replicas.Result result : Replicas.Result.values()) {
            all.put("offer-" + result.name().toLowerCase(Locale.ROOT).replace('_', '-'), new OfferResult(8, result));
        }
        for (Refuse.Reason reason : Refuse.Reason.values()) {
            all.put("refuse-" + reason.name().toLowerCase(Locale.ROOT).replace('_', '-'), new Refuse(7, reason));
        }
        all.put("raise-level", new RaiseLevel(2));
        return all;
    }

    private static PartitionTable table() {
        ReplicaList withGap = ReplicaList.NONE.with(0, FIRST).with(2, SECOND);
        List<Placement> rows = List.of(
                new Placement(
                        40, withGap, withGap.with(1, ABSENT), 1000, new Placement.Loss(List.of(30, 0)), 2, 3, true),
                Placement.UNASSIGNED);
        return new PartitionTable(
                id(6),
                -11,
                true,
                Long.MIN_VALUE,
                7,
                42,
                39,
                2,
                5,
                List.of(FIRST, SECOND),
                List.of(ABSENT),
                List.of(SECOND),
                List.of(new PartitionTable.Departure(ABSENT.id(), 6, 38)),
                rows,
                1,
                List.of(id(23)),
                new Fork(37, List.of(ABSENT)));
    }

    private static Status status() {
        List<ReplicaReport> reports = Stream.of(ReplicaReport.Kind.values())
                .map(kind -> new ReplicaReport(270, 40, kind, FIRST.id(), 1001))
                .toList();
        return new Status(SECOND.id(), 7, true, 42, 41, false, List.of(ABSENT.node()), true, reports, true);
    }

    private static MemberOffer offer() {
        Configuration file =
                new Configuration(Map.of(MAP, ObjectSettings.NONE), Map.of(CARTS, SETTINGS), Map.of("pair", RULE));
        return new MemberOffer(file, Map.of(MAP, 10_000), 1 << 20);
    }

    private static CatalogUpdate snapshot() {
        BackupHistory backups = new BackupHistory(List.of(
                new BackupHistory.Step(0, Replication.of(1, 0)), new BackupHistory.Step(3, Replication.of(1, 2))));
        return new CatalogUpdate(
                new Agreement(offer(), Map.of("10.0.0.2:5701", offer().configuration())),
                12,
                3,
                Map.of(ORDERS, SETTINGS),
                List.of(
                        new CatalogEntry(10, ORDERS, true, 0, SETTINGS, backups),
                        new CatalogEntry(11, CARTS, false, 12, SETTINGS, backups)),
                List.of(),
                List.of(bytes("schema")),
                1L << 60);
    }

    private static CatalogUpdate update() {
        return new CatalogUpdate(null, 13, 3, Map.of(), List.of(), List.of(CARTS), List.of(), 0);
    }

    private static ClusterMember member(int n, Release release) {
        return new ClusterMember(
                id(n),
                id(10 + n),
                "10.0.0." + n,
                5701,
                "machine" + n,
                "zone" + n,
                Map.of("rack", "r" + n),
                release,
                n == 1 ? null : id(20 + n),
                n == 3);
    }

    private static UUID id(int n) {
        return new UUID(-n, n);
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }
}
