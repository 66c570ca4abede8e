package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a listener asks for.
 *
 * @param interest see {@link EventTypes}
 * @param localOnly whether it is registered with every member, and so must not hear what the others send here
 * @param key for one key's listener: that key without its partition hash, which takes no part in equality
 */
public record Subscription(
        ObjectName subject,
        int interest,
        boolean localOnly,
        @Nullable ByteBuffer key,
        @Nullable EntryFilter filter,
        EventWriter writer) {
    private static final EventWriter NO_WRITER = (event, type, withValues, out) -> {
        throw new IllegalStateException("An event for a listener that has no form for it");
    };

    /** For the news of {@link EventHub#publish}. */
    public static Subscription toCluster(String name, boolean localOnly) {
        return new Subscription(Subjects.CLUSTER.named(name), 0, localOnly, null, null, NO_WRITER);
    }

    /** That of a {@link MemberFeed}. */
    static Subscription ofMember(ObjectName subject, int interest, boolean localOnly) {
        return new Subscription(subject, interest, localOnly, null, null, NO_WRITER);
    }

    /** Another member's, which gets events as they are. */
    static Subscription ofPeer(ObjectName subject, int interest) {
        return new Subscription(subject, interest, true, null, null, NO_WRITER);
    }
}
