package io.filbert.e2e.contract;

import static io.filbert.e2e.harness.OtherLanguage.NODE;
import static io.filbert.e2e.harness.OtherLanguage.PYTHON;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.OtherLanguage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the official Python and Node.js clients may expect. */
public interface LanguagesContract {
    MemberProcess member();

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "PYTHON, single", "NODE, smart", "NODE, single"})
    default void mapCalls(OtherLanguage language, String routing) {
        language.run("map_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "NODE, single"})
    default void expiry(OtherLanguage language, String routing) {
        language.run("expiry_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, single", "NODE, smart", "NODE, single"})
    default void locks(OtherLanguage language, String routing) {
        language.run("locks_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, single", "NODE, smart"})
    default void events(OtherLanguage language, String routing) {
        language.run("events_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "NODE, smart"})
    default void collections(OtherLanguage language, String routing) {
        language.run("collections_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "NODE, smart"})
    default void queues(OtherLanguage language, String routing) {
        language.run("queues_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "NODE, smart"})
    default void ringbuffersAndReplicatedMaps(OtherLanguage language, String routing) {
        language.run("rings_test", member(), Map.of("ROUTING", routing));
    }

    @ParameterizedTest
    @CsvSource({"PYTHON, smart", "NODE, smart"})
    default void idsAndCounters(OtherLanguage language, String routing) {
        language.run("counters_test", member(), Map.of("ROUTING", routing));
    }

    /** Each language writes the same entries to a map of its own, with a Compact type of its own. */
    @Test
    default void eachLanguageReadsWhatTheOthersWrote() {
        try (Client client = Client.smart(member())) {
            client.map("from-java").putAll(exchanged("java"));
            PYTHON.run("exchange", member(), Map.of("WRITERS", "java"));
            NODE.run("exchange", member(), Map.of("WRITERS", "java,python"));
            PYTHON.run("exchange", member(), Map.of("WRITERS", "node"));
            for (String writer : List.of("python", "node", "java")) {
                IMap<String, Object> map = client.map("from-" + writer);
                exchanged(writer)
                        .forEach((key, value) -> assertThat(map.get(key))
                                .as("%s by %s", key, writer)
                                .isEqualTo(value));
                map.destroy();
            }
        }
    }

    private static Map<String, Object> exchanged(String writer) {
        return Map.of(
                "text 榛",
                "żółć 🌰",
                "double",
                1.5,
                "boolean",
                true,
                "bytes",
                new byte[] {0, 1, -1},
                "json",
                new HazelcastJsonValue("{\"a\":[1,2]}"),
                "compact",
                GenericRecordBuilder.compact("person-" + writer)
                        .setString("name", "Zoë")
                        .setInt32("age", 41)
                        .build());
    }
}
