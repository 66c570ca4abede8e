package io.filbert.server.structure.set;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.collection.Given;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.server.structure.collection.Walk;
import io.filbert.server.structure.shared.ItemListeners;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** ISet: its description, and its operations. */
public final class SetStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("set");
    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, CollectionBlock.ACTIONS, CollectionBlock.KEYS, SetStructure::new);

    private final CollectionCalls<SetItems> calls;

    private SetStructure(Engine engine) {
        Function<Shard, OwnKeys> keys = OwnKeys.byShard(engine.store());
        calls = new CollectionCalls<>(
                engine, new StoredSet.All(engine), request -> new SetItems(engine, keys, request));
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:setService", calls.objects());
    }

    @Override
    public List<Operation> operations() {
        List<Operation> all = new ArrayList<>(List.of(
                calls.size(MessageType.SET_SIZE),
                calls.isEmpty(MessageType.SET_IS_EMPTY),
                calls.copy(MessageType.SET_GET_ALL),
                calls.read(MessageType.SET_CONTAINS, SetStructure::contains),
                calls.read(MessageType.SET_CONTAINS_ALL, SetStructure::containsAll)
                        .inSteps(),
                calls.add(MessageType.SET_ADD),
                calls.write(MessageType.SET_ADD_ALL, Action.ADD, CollectionCalls::addAll)
                        .inSteps(),
                calls.write(MessageType.SET_REMOVE, Action.REMOVE, SetStructure::remove),
                calls.write(MessageType.SET_COMPARE_AND_REMOVE_ALL, Action.REMOVE, SetStructure::removeAll)
                        .inSteps(),
                calls.retainAll(MessageType.SET_COMPARE_AND_RETAIN_ALL),
                calls.clear(MessageType.SET_CLEAR),
                CollectionBlock.adding(MessageType.DYNAMIC_CONFIG_ADD_SET_CONFIG, TYPE, "addSetConfig")));
        all.addAll(ItemListeners.operations(TYPE, MessageType.SET_ADD_LISTENER, MessageType.SET_REMOVE_LISTENER));
        return all;
    }

    private static Outcome contains(SetItems items, Request request, Outbox out) {
        request.message.nextData();
        out.putBoolean(items.hasGiven());
        return Outcome.APPLIED;
    }

    private static Outcome containsAll(SetItems items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        Outcome outcome = walk.given(request, false).forEach(items, bytes -> Outcome.APPLIED, () -> {
            walk.count += walk.count == 0 && !items.hasGiven() ? 1 : 0;
            return Outcome.APPLIED;
        });
        return CollectionCalls.answer(walk.count > 0 ? Outcome.SKIPPED : outcome, out);
    }

    private static Outcome remove(SetItems items, Request request, Outbox out) {
        request.message.nextData();
        Outcome admission = items.admit(0);
        return CollectionCalls.answer(admission == Outcome.APPLIED ? items.removeGiven() : admission, out);
    }

    private static Outcome removeAll(SetItems items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        Given given = walk.given(request, false);
        Outcome outcome =
                items.inOneGroup(walk, () -> given.forEach(items, bytes -> items.admit(0), items::removeGiven));
        return CollectionCalls.answerChanged(outcome, walk, out);
    }
}
