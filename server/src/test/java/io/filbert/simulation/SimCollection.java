package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One client that changes a collection call by call, and holds each answer against a list. After a change whose outcome is
 * unknown it goes on with a new collection. In the end, the old one has all of that change or none of it.
 */
final class SimCollection implements SimStructure {
    enum Kind {
        SET,
        LIST,
        /** A list whose insertions pile up, so that it gets cuts. */
        CROWDED_LIST,
        /** One key of a multimap, like the next. */
        SET_OF_VALUES,
        LIST_OF_VALUES;

        boolean isOrdered() {
            return this != SET && this != SET_OF_VALUES;
        }
    }

    /** {@code change} makes it in the model, and returns what the answer has to say: a boolean, an item, items or nothing. */
    private record Step(Call call, Function<List<Integer>, Object> change) {}

    private final CacheClients clients;
    private final Scheduler clock;
    private final Kind kind;
    private final UUID client;

    /** For the call that reads each collection, what that may have. */
    private final Map<Call, List<List<Integer>>> endings = new LinkedHashMap<>();

    private List<Integer> model;
    private String name;
    private int partition;
    private int spot;
    private int answered;

    SimCollection(CacheClients clients, Kind kind) {
        this.clients = clients;
        this.kind = kind;
        clock = clients.clock;
        client = new UUID(30, clients.nextNumber());
    }

    @Override
    public void start() {
        name = kind + "-" + clients.nextNumber();
        partition = clock.between(0, clients.world.settings.partitionCount() - 1);
        model = new ArrayList<>();
        spot = 0;
        step();
    }

    @Override
    public boolean isAtRest() {
        return true;
    }

    @Override
    public void check() {
        assertThat(answered).as("answered calls on a %s", kind).isPositive();
        endings.forEach((read, allowed) -> {
            List<List<Integer>> found = new ArrayList<>();
            clients.insist(client, read, answer -> found.add(itemsIn(answer)));
            assertThat(clock.runUntil(() -> !found.isEmpty(), 60 * Scheduler.SECONDS))
                    .isTrue();
            assertThat(found.get(0))
                    .as("Collection broken: a %s at its end", kind)
                    .isIn(allowed);
        });
    }

    private void step() {
        if (!clients.running) {
            endings.put(read(), List.of(comparable(model)));
            return;
        }
        Step step = clock.chance(0.1) ? new Step(read(), items -> items) : anyChange();
        clients.send(client, step.call, answer -> {
            List<Integer> before = comparable(model);
            Object expected = answer.outcome() == Operation.Outcome.REFUSED ? null : step.change.apply(model);
            if (answer.outcome() == Operation.Outcome.UNKNOWN) {
                endings.put(read(), List.of(before, comparable(model)));
                start();
                return;
            }
            if (answer.isOk()) {
                answered++;
                compare(step, answer, expected);
            }
            clients.after(kind == Kind.CROWDED_LIST ? Scheduler.MILLIS : 100 * Scheduler.MILLIS, this::step);
        });
    }

    private void compare(Step step, Answer answer, Object expected) {
        String what = "Collection broken: " + step.call.type() + " on " + name;
        if (expected instanceof List<?> items) {
            assertThat(itemsIn(answer))
                    .as(what)
                    .isEqualTo(
                            comparable(items.stream().map(Integer.class::cast).toList()));
        } else if (expected != null) {
            assertThat(expected instanceof Boolean ? (Object) answer.isTrue() : (Object) answer.nextValue())
                    .as(what)
                    .isEqualTo(expected);
        }
    }

    private Step anyChange() {
        int item = model.isEmpty() || clock.chance(0.5) ? clients.nextNumber() : clock.pick(model);
        List<Integer> several = List.of(clients.nextNumber(), item, clients.nextNumber(), clients.nextNumber());
        int dice = clock.between(0, 19);
        return switch (kind) {
            case SET -> changeSet(dice, item, several);
            case LIST -> changeList(dice, item, several);
            case CROWDED_LIST -> crowd(several);
            case SET_OF_VALUES, LIST_OF_VALUES -> changeValues(dice, item, several);
        };
    }

    private Step changeSet(int dice, Integer item, List<Integer> several) {
        if (dice < 8) {
            return new Step(call(MessageType.SET_ADD).with(item), items -> add(items, List.of(item)));
        }
        if (dice < 14) {
            return new Step(call(MessageType.SET_REMOVE).with(item), items -> items.remove(item));
        }
        List<Integer> some = some();
        return dice < 19
                ? new Step(with(call(MessageType.SET_ADD_ALL), several), items -> add(items, several))
                : new Step(with(call(MessageType.SET_COMPARE_AND_RETAIN_ALL), some), items -> items.retainAll(some));
    }

    private Step changeList(int dice, Integer item, List<Integer> several) {
        int index = clock.between(0, Math.max(0, model.size() - 1));
        if (dice < 3 || model.isEmpty()) {
            return new Step(call(MessageType.LIST_ADD).with(item), items -> items.add(item));
        }
        if (dice < 7) {
            return new Step(call(MessageType.LIST_ADD_WITH_INDEX, index).with(item), items -> {
                items.add(index, item);
                return null;
            });
        }
        if (dice < 10) {
            return new Step(call(MessageType.LIST_SET, index).with(item), items -> items.set(index, item));
        }
        if (dice < 16) {
            return new Step(call(MessageType.LIST_REMOVE_WITH_INDEX, index), items -> items.remove(index));
        }
        List<Integer> some = some();
        return dice < 19
                ? insert(index, several)
                : new Step(with(call(MessageType.LIST_COMPARE_AND_REMOVE_ALL), some), items -> items.removeAll(some));
    }

    private Step crowd(List<Integer> several) {
        if (model.size() > 200 && clock.chance(0.2)) {
            int from = clock.between(0, model.size() - 12);
            List<Integer> run = List.copyOf(model.subList(from, from + 12));
            spot -= Math.max(0, Math.min(run.size(), spot - from));
            return new Step(with(call(MessageType.LIST_COMPARE_AND_REMOVE_ALL), run), items -> items.removeAll(run));
        }
        spot = Math.min(model.size(), spot + clock.between(0, 2));
        return insert(spot, List.of(several.get(0), several.get(2)));
    }

    private Step insert(int index, List<Integer> several) {
        return new Step(
                with(call(MessageType.LIST_ADD_ALL_WITH_INDEX, index), several), items -> items.addAll(index, several));
    }

    private Step changeValues(int dice, Integer item, List<Integer> several) {
        if (dice < 8) {
            return new Step(onKey(MessageType.MULTI_MAP_PUT).with(item), items -> add(items, List.of(item)));
        }
        if (dice < 14) {
            return new Step(onKey(MessageType.MULTI_MAP_REMOVE_ENTRY).with(item), items -> items.remove(item));
        }
        if (dice < 18) {
            Call putAll = then(
                    call(MessageType.MULTI_MAP_PUT_ALL),
                    out -> out.begin().bytes(Numbers.key(partition, clients.world.settings.partitionCount())));
            return new Step(then(with(putAll, several), MessageWriter::end), items -> {
                add(items, several);
                return null;
            });
        }
        return new Step(onKey(MessageType.MULTI_MAP_REMOVE), items -> {
            List<Integer> all = List.copyOf(items);
            items.clear();
            return all;
        });
    }

    private boolean add(List<Integer> items, List<Integer> more) {
        return items.addAll(more.stream()
                .filter(item -> kind.isOrdered() || !items.contains(item))
                .toList());
    }

    private List<Integer> some() {
        return model.stream().filter(item -> clock.chance(0.5)).toList();
    }

    private Call read() {
        return switch (kind) {
            case SET -> call(MessageType.SET_GET_ALL);
            case LIST, CROWDED_LIST -> call(MessageType.LIST_GET_ALL);
            case SET_OF_VALUES, LIST_OF_VALUES -> onKey(MessageType.MULTI_MAP_GET);
        };
    }

    private Call call(MessageType type, int... fixed) {
        String object = name;
        return new Call(type, partition, out -> {
            Arrays.stream(fixed).forEach(out::putInt);
            out.string(object);
        });
    }

    private Call onKey(MessageType type) {
        return Call.onKey(clients.world, type, name, partition, 1);
    }

    private static Call with(Call call, List<Integer> items) {
        return then(call, out -> {
            out.begin();
            items.forEach(item -> out.bytes(Numbers.value(item)));
            out.end();
        });
    }

    private static Call then(Call call, Consumer<MessageWriter> more) {
        return new Call(call.type(), call.partition(), call.body().andThen(more));
    }

    private List<Integer> itemsIn(Answer answer) {
        return comparable(answer.nextValues());
    }

    private List<Integer> comparable(List<Integer> items) {
        return kind.isOrdered() ? List.copyOf(items) : items.stream().sorted().toList();
    }
}
