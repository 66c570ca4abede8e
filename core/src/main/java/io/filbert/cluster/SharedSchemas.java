package io.filbert.cluster;

import io.filbert.cluster.ControlMessage.Schema;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The grow-only set of schemas that every member has. A schema is just bytes here; the server spreads both Compact
 * schemas and added map blocks this way. Control thread only.
 *
 * <p>A publication ends only while no new term is in the making. So a joiner cannot be missed: either the publisher had
 * the schema when it promised, and the term's first proposal carries it, or the publisher waits for the joiner too.
 */
final class SharedSchemas {
    private record Publication(ByteBuffer schema, Set<UUID> storedOnNodes, Consumer<List<UUID>> callback) {}

    private final Context context;
    private final Mailbox mailbox;
    private final Acceptor acceptor;
    private final Set<ByteBuffer> known = new LinkedHashSet<>();
    private final Map<Long, Publication> publications = new LinkedHashMap<>();
    private long lastCall;

    SharedSchemas(Context context, Mailbox mailbox, Acceptor acceptor) {
        this.context = context;
        this.mailbox = mailbox;
        this.acceptor = acceptor;
    }

    List<ByteBuffer> all() {
        return List.copyOf(known);
    }

    void add(ByteBuffer schema) {
        if (known.add(schema)) {
            byte[] bytes = new byte[schema.remaining()];
            schema.duplicate().get(bytes);
            context.ports.events().schemaAdded(bytes);
        }
    }

    void publish(byte[] bytes, Consumer<List<UUID>> callback) {
        ByteBuffer schema = ByteBuffer.wrap(bytes);
        add(schema);
        publications.put(++lastCall, new Publication(schema, new HashSet<>(Set.of(context.self.node())), callback));
        advance(lastCall, true);
    }

    void onStored(UUID node, long call) {
        Publication publication = publications.get(call);
        if (publication != null) {
            publication.storedOnNodes().add(node);
            advance(call, false);
        }
    }

    void repeat() {
        List.copyOf(publications.keySet()).forEach(call -> advance(call, true));
    }

    private void advance(long call, boolean send) {
        PartitionTable table = acceptor.committed();
        Publication publication = publications.get(call);
        if (publication == null || table == null || acceptor.versionInTerm(table) == 0) {
            return;
        }
        List<UUID> missing = table.members().stream()
                .map(ClusterMember::node)
                .filter(node -> !publication.storedOnNodes().contains(node))
                .toList();
        if (missing.isEmpty()) {
            publications.remove(call);
            publication
                    .callback()
                    .accept(table.members().stream().map(ClusterMember::id).toList());
        } else if (send) {
            mailbox.sendAll(missing, new Schema(call, publication.schema()));
        }
    }
}
