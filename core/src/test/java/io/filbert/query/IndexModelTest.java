package io.filbert.query;

import static com.hazelcast.query.Predicates.and;
import static com.hazelcast.query.Predicates.between;
import static com.hazelcast.query.Predicates.equal;
import static com.hazelcast.query.Predicates.greaterEqual;
import static com.hazelcast.query.Predicates.greaterThan;
import static com.hazelcast.query.Predicates.in;
import static com.hazelcast.query.Predicates.lessThan;
import static com.hazelcast.query.Predicates.sql;
import static io.filbert.query.QueryRig.PARTITIONS;
import static io.filbert.query.QueryRig.hash;
import static io.filbert.query.QueryRig.sorted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.query.Predicate;
import io.filbert.map.LoneOwner;
import io.filbert.map.MapShard;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Evictor;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexes;
import io.filbert.object.ComparisonSide;
import io.filbert.object.Effect;
import io.filbert.object.EffectWriter;
import io.filbert.object.LearnerComparison;
import io.filbert.object.Outcome;
import io.filbert.object.OwnerComparison;
import io.filbert.object.Replicator;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Indexes against a model, through everything that changes a map. */
class IndexModelTest {
    private static final List<IndexSpec> CONFIGURED = List.of(sorted("n"), hash("tags[any]"));
    private static final IndexSpec ADDED = sorted("text", "n");

    private final Classes classes = new Classes();

    private record Item(int n, String text, int tag, long deadline) {
        HazelcastJsonValue json() {
            return new HazelcastJsonValue(
                    "{\"n\": %d, \"text\": \"%s\", \"tags\": [%d, %d]}".formatted(n, text, tag, tag / 2));
        }
    }

    @ParameterizedTest
    @CsvSource({"1, DRAM, 320", "2, DRAM, 4096", "3, PMEM, 192"})
    void ownerBackupAndCopyAgreeWithTheModel(long seed, StoreRig.Memory memory, int kilobytes) {
        Random random = new Random(seed);
        Map<Integer, Item> model = new HashMap<>();
        int refusals = 0;
        try (QueryRig owner = new QueryRig(classes, memory, kilobytes << 10, Eviction.NONE, CONFIGURED);
                QueryRig backup = roomy();
                QueryRig joiner = roomy();
                QueryRig returner = roomy()) {
            owner.backup = backup;
            for (int step = 1; step <= 30_000; step++) {
                int key = random.nextInt(5000);
                int partition = random.nextInt(PARTITIONS);
                MapShard shard = owner.maps.shardOf(partition);
                if (step % 4000 == 0) {
                    shard.entries().clear(owner.map(), partition, Effect.Kind.CLEARED, null);
                    model.keySet()
                            .removeIf(each -> owner.rig.key(classes.data(each)).partition() == partition);
                } else if (step > 9000 && step % 300 == 0) {
                    owner.reclaiming(() -> shard.indexes().add(owner.map(), partition, ADDED));
                } else if (random.nextInt(10) < (step % 15_000 < 11_000 ? 2 : 9)) {
                    assertThat(owner.write(classes.data(key), null, 0)).isIn(Outcome.APPLIED, Outcome.SKIPPED);
                    model.remove(key);
                } else {
                    long ttl = random.nextInt(8) == 0 ? 5 : 0;
                    Item item = new Item(
                            random.nextInt(300),
                            "t" + random.nextInt(40),
                            random.nextInt(200),
                            ttl == 0 ? Long.MAX_VALUE : owner.nowMillis + ttl);
                    if (owner.write(classes.data(key), classes.data(item.json()), ttl) == Outcome.APPLIED) {
                        model.put(key, item);
                    } else {
                        refusals++;
                    }
                }
                if (step % 1000 == 0) {
                    owner.nowMillis += 10;
                    model.values().removeIf(item -> item.deadline < owner.nowMillis);
                    check(owner, model, random);
                    expire(owner);
                    copy(owner, joiner);
                    level(owner, returner);
                    for (QueryRig member : List.of(owner, backup, joiner, returner)) {
                        check(member, model, member == returner ? new Random(step) : random);
                        assertThat(member.candidates(greaterEqual("n", 0)))
                                .as("rows")
                                .isEqualTo(model.size());
                    }
                }
            }
            assertThat(refusals > 0).isEqualTo(kilobytes < 1000);
            assertThat(joiner.candidates(greaterEqual("text", ""))).isEqualTo(model.size());
            owner.destroy();
            joiner.destroy();
            for (QueryRig member : List.of(owner, backup, joiner)) {
                assertThat(member.map().indexSpecs()).isEqualTo(CONFIGURED);
                member.rig.checkAllFreed();
            }
        }
    }

    @Test
    void anIndexIsBuiltInStepsWhileTheMapChanges() {
        try (QueryRig owner = new QueryRig();
                QueryRig backup = new QueryRig()) {
            owner.backup = backup;
            IntStream.range(0, 7000).forEach(n -> owner.put(n, n));
            long bytesBefore = owner.rig.store.indexBytes();
            Random random = new Random(4);
            int steps = 0;
            for (int partition = 0; partition < PARTITIONS; partition++) {
                Indexes indexes = owner.maps.shardOf(partition).indexes();
                do {
                    assertThat(owner.candidates(equal("this", 1))).isEqualTo(-1);
                    assertThat(indexes.add(owner.map(), partition, sorted("this")))
                            .isEqualTo(Outcome.APPLIED);
                    random.ints(50, 0, 7000).forEach(n -> owner.put(n, -n));
                    steps++;
                } while (!indexes.isBuilt(owner.map(), partition, sorted("this")));
            }
            assertThat(steps).isGreaterThan(3 * PARTITIONS);
            assertThat(owner.rig.store.indexBytes()).isGreaterThan(bytesBefore + 7000 * 16);
            for (QueryRig member : List.of(owner, backup)) {
                assertThat(member.candidates(lessThan("this", 7000))).isEqualTo(7000);
                assertThat(member.candidates(in("this", 77, -77))).isOne();
            }
        }
    }

    @Test
    void lookupsNameFewCandidates() {
        try (QueryRig rig = new QueryRig(hash("n"), sorted("text", "n"), sorted("tags[any]"))) {
            IntStream.range(0, 1000).forEach(n -> rig.put(n, new Item(n, "t" + n % 100, 5000 + 2 * n, 0).json()));
            Map.of(
                            "n = 5",
                            1,
                            "n in (1, 2) or n = 3",
                            3,
                            "text = t7",
                            10,
                            "text like 't7%'",
                            110,
                            "text = t7 and n >= 500 and n <= 800",
                            3,
                            "text like 't%' and tags[any] >= 6998",
                            1,
                            "n > 5",
                            -1,
                            "n = 5 or other = 1",
                            -1,
                            "n = five",
                            -1)
                    .forEach((text, count) ->
                            assertThat(rig.candidates(sql(text))).as(text).isEqualTo(count));
        }
    }

    @Test
    void evictionAndMergeKeepIndexesRight() {
        Eviction eviction = new Eviction(Eviction.Policy.LRU, Eviction.Limit.PER_NODE, 100);
        try (QueryRig loser = new QueryRig();
                QueryRig winner =
                        new QueryRig(classes, StoreRig.Memory.DRAM, 4 << 20, eviction, List.of(sorted("this")))) {
            IntStream.range(0, 300).forEach(n -> winner.put(n, n));
            IntStream.range(200, 500).forEach(n -> loser.put(n, -n));
            loser.maps.shardOf(0).indexes().add(loser.map(), 0, hash("__key"));
            for (int partition = 0; partition < PARTITIONS; partition++) {
                Replicator.Copy copy =
                        loser.maps.objects().shardOf(partition).replicator().copy(partition, 0, 0, 9, 1 << 20);
                assertThat(winner.maps
                                .objects()
                                .shardOf(partition)
                                .replicator()
                                .merge(partition, ByteBuffer.wrap(copy.effects, 0, copy.length), 1))
                        .isEqualTo(Outcome.APPLIED);
            }
            assertThat(winner.keys(between("this", -202, 1))).containsExactlyInAnyOrder(0, 1, 200, 201, 202);
            // The merged index is filled by the queries that want it.
            assertThat(winner.keys(equal("__key", 499))).containsExactly(499);
            assertThat(winner.candidates(equal("__key", 499))).isOne();

            Evictor evictor = new Evictor(winner.maps, new LoneOwner());
            for (int step = 0; step < 10_000 && winner.map().entries() > 100; step++) {
                winner.nowMillis += evictor.upkeep() ? 0 : 100;
            }
            assertThat(winner.candidates(lessThan("this", 1000))).isEqualTo(100);
            assertThat(winner.keys(lessThan("this", 1000))).hasSize(100);
        }
    }

    @Test
    void aValueThatCameBeforeItsSchemaIsFoundAndForgotten() {
        try (QueryRig rig = new QueryRig(hash("marks[any]"))) {
            rig.knowsSchemas = false;
            rig.put(1, Samples.compact(2));
            assertThatThrownBy(() -> rig.keys(equal("marks[any]", 3))).hasMessageContaining("Compact schema");
            rig.knowsSchemas = true;
            assertThat(rig.keys(equal("marks[any]", 3))).containsExactly(1);
            rig.put(1, Samples.compact(3));
            assertThat(rig.keys(equal("marks[any]", 3))).containsExactly(1);
            assertThat(rig.candidates(equal("marks[any]", 2))).isZero();
        }
    }

    @Test
    void aRewriteChangesTheIndexAndKeepsTheDeadline() {
        try (QueryRig rig = new QueryRig(hash("this"))) {
            assertThat(rig.rewrite(classes.data(1), classes.data("new"))).isEqualTo(Outcome.SKIPPED);
            rig.write(classes.data(1), classes.data("old"), 100);
            rig.nowMillis += 60;
            rig.rewrite(classes.data(1), classes.data("new"));
            assertThat(rig.keys(equal("this", "new"))).containsExactly(1);
            rig.nowMillis += 60;
            assertThat(rig.keys(equal("this", "new"))).isEmpty();
        }
    }

    private QueryRig roomy() {
        return new QueryRig(classes, StoreRig.Memory.DRAM, 8 << 20, Eviction.NONE, CONFIGURED);
    }

    private static void expire(QueryRig owner) {
        for (Shard shard : owner.rig.store.shards()) {
            for (int ends = 0; ends < 2; ) {
                ends += owner.maps.shardOf(shard).expirer().step(partition -> true) ? 0 : 1;
            }
        }
    }

    private static void copy(QueryRig from, QueryRig to) {
        to.nowMillis = from.nowMillis;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            Replicator target = to.maps.objects().shardOf(partition).replicator();
            target.drop(partition, 9);
            to.reclaiming(() -> Outcome.NEEDS_ROOM);
            for (long cursor = 0; cursor != Shard.END; ) {
                Replicator.Copy copy =
                        from.maps.objects().shardOf(partition).replicator().copy(partition, cursor, 0, 9, 4096);
                apply(to, partition, copy);
                cursor = copy.nextCursor;
            }
        }
    }

    private static void level(QueryRig owner, QueryRig learner) {
        learner.nowMillis = owner.nowMillis;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            var ours = new OwnerComparison(owner.maps.objects(), partition, 0, 9, 16 << 10);
            var theirs = new LearnerComparison(learner.maps.objects(), partition, 16 << 10);
            byte[] answer = {};
            for (boolean last = false; !last; ) {
                ComparisonSide.Step step = ours.step(ByteBuffer.wrap(answer));
                last = step.last;
                if (step.note.length > 0) {
                    ComparisonSide.Step reaction = theirs.step(ByteBuffer.wrap(step.note));
                    apply(learner, partition, reaction);
                    answer = reaction.note;
                }
                apply(learner, partition, step);
            }
        }
    }

    private static void apply(QueryRig member, int partition, EffectWriter effects) {
        Replicator target = member.maps.objects().shardOf(partition).replicator();
        assertThat(target.apply(partition, ByteBuffer.wrap(effects.effects, 0, effects.length), false))
                .isTrue();
    }

    private static void check(QueryRig member, Map<Integer, Item> model, Random random) {
        int n = random.nextInt(200);
        String text = "t" + n % 40;
        check(member, model, between("n", n, n + 20), item -> item.n >= n && item.n <= n + 20);
        check(
                member,
                model,
                in("tags[any]", n, n / 2),
                item -> item.tag == n || item.tag / 2 == n || item.tag == n / 2 || item.tag / 2 == n / 2);
        check(
                member,
                model,
                and(equal("text", text), greaterThan("n", n)),
                item -> item.text.equals(text) && item.n > n);
    }

    private static void check(
            QueryRig member, Map<Integer, Item> model, Predicate<?, ?> predicate, Function<Item, Boolean> holds) {
        assertThat(member.keys(predicate).stream().sorted().toList())
                .as("%s", predicate)
                .isEqualTo(model.keySet().stream()
                        .filter(key -> holds.apply(model.get(key)))
                        .sorted()
                        .toList());
    }
}
