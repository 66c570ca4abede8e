package io.filbert.cluster.control;

import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.CatalogUpdate;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.Mailbox;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A member's part in replicating the {@link Catalog}. An update is accepted and committed with the table that carries
 * it, so it is agreed on as that is, and needs no protocol of its own. Control thread only.
 */
final class CatalogReplica {
    private static final class Call {
        final CatalogRequest request;
        final Consumer<CatalogAnswer> callback;
        boolean hasWaitedARound;

        Call(CatalogRequest request, Consumer<CatalogAnswer> callback) {
            this.request = request;
            this.callback = callback;
        }
    }

    private final Context context;
    private final Mailbox mailbox;
    private final Map<Long, Call> calls = new LinkedHashMap<>();
    private long lastCall;

    /** That of the accepted table, until it is committed. */
    private @Nullable CatalogUpdate accepted;

    private @Nullable CatalogUpdate acceptedBefore;

    CatalogReplica(Context context, Mailbox mailbox) {
        this.context = context;
        this.mailbox = mailbox;
    }

    /** The catalog as of the accepted table. */
    CatalogUpdate snapshot() {
        CatalogUpdate committed = context.catalog.snapshot();
        if (accepted == null) {
            return committed;
        }
        Catalog next = Catalog.of(committed);
        next.apply(accepted);
        return next.snapshot();
    }

    /** An uncommitted update is only ever replaced by the snapshot that begins a term. */
    void accept(@Nullable CatalogUpdate update) {
        acceptedBefore = accepted;
        accepted = update;
    }

    /** As {@link Acceptor#retract}. */
    void retract() {
        accepted = acceptedBefore;
    }

    /** Returns whether the table had an update. */
    boolean commit() {
        CatalogUpdate update = accepted;
        accepted = null;
        acceptedBefore = null;
        if (update != null) {
            context.ports.events().catalogChanged(context.catalog.apply(update));
        }
        return update != null;
    }

    void request(CatalogRequest request, Consumer<CatalogAnswer> callback, @Nullable UUID coordinator) {
        calls.put(++lastCall, new Call(request, callback));
        if (coordinator != null) {
            mailbox.send(coordinator, new CatalogQuestion(lastCall, request));
        }
    }

    void onAnswer(long number, CatalogAnswer answer) {
        Call call = calls.remove(number);
        if (call != null) {
            call.callback.accept(answer);
        }
    }

    /** Sends again the requests that have waited for a whole round; or all, to the coordinator of a new term. */
    void repeat(UUID coordinator, boolean all) {
        calls.forEach((number, call) -> {
            if (all || call.hasWaitedARound) {
                mailbox.send(coordinator, new CatalogQuestion(number, call.request));
            }
            call.hasWaitedARound = !all;
        });
    }

    /** Ends the requests of a member that is cut off. */
    void giveUp(String reason) {
        List.copyOf(calls.keySet()).forEach(number -> onAnswer(number, CatalogAnswer.cutOff(reason)));
    }
}
