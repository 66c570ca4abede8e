package io.filbert.server.engine.call;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Writes the messages that tell clients of the members and of who owns each partition. */
final class ViewMessages {
    static final int SERIALIZATION_VERSION = 1;

    /** The Hazelcast version whose protocol is spoken. Clients choose their features by it. */
    private static final int MAJOR = 5;

    private static final int MINOR = 7;

    private static final int MEMBERS_EVENT = 0;
    private static final int PARTITIONS_EVENT = 1;

    enum Status {
        AUTHENTICATED(0),
        WRONG_CREDENTIALS(1),
        WRONG_SERIALIZATION_VERSION(2);

        final int code;

        Status(int code) {
            this.code = code;
        }
    }

    private ViewMessages() {}

    /** Completes a response that has been begun. A client that is refused learns nothing of the cluster. */
    static void writeAuthentication(MessageWriter out, Status status, ClusterMember self, ClusterView view) {
        boolean admitted = status == Status.AUTHENTICATED;
        out.putByte(status.code).putUuid(admitted ? self.id() : null).putByte(SERIALIZATION_VERSION);
        out.putInt(admitted ? view.owners().size() : -1).putUuid(admitted ? view.clusterId() : null);
        // No failover to other clusters.
        out.putBoolean(false);
        out.putInt(admitted ? view.memberListVersion() : -1).putInt(admitted ? view.partitionTableVersion() : -1);
        if (admitted) {
            writeAddress(out, self);
        } else {
            out.nullFrame();
        }
        // The two nulls are the ports and the token of Hazelcast's thread-per-core mode.
        out.string(MAJOR + "." + MINOR + ".0").nullFrame().nullFrame();
        writeMembers(out, admitted ? view.members() : List.of());
        writeOwners(out, admitted ? view.owners() : List.of());
        out.begin().string("clusterVersion").string(MAJOR + "." + MINOR).end().endMessage();
    }

    static void writeMembersEvent(MessageWriter out, long correlationId, ClusterView view) {
        beginEvent(out, MEMBERS_EVENT, correlationId).putInt(view.memberListVersion());
        writeMembers(out, view.members());
        out.endMessage();
    }

    static void writePartitionsEvent(MessageWriter out, long correlationId, ClusterView view) {
        beginEvent(out, PARTITIONS_EVENT, correlationId).putInt(view.partitionTableVersion());
        writeOwners(out, view.owners());
        out.endMessage();
    }

    private static MessageWriter beginEvent(MessageWriter out, int event, long correlationId) {
        return out.beginEvent(MessageType.CLIENT_ADD_CLUSTER_VIEW_LISTENER, event, correlationId, Frames.NO_PARTITION);
    }

    private static void writeMembers(MessageWriter out, List<ClusterMember> members) {
        out.begin();
        for (ClusterMember member : members) {
            // Not a lite member.
            out.begin().frame().putUuid(member.id()).putBoolean(false);
            writeAddress(out, member);
            out.begin();
            member.attributes().forEach((name, value) -> out.string(name).string(value));
            out.end();
            out.begin().frame().putByte(MAJOR).putByte(MINOR).putByte(0).end();
            // No further addresses.
            out.begin().end().end();
        }
        out.end();
    }

    private static void writeOwners(MessageWriter out, List<ClusterMember> owners) {
        Map<UUID, List<Integer>> partitionsByOwner = new LinkedHashMap<>();
        for (int partition = 0; partition < owners.size(); partition++) {
            partitionsByOwner
                    .computeIfAbsent(owners.get(partition).id(), id -> new ArrayList<>())
                    .add(partition);
        }
        out.begin();
        for (List<Integer> partitions : partitionsByOwner.values()) {
            partitions.forEach(out.frame()::putInt);
        }
        partitionsByOwner.keySet().forEach(out.end().frame()::putUuid);
    }

    private static void writeAddress(MessageWriter out, ClusterMember member) {
        out.begin().frame().putInt(member.port()).string(member.host()).end();
    }
}
