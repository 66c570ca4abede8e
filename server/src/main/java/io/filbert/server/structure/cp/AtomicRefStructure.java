package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.StructureType;
import io.filbert.server.usercode.UserClasses;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** IAtomicReference. Its entry is the value as the client has serialized it. Null is a header of the type 0, as in clients. */
public final class AtomicRefStructure extends CpStructure {
    public static final ObjectType TYPE = new ObjectType("atomic-reference");

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE,
            Set.of(Action.READ, Action.MODIFY),
            BlockType.PLAIN,
            (engine, maps) -> new AtomicRefStructure(engine, maps.userClasses()));

    private static final int TYPE_CODE = 12;

    // What a call with a function can ask for, in the place of nothing.
    private static final int OLD_VALUE = 1;
    private static final int NEW_VALUE = 2;

    private static final int NULL_TYPE = 0;
    private static final int ALTERS_AT = Integer.BYTES;

    private final AtomicTurns turns;

    private AtomicRefStructure(Engine engine, UserClasses userClasses) {
        super(engine, TYPE, TYPE_CODE, "hz:raft:atomicRefService");
        turns = new AtomicTurns(this, userClasses);
    }

    @Override
    Value firstValue(CpObject object) {
        return valueOf(null);
    }

    @Override
    public List<Operation> operations() {
        Need toRead = need(Action.READ);
        Need toModify = need(Action.MODIFY);
        Need toApply = (guard, request) ->
                (request.message.fixedByte(ALTERS_AT) != 0 ? toModify : toRead).check(guard, request);
        return List.of(
                turns.read(
                        MessageType.ATOMIC_REF_GET,
                        toRead,
                        (visit, out) -> write(visit, out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER),
                turns.read(MessageType.ATOMIC_REF_CONTAINS, toRead, (visit, out) -> {
                    out.putBoolean(holdsNext(visit));
                    return Outcome.APPLIED;
                }),
                turns.inTurn(MessageType.ATOMIC_REF_SET, WRITE, toModify, AtomicRefStructure::set),
                turns.inTurn(
                        MessageType.ATOMIC_REF_COMPARE_AND_SET, WRITE, toModify, AtomicRefStructure::compareAndSet),
                turns.inTurn(MessageType.ATOMIC_REF_APPLY, WRITE, toApply, this::apply));
    }

    private static Outcome set(Visit visit, Outbox out) {
        Value value = nextValue(visit.request, visit.request.value);
        if (visit.request.message.fixedByte(0) == 0) {
            // An object that is lost is not mended by overwriting it.
            visit.find();
            out.nullFrame();
        } else if (!write(visit, out)) {
            return Outcome.NEEDS_BUFFER;
        }
        return visit.save(value);
    }

    private static Outcome compareAndSet(Visit visit, Outbox out) {
        boolean matches = holdsNext(visit);
        out.putBoolean(matches);
        return matches ? visit.save(nextValue(visit.request, visit.request.value)) : Outcome.SKIPPED;
    }

    private Outcome apply(Visit visit, Outbox out) {
        int answer = visit.request.message.fixedInt(0);
        boolean alters = visit.request.message.fixedByte(ALTERS_AT) != 0;
        Supplier<AtomicTurns.Work> work = () -> {
            EntryRecord entry = present(visit);
            byte[] old = entry == null ? null : Entries.valueOf(entry);
            return (adapter, function) -> {
                Object result = adapter.apply(function, old == null ? null : adapter.read(old));
                return result == null ? null : adapter.serialize(result);
            };
        };
        return turns.apply(visit, alters, work, result -> {
            if (!(answer == OLD_VALUE
                    ? write(visit, out)
                    : AtomicTurns.write(answer == NEW_VALUE ? result : null, out))) {
                return Outcome.NEEDS_BUFFER;
            }
            return alters ? visit.save(valueOf(result)) : Outcome.APPLIED;
        });
    }

    /** Null if that is what the reference holds. */
    private static @Nullable EntryRecord present(Visit visit) {
        EntryRecord entry = visit.find();
        return entry == null || (entry.valueLength() == Data.HEADER_BYTES && entry.hasValue(valueOf(null)))
                ? null
                : entry;
    }

    private static boolean write(Visit visit, Outbox out) {
        EntryRecord entry = present(visit);
        return entry == null ? AtomicTurns.write(null, out) : Entries.writeValue(entry, out);
    }

    private static boolean holdsNext(Visit visit) {
        EntryRecord entry = present(visit);
        Value given = nextValue(visit.request, visit.request.expected);
        return entry == null ? given.type() == NULL_TYPE : entry.hasValue(given);
    }

    /** Node.js sends null serialized, and the other clients as no data. */
    private static Value nextValue(Request request, Value view) {
        return request.message.skipNull() || request.nextValue(view).type() == NULL_TYPE ? valueOf(null) : view;
    }

    private static Value valueOf(byte @Nullable [] data) {
        byte[] bytes = data != null ? data : new byte[Data.HEADER_BYTES];
        return new Value().wrap(HeapMessageWriter.littleEndian(bytes), 0, bytes.length);
    }
}
