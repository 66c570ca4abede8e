package io.filbert.cluster.port;

import io.filbert.cluster.table.ClusterMember;
import java.nio.ByteBuffer;

/** Executes the requests that other members forward to this one. */
public interface Calls {
    /** Takes exactly one answer, at any time and from any thread, with or without a shard lock. */
    interface Reply {
        /** Sends the response, whose array must not change afterwards. */
        void answer(byte[] response);

        /** Says that the request had no effect and never will. */
        void notExecuted();

        /** Says that the request may or may not have taken effect. */
        void unknown();
    }

    /**
     * Runs a request as if from a client, except that {@link Routing.Route#FORWARD} means {@link Reply#notExecuted}.
     * Called on the thread that read it, without a lock. The buffer is valid during the call only.
     */
    void execute(ClusterMember sender, int partition, ByteBuffer request, Reply reply);
}
