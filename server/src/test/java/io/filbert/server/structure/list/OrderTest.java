package io.filbert.server.structure.list;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.TestMember;
import io.filbert.store.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A list's order against an {@code ArrayList}, and what each way of inserting costs in cuts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OrderTest {
    private static final int ITEMS = 20_000;

    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);
    private final Shard shard = member.engine().store().shardOf(0);
    private final AtomicLong allCuts = new AtomicLong();
    private long nowMillis;

    @AfterAll
    void stop() throws IOException {
        member.close();
    }

    static Stream<Arguments> patterns() {
        Random random = new Random(1);
        return Stream.of(
                pattern("at the end", 0, size -> size),
                pattern("at the start", 0, size -> 0),
                pattern("at a fixed index", 0, size -> Math.min(size, 3)),
                pattern("before the last", 0, size -> Math.max(0, size - 1)),
                pattern("in the middle", 0, size -> size / 2),
                pattern("at a third", 0, size -> size / 3),
                pattern("anywhere", 0, size -> random.nextInt(size + 1)),
                pattern("at two spots in turn", ITEMS / 30, size -> size % 2 == 0 ? size / 4 : size - size / 4),
                pattern("beside the last one, on either side", ITEMS / 25, besideTheLast(random)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("patterns")
    void everyItemKeepsItsPlace(String name, int mostCuts, IntUnaryOperator indexForSize) {
        synchronized (shard) {
            Order order = newOrder();
            List<Place> model = new ArrayList<>();
            while (model.size() < ITEMS) {
                insert(order, model, indexForSize.applyAsInt(model.size()));
            }
            check(order, model);
            assertThat(order.cuts()).hasSizeLessThanOrEqualTo(mostCuts);
            order.clear();
        }
    }

    @Test
    void cutsGoWithTheirItemsAndACopyInAnyOrderIsEqual() {
        Random random = new Random(2);
        synchronized (shard) {
            Order order = newOrder();
            List<Place> model = new ArrayList<>();
            for (int round = 0; round < 60; round++) {
                int index = round % 5 == 0 ? 0 : random.nextInt(model.size() + 1);
                for (int i = 0; i < 400; i++, index += random.nextInt(2)) {
                    insert(order, model, index);
                }
                int from = random.nextInt(model.size() - 300);
                IntStream.range(0, 300).forEach(i -> order.remove(model.remove(from)));
                nowMillis += Order.KEPT_MILLIS / 3;
                for (Place obsolete; (obsolete = order.obsoleteCut()) != null; ) {
                    order.join(obsolete);
                }
                check(order, model);
            }
            assertThat(order.joins).isGreaterThan(100);
            assertThat(allCuts).hasValue(order.cuts().size());

            Order copy = newOrder();
            List<Place> shuffled = new ArrayList<>(model);
            Collections.shuffle(shuffled, random);
            shuffled.subList(0, 1000).forEach(copy::add);
            copy.setCuts(order.cuts());
            shuffled.forEach(copy::add);
            check(copy, model);
            copy.clear();
            order.clear();
            assertThat(allCuts).hasValue(0);
        }
    }

    private Order newOrder() {
        return new Order(shard, () -> nowMillis, allCuts);
    }

    private static void insert(Order order, List<Place> model, int index) {
        Place place = order.placer.placeFor(index, 0x1234_5678_9abc_def0L, order::cut);
        assertThat(order.add(place)).isTrue();
        model.add(index, place);
    }

    private static void check(Order order, List<Place> model) {
        assertThat(LongStream.range(0, order.size()).mapToObj(order::at).toList())
                .isEqualTo(model);
        assertThat(IntStream.range(0, model.size()).filter(index -> order.indexOf(model.get(index)) != index))
                .isEmpty();
    }

    private static IntUnaryOperator besideTheLast(Random random) {
        int[] index = {0};
        return size -> size == 0 ? 0 : (index[0] += random.nextInt(2));
    }

    private static Arguments pattern(String name, int mostCuts, IntUnaryOperator indexForSize) {
        return Arguments.of(name, mostCuts, indexForSize);
    }
}
