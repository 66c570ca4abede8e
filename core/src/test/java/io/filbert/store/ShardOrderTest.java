package io.filbert.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.store.StoreRig.Memory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ShardOrderTest {
    @Test
    void itemsComeShardByShardInTheirOwnOrder() {
        Random random = new Random(1);
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 400 << 10, 1 << 10, 4, 11)) {
            ShardOrder order = new ShardOrder(rig.store, 64);
            for (int size = 0; size < 64; size++) {
                Map<Shard, List<Integer>> byShard = new LinkedHashMap<>();
                order.clear();
                for (int item = 0; item < size; item++) {
                    int partition = random.nextInt(11);
                    order.add(partition);
                    byShard.computeIfAbsent(rig.store.shardOf(partition), shard -> new ArrayList<>())
                            .add(item);
                }
                order.addLast();

                List<Integer> expected = new ArrayList<>();
                byShard.values().forEach(expected::addAll);
                expected.add(size);
                List<Integer> items = new ArrayList<>();
                for (int item = order.first(); item != ShardOrder.END; item = order.after(item)) {
                    items.add(item);
                }
                assertThat(items).isEqualTo(expected);
            }
        }
    }
}
