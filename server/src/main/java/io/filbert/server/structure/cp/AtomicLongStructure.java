package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.Words;
import io.filbert.server.usercode.UserClasses;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.function.LongBinaryOperator;

/** IAtomicLong. Its state is one word. */
public final class AtomicLongStructure extends CpStructure {
    public static final ObjectType TYPE = new ObjectType("atomic-long");

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE,
            Set.of(Action.READ, Action.MODIFY),
            BlockType.PLAIN,
            (engine, maps) -> new AtomicLongStructure(engine, maps.userClasses()));

    private static final int TYPE_CODE = 11;

    /** What {@code alter} can ask for, in the place of the new value. */
    private static final int OLD_VALUE = 0;

    private final AtomicTurns turns;

    private AtomicLongStructure(Engine engine, UserClasses userClasses) {
        super(engine, TYPE, TYPE_CODE, "hz:raft:atomicLongService");
        turns = new AtomicTurns(this, userClasses);
    }

    @Override
    public List<Operation> operations() {
        Need toModify = need(Action.MODIFY);
        return List.of(
                turns.read(MessageType.ATOMIC_LONG_GET, need(Action.READ), (visit, out) -> {
                    out.putLong(visit.state()[0]);
                    return Outcome.APPLIED;
                }),
                change(MessageType.ATOMIC_LONG_ADD_AND_GET, Long::sum, false),
                change(MessageType.ATOMIC_LONG_GET_AND_ADD, Long::sum, true),
                change(MessageType.ATOMIC_LONG_GET_AND_SET, (old, given) -> given, true),
                turns.inTurn(
                        MessageType.ATOMIC_LONG_COMPARE_AND_SET, WRITE, toModify, AtomicLongStructure::compareAndSet),
                turns.inTurn(MessageType.ATOMIC_LONG_APPLY, READ, need(Action.READ), this::apply),
                turns.inTurn(MessageType.ATOMIC_LONG_ALTER, WRITE, toModify, this::alter));
    }

    private Operation change(MessageType type, LongBinaryOperator operator, boolean answersOld) {
        return turns.inTurn(type, WRITE, need(Action.MODIFY), (visit, out) -> {
            long old = visit.state()[0];
            long changed = operator.applyAsLong(old, visit.request.message.fixedLong(0));
            out.putLong(answersOld ? old : changed);
            return visit.save(Words.valueOf(changed));
        });
    }

    private static Outcome compareAndSet(Visit visit, Outbox out) {
        MessageReader in = visit.request.message;
        boolean matches = visit.state()[0] == in.fixedLong(0);
        out.putBoolean(matches);
        return matches ? visit.save(Words.valueOf(in.fixedLong(Long.BYTES))) : Outcome.SKIPPED;
    }

    private Outcome apply(Visit visit, Outbox out) {
        long value = visit.state()[0];
        AtomicTurns.Work work = (adapter, function) -> {
            Object result = adapter.apply(function, value);
            return result == null ? null : adapter.serialize(result);
        };
        return turns.apply(
                visit,
                false,
                () -> work,
                result -> AtomicTurns.write(result, out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER);
    }

    private Outcome alter(Visit visit, Outbox out) {
        long old = visit.state()[0];
        boolean answersOld = visit.request.message.fixedInt(0) == OLD_VALUE;
        AtomicTurns.Work work = (adapter, function) -> {
            if (!(adapter.apply(function, old) instanceof Long changed)) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT, "A function that alters an IAtomicLong must return a Long");
            }
            byte[] bytes = new byte[Long.BYTES];
            ByteBuffer.wrap(bytes).putLong(changed);
            return bytes;
        };
        return turns.apply(visit, true, () -> work, result -> {
            long changed = ByteBuffer.wrap(requireNonNull(result)).getLong();
            out.putLong(answersOld ? old : changed);
            return visit.save(Words.valueOf(changed));
        });
    }
}
