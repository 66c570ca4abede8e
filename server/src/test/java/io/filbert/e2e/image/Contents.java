package io.filbert.e2e.image;

import static java.util.concurrent.TimeUnit.DAYS;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Something in each part of an image. The committed sample has these contents. */
final class Contents {
    private static final int PEOPLE = 3000;
    private static final long CENTURY_DAYS = 36_500;

    private Contents() {}

    static void write(Client client) {
        IMap<String, Object> map = client.map("map");
        map.set("updated", "old");
        map.set("updated", "new");
        map.set("removed", "gone");
        map.delete("removed");
        map.set("lasting", "a century", CENTURY_DAYS, DAYS);
        map.set("large", large());
        client.map("destroyed").set(1, "gone");
        client.map("destroyed").destroy();

        IMap<Integer, GenericRecord> people = client.map("people");
        people.addIndex(IndexType.SORTED, "age");
        people.setAll(IntStream.range(0, PEOPLE).boxed().collect(Collectors.toMap(age -> age, Contents::person)));

        IQueue<String> queue = client.instance().getQueue("jobs");
        queue.addAll(List.of("first", "second", "third"));
        queue.poll();
        client.instance().getConfig().addMapConfig(new MapConfig("added.*").setTimeToLiveSeconds(1234));
        // It is still being freed at the stop.
        client.map("cleared")
                .setAll(IntStream.range(0, 5000).boxed().collect(Collectors.toMap(key -> key, key -> key)));
        client.map("cleared").clear();
    }

    static void check(Client client) {
        IMap<String, Object> map = client.map("map");
        assertThat(map.keySet()).containsExactlyInAnyOrder("updated", "lasting", "large");
        assertThat(map.get("updated")).isEqualTo("new");
        assertThat(map.get("large")).isEqualTo(large());
        assertThat(map.getEntryView("updated").getVersion()).isEqualTo(1);
        assertThat(map.getEntryView("lasting").getTtl()).isEqualTo(DAYS.toMillis(CENTURY_DAYS));
        assertThat(client.map("cleared").size()).isZero();
        assertThat(client.map("destroyed").size()).isZero();

        // This client has never seen the schema.
        IMap<Integer, GenericRecord> people = client.map("people");
        assertThat(people.values(Predicates.between("age", 8, 9)))
                .extracting(person -> person.getInt32("age"))
                .containsExactlyInAnyOrder(8, 9);
        people.set(8, person(-8));
        assertThat(people.keySet(Predicates.lessEqual("age", 0))).containsExactlyInAnyOrder(0, 8);
        people.set(8, person(8));

        assertThat(client.instance().<String>getQueue("jobs").toArray()).containsExactly("second", "third");
        client.map("added.one").set(1, "value");
        assertThat(client.map("added.one").getEntryView(1).getTtl()).isEqualTo(1_234_000);
    }

    private static String large() {
        return "0123456789".repeat(60_000);
    }

    private static GenericRecord person(int age) {
        return GenericRecordBuilder.compact("person").setInt32("age", age).build();
    }
}
