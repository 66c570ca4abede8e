package io.filbert.server.backup.member;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.backup.format.Mark;
import io.filbert.server.backup.format.Order;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.ShardAccess;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the orders of one connection's backup on to the members, and ends the backup with that connection. The cut is made
 * from here, so the command's distance adds nothing to the writers' pause. Confined to the connection's worker.
 */
final class Relay {
    private static final int MAX_OPEN_CALLS = 8;

    private final Session session;
    private final Captures captures;

    private UUID backup = newId();

    private int openCalls;

    /** A member, and a partition by which it is reached. */
    private record Owner(ClusterMember member, int partition) {}

    Relay(Session session, Captures captures) {
        this.session = session;
        this.captures = captures;
        session.whenClosed(() -> askAll(owners(), new Order.End(), marks -> {}));
    }

    /** A member that owns nothing, or cannot be reached now, is answered for without any chunks. */
    void read(long correlationId, int memberIndex, Order.Read order) {
        admit();
        List<Owner> owners = owners();
        Consumer<@Nullable Buffer> then = answer -> {
            openCalls--;
            if (answer == null) {
                Harvest.begin(session.worker.outbox, session.engine, correlationId, 0, false)
                        .endMessage();
            } else {
                session.send(answer);
            }
        };
        if (memberIndex >= 0 && memberIndex < owners.size()) {
            ask(owners.get(memberIndex), order, correlationId, then);
        } else {
            then.accept(null);
        }
    }

    /** Answers with the marks, which make a cut only if every partition has one. */
    void cut(long correlationId, Order.Hold hold) {
        admit();
        List<Owner> owners = owners();
        Order release = new Order.Release(hold.attempt());
        askAll(
                owners,
                hold,
                held -> askAll(owners, release, marks -> {
                    openCalls--;
                    MessageWriter out = session.worker.outbox.beginResponse(MessageType.BACKUP_CUT, correlationId);
                    // A hold that was not answered may have begun only after another member's release.
                    if (held != null && marks != null) {
                        marks.forEach(mark -> mark.write(out));
                    }
                    out.endMessage();
                }));
    }

    /** Frees the members for another backup. The connection's next read begins a new one. */
    void end(long correlationId) {
        admit();
        askAll(owners(), new Order.End(), marks -> {
            openCalls--;
            backup = newId();
            session.worker
                    .outbox
                    .beginResponse(MessageType.BACKUP_CUT, correlationId)
                    .endMessage();
        });
    }

    private static UUID newId() {
        return new UUID(
                ThreadLocalRandom.current().nextLong(),
                ThreadLocalRandom.current().nextLong());
    }

    private void admit() {
        if (openCalls == MAX_OPEN_CALLS) {
            throw new RequestException(ErrorCode.OVERLOAD, MAX_OPEN_CALLS + " calls of this backup are unanswered");
        }
        openCalls++;
    }

    /** {@code then} gets the marks in all answers, or null if a member has not answered. */
    private void askAll(List<Owner> owners, Order order, Consumer<@Nullable List<Mark>> then) {
        List<Mark> marks = new ArrayList<>();
        int[] unanswered = {owners.size()};
        boolean[] failed = {false};
        for (Owner owner : owners) {
            ask(owner, order, 0, answer -> {
                failed[0] |= answer == null || answer.asResponse().isError();
                if (answer != null) {
                    for (MessageReader in = answer.asResponse(); !failed[0] && in.hasNext(); ) {
                        marks.add(Mark.read(in));
                    }
                    answer.release();
                }
                if (--unanswered[0] == 0) {
                    then.accept(failed[0] ? null : marks);
                }
            });
        }
    }

    /** {@code then} runs once, later and on this worker. It gets null if the order or its answer may have been lost. */
    private void ask(Owner owner, Order order, long correlationId, Consumer<@Nullable Buffer> then) {
        BufferBudget budget = session.engine.budget();
        ShardAccess.OwnerCall call = new ShardAccess.OwnerCall() {
            @Override
            public void write(MessageWriter out) {
                out.beginRequest(MessageType.PARTITION_BACKUP, correlationId, owner.partition)
                        .putUuid(backup)
                        .bytes(Encoder.encode(Order.class, order));
            }

            @Override
            public void answered(ByteBuffer response) {
                // Room is taken in any case: a lost chunk costs a whole partition, and the open calls are few.
                Buffer answer = budget.copyOfReply(response, response.position(), response.limit());
                session.post(() -> then.accept(answer));
            }

            @Override
            public void again() {
                session.post(() -> then.accept(null));
            }

            @Override
            public void refused(RequestException error) {
                Buffer answer = Failures.toReply(budget, correlationId, error);
                session.post(() -> then.accept(answer));
            }
        };
        session.worker.wake();
        if (isSelf(owner.member) || session.worker.shards.askOwner(owner.partition, call)) {
            captures.execute(
                    session.worker, backup, order, correlationId, answer -> call.answered(ByteBuffer.wrap(answer)));
        }
    }

    private boolean isSelf(ClusterMember member) {
        return member.equals(session.engine.membership().current().self());
    }

    /** Never empty. This member comes last, so that the others work while it does. */
    private List<Owner> owners() {
        List<ClusterMember> byPartition =
                session.engine.membership().current().view().owners();
        Map<ClusterMember, Owner> owners = new LinkedHashMap<>();
        for (int partition = 0; partition < byPartition.size(); partition++) {
            owners.putIfAbsent(byPartition.get(partition), new Owner(byPartition.get(partition), partition));
        }
        return owners.values().stream()
                .sorted(Comparator.comparing(owner -> isSelf(owner.member)))
                .toList();
    }
}
