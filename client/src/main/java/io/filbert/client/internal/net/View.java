package io.filbert.client.internal.net;

import io.filbert.protocol.HostPort;
import io.filbert.protocol.MessageReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What one member has last said of the cluster. A version of -1 means that it has said nothing yet. */
final class View {
    private static final int MEMBERS_EVENT = 0;
    private static final int PARTITIONS_EVENT = 1;
    private static final int MAX_HOST_BYTES = 1024;

    int membersVersion = -1;
    Map<UUID, HostPort> members = Map.of();
    int ownersVersion = -1;
    Map<Integer, UUID> owners = Map.of();

    void update(Message event) {
        if (event.eventNumber() == MEMBERS_EVENT && event.reader.fixedInt(0) > membersVersion) {
            members = readMembers(event);
            membersVersion = event.reader.fixedInt(0);
        } else if (event.eventNumber() == PARTITIONS_EVENT && event.reader.fixedInt(0) > ownersVersion) {
            owners = readOwners(event);
            ownersVersion = event.reader.fixedInt(0);
        }
    }

    private static Map<UUID, HostPort> readMembers(Message event) {
        MessageReader reader = event.reader;
        Map<UUID, HostPort> members = new LinkedHashMap<>();
        for (reader.begin(); !reader.skipEnd(); reader.skipToEnd()) {
            reader.begin();
            UUID id = Message.readUuid(event.nextFrame());
            reader.begin();
            int port = reader.nextInt();
            members.put(id, new HostPort(reader.nextString(MAX_HOST_BYTES), port));
            reader.skipToEnd();
        }
        return members;
    }

    private static Map<Integer, UUID> readOwners(Message event) {
        List<ByteBuffer> partitionsByMember = event.nextList(Message::nextFrame);
        ByteBuffer ids = event.nextFrame();
        Map<Integer, UUID> owners = new HashMap<>();
        for (ByteBuffer partitions : partitionsByMember) {
            UUID id = Message.readUuid(ids);
            while (partitions.hasRemaining()) {
                owners.put(partitions.getInt(), id);
            }
        }
        return owners;
    }
}
