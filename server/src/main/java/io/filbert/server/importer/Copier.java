package io.filbert.server.importer;

import static java.util.Objects.requireNonNull;

import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.internal.map.RawMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.Schema;
import io.filbert.server.importer.Reader.Look;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Brings keys of the target up to date. Each write holds only if the target still has what was read, so it cannot undo an
 * application's. One batch ends before the next is read, so an older value never follows a newer one.
 */
final class Copier {
    /** After that, a key that is locked or keeps changing at the target waits for the next walk. */
    private static final int MAX_ATTEMPTS = 3;

    private static final long GROSS_CLOCK_ERROR_MILLIS = 10_000;

    /** {@code deadline} is that of the copy afterwards, or 0 if it is not known. */
    private record Write(
            Look look, Verdict verdict, CompletableFuture<Boolean> applied, CompletableFuture<Long> deadline) {}

    /** How many entries it has written or removed. */
    long changes;

    /** The shortest max-idle that it has met since this was reset. */
    long shortestMaxIdle = Entry.NEVER;

    private final Side target;
    private final Reader reader;
    private final Ledger ledger;
    private final Schemas schemas;
    private final Output output;

    Copier(Side source, Side target, Ledger ledger, Output output) {
        this.target = target;
        this.ledger = ledger;
        this.output = output;
        reader = new Reader(source, target);
        schemas = new Schemas(
                id -> fetchSchema(source, id),
                (id, schema) -> target.run(() -> target.invoker.schemas.publish(id, schema)));
    }

    void copy(List<Lead> leads, int stamp) {
        Deque<Look> waiting = new ArrayDeque<>();
        for (Lead lead : leads) {
            Note note = ledger.get(lead.id());
            boolean isInTarget = lead.origin() == Lead.Origin.TARGET_SCAN;
            // What only the target has ever had is none of the import's business.
            if (!(isInTarget && note.isBlank()) || lead.map().isReplacing) {
                waiting.add(new Look(lead, note, isInTarget || !note.isBlank(), 1));
            }
        }
        while (!waiting.isEmpty()) {
            List<Write> writes = new ArrayList<>();
            for (Look look : reader.readSome(waiting)) {
                look.note.stamp = stamp;
                Write write = begin(look);
                if (write != null) {
                    writes.add(write);
                }
            }
            for (Write write : writes) {
                Look look = write.look;
                if (!finish(write) && look.attempt < MAX_ATTEMPTS) {
                    waiting.add(new Look(look.lead, look.note, true, look.attempt + 1));
                }
            }
        }
    }

    private @Nullable Write begin(Look look) {
        Note note = look.note;
        Lead lead = look.lead;
        Entry source = look.source;
        if (lead.map().isReplacing && note.isBlank() && look.target != null) {
            note.claim(look.target);
        }
        long now = System.currentTimeMillis();
        Verdict verdict = note.judge(source, look.target, lead.origin(), now);
        if (source != null) {
            watchLifetime(source, now);
        }
        Call call = callFor(verdict, look);
        // The note goes first, so that a write whose answer is lost is not taken for an application's.
        if (verdict == Verdict.GONE) {
            ledger.remove(lead.id());
        } else {
            ledger.put(lead.id(), note);
        }
        if (call == null) {
            return null;
        }
        CompletableFuture<Boolean> applied = target.send(call, Message::isTrue);
        if (source == null || source.maxIdle() == 0) {
            return new Write(look, verdict, applied, CompletableFuture.completedFuture(0L));
        }
        Call view = lead.map().target.onKey(MessageType.MAP_GET_ENTRY_VIEW, lead.key(), Reader.THREAD);
        return new Write(look, verdict, applied, target.send(view, Entry::readDeadline));
    }

    private @Nullable Call callFor(Verdict verdict, Look look) {
        RawMap map = look.lead.map().target;
        byte[] key = look.lead.key();
        return switch (verdict) {
            case IDLING -> map.onKey(MessageType.MAP_CONTAINS_KEY, key, Reader.THREAD);
            case MISSING, OLD_VALUE, OLD_LIFETIME -> {
                Entry source = requireNonNull(look.source);
                schemas.carry(key);
                schemas.carry(source.value());
                look.note.attempted = source.print();
                long[] fixed = {Reader.THREAD, source.ttlLeft(System.currentTimeMillis()), source.maxIdle()};
                Call call = look.target == null
                        ? map.onKey(MessageType.IMPORT_ADD, key, fixed)
                        : map.onKey(MessageType.IMPORT_REPLACE, key, fixed).add(look.target.value());
                yield call.add(source.value());
            }
            case NOT_REMOVED, EXPIRED -> {
                look.note.attempted = Note.REMOVAL;
                yield map.onKey(MessageType.IMPORT_REMOVE, key, Reader.THREAD)
                        .add(requireNonNull(look.target).value());
            }
            default -> null;
        };
    }

    /** Returns false if the key needs another look. */
    private boolean finish(Write write) {
        Look look = write.look;
        Note note = look.note;
        boolean applied;
        try {
            applied = target.await(write.applied);
        } catch (ImportException e) {
            if (e.getCause() instanceof UnsupportedOperationException) {
                throw new ImportException(
                        "The target is not Filbert 0.2.0 or later; are --from and --address the right way round?");
            }
            if (e.getCause() instanceof IllegalArgumentException) {
                output.warn(Output.describe(look.lead) + " was not copied. " + e.getMessage());
                return true;
            }
            if (e.getCause() instanceof OutcomeUnknownException) {
                return false;
            }
            throw e;
        }
        long deadline = target.await(write.deadline);
        if (!applied) {
            note.attempted = Note.NOTHING;
        } else if (write.verdict == Verdict.IDLING) {
            note.targetDeadline = Math.max(note.targetDeadline, deadline);
        } else {
            changes++;
            if (look.source == null) {
                ledger.remove(look.lead.id());
                return true;
            }
            note.copied(look.source, deadline != 0 ? deadline : look.source.deadline());
        }
        ledger.put(look.lead.id(), note);
        return applied;
    }

    private static @Nullable Schema fetchSchema(Side source, long id) {
        return source.<@Nullable Schema>ask(() -> {
            try {
                return source.invoker.schemas.fetch(id);
            } catch (UnsupportedOperationException olderThanCompact) {
                return null;
            }
        });
    }

    /** The protocol has no call for a member's time, so a wrong clock shows only in deadlines that cannot be. */
    private void watchLifetime(Entry source, long now) {
        if (source.maxIdle() > 0) {
            shortestMaxIdle = Math.min(shortestMaxIdle, source.maxIdle());
        }
        long left = source.deadline() - now;
        if (source.deadline() != Entry.NEVER
                && (left < -GROSS_CLOCK_ERROR_MILLIS || left - GROSS_CLOCK_ERROR_MILLIS > source.longestLife())) {
            output.warn("The source's clock seems to be " + (left < 0 ? "behind" : "ahead of")
                    + " this machine's, so copies may expire at the wrong time.");
        }
    }
}
