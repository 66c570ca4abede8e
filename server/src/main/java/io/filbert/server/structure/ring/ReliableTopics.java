package io.filbert.server.structure.ring;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.AddedBlock;
import java.util.List;
import java.util.Set;

/** Reliable topics. To a member each is only a name: its clients keep the messages in the ringbuffer {@code _hz_rb_NAME}. */
public final class ReliableTopics implements Structure {
    public static final ObjectType TYPE = new ObjectType("reliable-topic");

    /** Files may name these two actions. As in Hazelcast, it is the ringbuffer's permissions that guard the messages. */
    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(Action.LISTEN, Action.PUBLISH), null, engine -> new ReliableTopics());

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:reliableTopicService", null);
    }

    @Override
    public List<Operation> operations() {
        return List.of(onConnection(
                MessageType.DYNAMIC_CONFIG_ADD_RELIABLE_TOPIC_CONFIG, NONE, Need.CONFIG, ReliableTopics::addBlock));
    }

    /**
     * Nothing is kept, since clients go by their own batch size and overload policy.
     *
     * <pre>
     * | ... | name | [listeners] | overload policy | [executor] | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        new AddedBlock(session, request, TYPE, "addReliableTopicConfig")
                .refuseNextList("message listeners on the member")
                .ignoreNext()
                .refuseNext("an executor")
                .refuseNext("a user code namespace");
        session.respond(request).endMessage();
    }
}
