package io.filbert.server.structure.list;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.collection.Walk;
import io.filbert.server.structure.shared.ItemListeners;
import java.util.ArrayList;
import java.util.List;

/** IList: its description, and its operations. An index is the first of a request's fixed part. */
public final class ListStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("list");
    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, CollectionBlock.ACTIONS, CollectionBlock.KEYS, ListStructure::new);

    private final CollectionCalls<ListItems> calls;

    private ListStructure(Engine engine) {
        calls = new CollectionCalls<>(engine, new StoredList.All(engine), request -> new ListItems(engine, request));
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:listService", calls.objects());
    }

    @Override
    public List<Operation> operations() {
        List<Operation> all = new ArrayList<>(List.of(
                calls.size(MessageType.LIST_SIZE),
                calls.isEmpty(MessageType.LIST_IS_EMPTY),
                calls.copy(MessageType.LIST_GET_ALL),
                calls.copy(MessageType.LIST_ITERATOR),
                calls.read(MessageType.LIST_LIST_ITERATOR, ListStructure::copyRange)
                        .inSteps(),
                calls.read(MessageType.LIST_SUB, ListStructure::copyRange).inSteps(),
                calls.contains(MessageType.LIST_CONTAINS),
                calls.containsAll(MessageType.LIST_CONTAINS_ALL),
                calls.read(MessageType.LIST_INDEX_OF, (items, request, out) -> indexOf(items, out))
                        .inSteps(),
                calls.read(MessageType.LIST_LAST_INDEX_OF, (items, request, out) -> indexOf(items.backwards(), out))
                        .inSteps(),
                calls.read(MessageType.LIST_GET, ListStructure::get),
                calls.write(MessageType.LIST_SET, Action.ADD, ListStructure::set),
                calls.add(MessageType.LIST_ADD),
                calls.write(MessageType.LIST_ADD_WITH_INDEX, Action.ADD, ListStructure::insert),
                calls.write(MessageType.LIST_ADD_ALL, Action.ADD, CollectionCalls::addAll)
                        .inSteps(),
                calls.write(MessageType.LIST_ADD_ALL_WITH_INDEX, Action.ADD, ListStructure::insertAll)
                        .inSteps(),
                calls.remove(MessageType.LIST_REMOVE),
                calls.write(
                        MessageType.LIST_REMOVE_WITH_INDEX,
                        Action.REMOVE,
                        (items, request, out) -> CollectionCalls.takeOne(moveToIndex(items), out)),
                calls.removeAll(MessageType.LIST_COMPARE_AND_REMOVE_ALL),
                calls.retainAll(MessageType.LIST_COMPARE_AND_RETAIN_ALL),
                calls.clear(MessageType.LIST_CLEAR),
                CollectionBlock.adding(MessageType.DYNAMIC_CONFIG_ADD_LIST_CONFIG, TYPE, "addListConfig")));
        all.addAll(ItemListeners.operations(TYPE, MessageType.LIST_ADD_LISTENER, MessageType.LIST_REMOVE_LISTENER));
        return all;
    }

    private static Outcome get(ListItems items, Request request, Outbox out) {
        return moveToIndex(items).write(out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private static Outcome set(ListItems items, Request request, Outbox out) {
        request.message.nextData();
        Outcome admission = moveToIndex(items).admit(request.message.length());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        if (items.length() == 0) {
            // An item that the disk has lost can still be replaced.
            out.nullFrame();
        } else if (!items.write(out)) {
            return Outcome.NEEDS_BUFFER;
        }
        return items.replace();
    }

    private static Outcome insert(ListItems items, Request request, Outbox out) {
        request.message.nextData();
        items.from(checked(items, request.message.fixedInt(0)));
        if (items.room() == 0) {
            // Its reply has no way to say so.
            throw new RequestException(ErrorCode.ILLEGAL_STATE, "The " + items.object.objectName() + " is full");
        }
        return CollectionCalls.addOne(items);
    }

    private static Outcome insertAll(ListItems items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        MessageReader in = request.message;
        if (walk.position == null) {
            items.from(checked(items, in.fixedInt(0)));
        } else {
            items.resume(walk.position);
        }
        Outcome outcome = CollectionCalls.addAll(items, request, out);
        if (outcome == Outcome.UNFINISHED) {
            walk.position = items.position();
            // Another owner would go on from this index.
            in.buffer().putInt(in.start() + Frames.REQUEST_HEADER_BYTES, (int) items.index() + 1);
        }
        return outcome;
    }

    private static Outcome indexOf(ListItems items, Outbox out) {
        Outcome outcome = CollectionCalls.findGiven(items);
        out.putInt(outcome == Outcome.APPLIED ? (int) items.index() : -1);
        return outcome;
    }

    /** Serves {@code subList}, and an iterator, which has no second index. */
    private static Outcome copyRange(ListItems items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        int from = request.message.fixedInt(0);
        boolean hasEnd = request.type == MessageType.LIST_SUB;
        long to = hasEnd ? request.message.fixedInt(Integer.BYTES) : Long.MAX_VALUE;
        if (walk.position == null) {
            if (from >= 0 && to <= items.size() && from > to) {
                throw new RequestException(ErrorCode.ILLEGAL_ARGUMENT, "The index " + from + " is after " + to);
            }
            items.from(checked(items, from));
            if (hasEnd) {
                checked(items, to);
            }
        }
        return walk.copy(items, to - from, out);
    }

    private static ListItems moveToIndex(ListItems items) {
        int index = items.request.message.fixedInt(0);
        if (index < 0 || !items.from(index).next()) {
            throw outOfBounds(items, index);
        }
        return items;
    }

    /** For an index that may be the list's size. */
    private static long checked(ListItems items, long index) {
        if (index < 0 || index > items.size()) {
            throw outOfBounds(items, index);
        }
        return index;
    }

    private static RequestException outOfBounds(ListItems items, long index) {
        return new RequestException(
                ErrorCode.INDEX_OUT_OF_BOUNDS,
                "Index " + index + " is out of bounds: the " + items.object.objectName() + " has " + items.size()
                        + " items");
    }
}
