package io.filbert.e2e.persistence;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One of each kind of thing that a member stores. The committed samples of a directory and of a backup have just these. */
public final class OneOfEach {
    private static final long CENTURY_MILLIS = DAYS.toMillis(36_500);

    private OneOfEach() {}

    public static void fill(Client client) {
        IMap<String, String> map = client.map("map");
        map.set("updated", "old");
        map.set("updated", "new");
        map.set("removed", "gone");
        map.delete("removed");
        map.set("expired", "gone", 200, MILLISECONDS);
        map.set("lasting", "a century", CENTURY_MILLIS, MILLISECONDS);
        map.set("idle", "a century too", 0, MILLISECONDS, CENTURY_MILLIS, MILLISECONDS);
        client.map("cleared").set(1, "gone");
        client.map("cleared").clear();
        client.map("destroyed").set(1, "gone");
        client.map("destroyed").destroy();

        IMap<Integer, GenericRecord> people = client.map("people");
        people.addIndex(IndexType.SORTED, "age");
        IntStream.range(0, 10).forEach(age -> people.set(age, person(age)));

        IQueue<String> queue = client.instance().getQueue("jobs");
        queue.addAll(List.of("first", "second", "third"));
        queue.poll();
        client.instance().getConfig().addMapConfig(new MapConfig("added.*").setTimeToLiveSeconds(1234));
    }

    public static void check(Client client) {
        assertThat(client.map("map").getEntryView("updated").getVersion()).isEqualTo(1);
        checkRestored(client);
    }

    /** Checks all but the versions, which a restore begins anew. */
    public static void checkRestored(Client client) {
        IMap<String, String> map = client.map("map");
        assertThat(Map.copyOf(map))
                .isEqualTo(Map.of("updated", "new", "lasting", "a century", "idle", "a century too"));
        assertThat(map.getEntryView("lasting").getTtl()).isEqualTo(CENTURY_MILLIS);
        assertThat(map.getEntryView("idle").getMaxIdle()).isEqualTo(CENTURY_MILLIS);
        assertThat(client.map("cleared").size()).isZero();
        assertThat(client.map("destroyed").size()).isZero();

        // This client has never seen the schema.
        IMap<Integer, GenericRecord> people = client.map("people");
        assertThat(people.values(Predicates.greaterThan("age", 7)))
                .extracting(person -> person.getInt32("age"))
                .containsExactlyInAnyOrder(8, 9);

        assertThat(client.instance().<String>getQueue("jobs").toArray()).containsExactly("second", "third");
        client.map("added.one").set(1, "value");
        assertThat(client.map("added.one").getEntryView(1).getTtl()).isEqualTo(1_234_000);
    }

    private static GenericRecord person(int age) {
        return GenericRecordBuilder.compact("person").setInt32("age", age).build();
    }
}
