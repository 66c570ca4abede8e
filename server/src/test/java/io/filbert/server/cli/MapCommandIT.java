package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.partition.PartitionAware;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

@EndToEnd
@SuppressWarnings({"ArrayRecordComponent", "JavaUtilDate"}) // Samples of what users store.
class MapCommandIT {
    private final MemberProcess member = SharedMembers.filbert();

    @Test
    void readsAndChangesWhatAnotherClientSees() {
        try (Client client = Client.smart(member)) {
            assertThat(run("put", "cli", "France", "Paris", "--ttl", "3600")).isEqualTo("0 ");
            assertThat(run("put", "cli", "7", "8", "--key-type", "int", "--value-type", "long"))
                    .isEqualTo("0 ");
            client.map("cli").set("line\nbreak\033", new int[] {1, 2});

            assertThat(client.map("cli").getEntryView("France").getTtl()).isEqualTo(3_600_000);
            assertThat(client.map("cli").get(7)).isEqualTo(8L);
            assertThat(run("get", "cli", "France")).isEqualTo("0 Paris");
            assertThat(run("get", "cli", "line\nbreak\033")).isEqualTo("0 [1, 2]");
            assertThat(run("keys", "cli")).isEqualTo("0 7\nFrance\nline\\x0abreak\\x1b");
            assertThat(run("remove", "cli", "France")).isEqualTo("0 ");
            assertThat(run("size", "cli")).isEqualTo("0 2");
            assertThat(run("get", "cli", "7")).isEqualTo("1 'cli' has no entry for '7'");
            assertThat(run("remove", "cli", "7")).startsWith("1 ");
            assertThat(run("get", "cli", "x", "--key-type", "int")).isEqualTo("2 'x' is no int");
            client.map("cli").destroy();
        }
    }

    record Address(String city, boolean[] flags) {}

    record Person(
            String name, int age, boolean active, Address home, List<String> tags, LocalDate born, Integer rank) {}

    /** It lies in the partition of its owner, and not in that of its own bytes. */
    record Placed(String owner, int number) implements PartitionAware<String> {
        @Override
        public String getPartitionKey() {
            return owner;
        }
    }

    @Test
    void showsKeysAndValuesWithoutTheirClasses() throws IOException {
        try (Client client = Client.smart(member)) {
            IMap<Object, Object> map = client.map("cli-types");
            Person ann = new Person(
                    "A\"nn",
                    31,
                    true,
                    new Address("Oslo", new boolean[] {true, false}),
                    List.of("x"),
                    LocalDate.of(1990, 2, 3),
                    null);
            map.set(new SimpleKey("ann", "en"), ann);
            map.set(Predicates.equal("a", 1), new HazelcastJsonValue("{\"a\": [1.50, null]}"));
            map.set(
                    "nested",
                    new ArrayList<>(List.of(
                            new TreeMap<>(Map.of("k", 1L)), new Address(null, null), new byte[] {1, -1}, new Date(1))));
            map.set("enum", TimeUnit.DAYS);
            map.set("partly", new ArrayList<>(List.of(1, TimeUnit.DAYS)));

            assertThat(run("keys", "cli-types").lines())
                    .hasSize(5)
                    .anyMatch(line -> line.startsWith(
                            "org.springframework.cache.interceptor.SimpleKey[\"ann\", \"en\"] 0xaced0005"))
                    .anyMatch(line -> line.contains("IdentifiedDataSerializable(factory -20, class 3) 0x01ffffffec"));
            assertThat(run("get", "cli-types", "nested"))
                    .isEqualTo("0 [{\"k\"=1}, " + Address.class.getName()
                            + "{city=null, flags=null}, 01ff, 1970-01-01T00:00:00.001Z]");
            assertThat(run("get", "cli-types", "enum")).startsWith("0 java.util.concurrent.TimeUnit[\"DAYS\"] 0x");
            assertThat(run("get", "cli-types", "partly", "--json"))
                    .startsWith("0 {\"@type\":\"java.util.ArrayList\",\"@bytes\":\"00000002");

            String springKey = serializedKey("SimpleKey");
            assertThat(run("get", "cli-types", springKey, "--key-type", "serialized"))
                    .isEqualTo("0 " + Person.class.getName() + "{active=true, age=31, born=1990-02-03, home="
                            + Address.class.getName()
                            + "{city=\"Oslo\", flags=[true, false]}, name=\"A\\\"nn\", rank=null, tags=[\"x\"]}");
            assertThat(run("get", "cli-types", springKey, "--key-type", "serialized", "--json"))
                    .contains("\"age\":31,\"born\":\"1990-02-03\"", "\"rank\":null");
            assertThat(run("get", "cli-types", serializedKey("Identified"), "--key-type", "serialized", "--json"))
                    .isEqualTo("0 {\"a\":[1.50,null]}");
            assertThat(run("remove", "cli-types", springKey, "--key-type", "serialized"))
                    .isEqualTo("0 ");
            assertThat(map.containsKey(new SimpleKey("ann", "en"))).isFalse();
            assertThat(run("get", "cli-types", "00", "--key-type", "serialized"))
                    .startsWith("2 '00' is no serialized object");
            map.destroy();
        }
    }

    @Test
    void queriesAndClears() {
        try (Client client = Client.smart(member)) {
            IMap<Object, Object> map = client.map("cli-query");
            IntStream.range(0, 600)
                    .forEach(i -> map.set(new Placed("ann", i), new HazelcastJsonValue("{\"age\": " + i + "}")));
            map.set(new SimpleKey(1, 2), new HazelcastJsonValue("{\"age\": -1}"));

            assertThat(run("query", "cli-query", "age = 7"))
                    .isEqualTo("0 " + Placed.class.getName() + "{number=7, owner=\"ann\"}\t{\"age\": 7}");
            assertThat(run("query", "cli-query", "age < 0", "--json")).contains("SimpleKey", "\"value\":{\"age\":-1}");
            assertThat(run("query", "cli-query", "age >= 0", "--limit", "0").lines())
                    .hasSize(600)
                    .doesNotHaveDuplicates();
            assertThat(run("query", "cli-query", "age >= 0").lines())
                    .hasSize(101)
                    .last()
                    .asString()
                    .startsWith("There are more than 100");
            assertThat(run("query", "cli-query", "age >")).startsWith("2 ").hasLineCount(1);
            assertThat(run("keys", "cli-query", "--limit", "3")).hasLineCount(3);

            assertThat(run("clear", "cli-query")).isEqualTo("0 ");
            assertThat(map.size()).isZero();
            assertThat(run("size", "cli-mistyped")).isEqualTo("0 0");
            assertThat(run("list", "cli-*")).contains("cli-query").doesNotContain("cli-mistyped");
            map.destroy();
        }
    }

    private String serializedKey(String part) throws IOException {
        String line = run("keys", "cli-types", "--json")
                .substring(2)
                .lines()
                .filter(each -> each.contains(part))
                .findAny()
                .orElseThrow();
        return (String) JSON.std.mapFrom(line).get("serializedKey");
    }

    /** Returns the exit status and all output. */
    private String run(String... words) {
        List<String> arguments = new ArrayList<>(List.of("map"));
        arguments.addAll(List.of(words));
        arguments.addAll(List.of("--address", member.address(), "--cluster-name", member.clusterName()));
        return InProcess.filbert(arguments);
    }
}
