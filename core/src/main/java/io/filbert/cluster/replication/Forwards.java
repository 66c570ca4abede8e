package io.filbert.cluster.replication;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.Routing.ForwardCallback;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The calls of one partition that this member has forwarded and that have not ended. It never sends one twice. Guarded
 * by the partition's lock.
 */
public final class Forwards {
    static final int ANSWERED = 0;
    static final int NOT_EXECUTED = 1;
    static final int UNKNOWN = 2;

    private record Call(ClusterMember target, ForwardCallback callback, Links.Recallable message, boolean inDoubt) {}

    private final Partition partition;
    private final Map<Long, Call> calls = new LinkedHashMap<>();
    private long lastCall;

    Forwards(Partition partition) {
        this.partition = partition;
    }

    public void send(ClusterMember target, byte[] request, ForwardCallback callback) {
        Links.Recallable message =
                partition.message(PeerMessage.CALL).put(++lastCall, 0, 0).sendCall(target, request);
        if (message != null) {
            calls.put(lastCall, new Call(target, callback, message, false));
        } else {
            callback.notExecuted();
        }
    }

    void onAnswer(long id, long outcome, ByteBuffer response) {
        Call call = calls.remove(id);
        if (call == null) {
            return;
        }
        if (outcome == ANSWERED) {
            call.callback().answered(response);
        } else if (outcome == NOT_EXECUTED) {
            call.callback().notExecuted();
        } else {
            call.callback().unknown();
        }
    }

    /**
     * The link to a node broke. A call that has not left is routed again. The others are in doubt until it is known
     * whether the node is alive, dead or cut off, so that their callers can be told the cause.
     */
    void onLinkReset(UUID node) {
        for (Iterator<Map.Entry<Long, Call>> each = calls.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Long, Call> entry = each.next();
            Call call = entry.getValue();
            if (!call.target().node().equals(node)) {
                continue;
            }
            if (call.message().recall()) {
                each.remove();
                call.callback().notExecuted();
            } else {
                entry.setValue(new Call(call.target(), call.callback(), call.message(), true));
            }
        }
    }

    void giveUpDoubtful(UUID node) {
        giveUpIf(call -> call.inDoubt() && call.target().node().equals(node));
    }

    /** Ends the calls to some members, whose answers may never come. One that has not left is routed again. */
    void giveUp(Predicate<ClusterMember> targets) {
        giveUpIf(call -> targets.test(call.target()));
    }

    private void giveUpIf(Predicate<Call> lost) {
        for (Iterator<Call> each = calls.values().iterator(); each.hasNext(); ) {
            Call call = each.next();
            if (lost.test(call)) {
                each.remove();
                if (call.message().recall()) {
                    call.callback().notExecuted();
                } else {
                    call.callback().unknown();
                }
            }
        }
    }
}
