package io.filbert.cluster.wire;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.wire.WireReader;
import io.filbert.wire.WireWriter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The wire form of tables and members: their fields in order, with a replica as its place among the members and the absent. */
final class TableCodec {
    private static final int GAP = -1;

    private TableCodec() {}

    static void putMember(WireWriter out, ClusterMember member) {
        out.putUuid(member.id()).putUuid(member.node()).putString(member.host()).putInt(member.port());
        out.putString(member.machine()).putString(member.zone());
        out.putAll(
                member.attributes().entrySet(), e -> out.putString(e.getKey()).putString(e.getValue()));
    }

    static ClusterMember getMember(WireReader in) {
        return new ClusterMember(
                in.getUuid(),
                in.getUuid(),
                in.getString(),
                in.getInt(),
                in.getString(),
                in.getString(),
                getAttributes(in));
    }

    static void putMembers(WireWriter out, List<ClusterMember> members) {
        out.putAll(members, member -> putMember(out, member));
    }

    static List<ClusterMember> getMembers(WireReader in) {
        return in.getAll(() -> getMember(in));
    }

    private static Map<String, String> getAttributes(WireReader in) {
        Map<String, String> attributes = new TreeMap<>();
        in.getAll(() -> Map.entry(in.getString(), in.getString()))
                .forEach(e -> attributes.put(e.getKey(), e.getValue()));
        return attributes;
    }

    static void putTable(WireWriter out, PartitionTable table) {
        List<ClusterMember> members = table.members();
        List<ClusterMember> holders =
                Stream.concat(members.stream(), table.absent().stream()).toList();
        putMembers(out, members);
        putMembers(out, table.absent());
        out.putUuid(table.clusterId())
                .putLong(table.branch())
                .putBoolean(table.bothSides())
                .putLong(table.hashSeed())
                .putLong(table.term())
                .putInt(table.version());
        out.putInt(table.membersVersion()).putByte(table.backupCount()).putInt(table.pending());
        out.putAll(table.leaving(), member -> out.putInt(members.indexOf(member)));
        out.putAll(
                table.departures(), d -> out.putUuid(d.id()).putLong(d.term()).putInt(d.version()));
        out.putAll(table.placements(), placement -> putPlacement(out, placement, holders));
    }

    static PartitionTable getTable(WireReader in) {
        List<ClusterMember> members = getMembers(in);
        List<ClusterMember> absent = getMembers(in);
        List<ClusterMember> holders =
                Stream.concat(members.stream(), absent.stream()).toList();
        return new PartitionTable(
                in.getUuid(),
                in.getLong(),
                in.getBoolean(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getByte(),
                in.getInt(),
                members,
                absent,
                in.getAll(() -> members.get(in.getInt())),
                in.getAll(() -> new PartitionTable.Departure(in.getUuid(), in.getLong(), in.getInt())),
                in.getAll(() -> getPlacement(in, holders)));
    }

    private static void putPlacement(WireWriter out, Placement placement, List<ClusterMember> members) {
        putReplicas(out.putInt(placement.epoch()), placement.replicas(), members);
        ReplicaList target = placement.target();
        out.putBoolean(target != null);
        if (target != null) {
            putReplicas(out, target, members);
        }
        out.putLong(placement.base()).putAll(placement.loss().versions(), out::putInt);
        out.putInt(placement.backupsVersion()).putInt(placement.targetBackupsVersion());
    }

    private static Placement getPlacement(WireReader in, List<ClusterMember> members) {
        return new Placement(
                in.getInt(),
                getReplicas(in, members),
                in.getBoolean() ? getReplicas(in, members) : null,
                in.getLong(),
                new Placement.Loss(in.getAll(in::getInt)),
                in.getInt(),
                in.getInt());
    }

    private static void putReplicas(WireWriter out, ReplicaList replicas, List<ClusterMember> members) {
        out.putByte(replicas.length());
        for (int i = 0; i < replicas.length(); i++) {
            ClusterMember member = replicas.get(i);
            out.putInt(member == null ? GAP : members.indexOf(member));
        }
    }

    private static ReplicaList getReplicas(WireReader in, List<ClusterMember> members) {
        ReplicaList replicas = ReplicaList.NONE;
        int length = in.getByte();
        for (int i = 0; i < length; i++) {
            int place = in.getInt();
            if (place != GAP) {
                replicas = replicas.with(i, members.get(place));
            }
        }
        return replicas;
    }
}
