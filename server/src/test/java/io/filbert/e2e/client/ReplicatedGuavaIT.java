package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.MapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import com.hazelcast.replicatedmap.ReplicatedMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.SharedMembers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import junit.framework.TestSuite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Guava's tests of a general-purpose {@code Map}, on a replicated map. */
@EndToEnd
@Tag("all")
final class ReplicatedGuavaIT {
    /** These fail whatever the member: the client's views cannot be changed, and its map has Object's three methods. */
    private static final Pattern OF_THE_CLIENT = Pattern.compile(
            "^testSetValue|\\.(Collection(Clear|Remove|RemoveAll|RetainAll)|SetRemove|Map(ReplaceAll|Equals|HashCode|ToString))Tester");

    @Test
    void itPassesAllThatTheClientAllows() {
        try (Client client = Client.smart(SharedMembers.filbert())) {
            ReplicatedMap<String, String> map = client.instance().getReplicatedMap("guava");
            TestSuite suite = MapTestSuiteBuilder.using(new TestStringMapGenerator() {
                        @Override
                        protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                            map.clear();
                            Arrays.stream(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
                            return map;
                        }
                    })
                    .named("ReplicatedMap")
                    .withFeatures(MapFeature.GENERAL_PURPOSE, CollectionSize.ANY)
                    .createTestSuite();
            List<String> failures = new ArrayList<>();

            GuavaSuite.run(suite, failures);

            map.destroy();
            assertThat(failures).allMatch(OF_THE_CLIENT.asPredicate());
            assertThat(suite.countTestCases() - failures.size()).isGreaterThan(600);
        }
    }
}
