package io.filbert.e2e.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.cache.ICache;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.core.Hazelcast;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.cache.Cache;
import org.hamcrest.Matchers;
import org.jsr107.tck.PutTest;
import org.jsr107.tck.support.CacheClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.runner.JUnitCore;

/** The JSR 107 TCK, through Hazelcast's client provider. */
@EndToEnd
@Tag("all")
final class TckIT {
    private static final List<Class<?>> LIBRARIES =
            List.of(Cache.class, CacheClient.class, PutTest.class, JUnitCore.class, Matchers.class);

    @TempDir
    private Path directory;

    @Test
    void filbertPassesAllThatNeedsNoMBeans() throws IOException {
        run(MemberSpec.filbert());
    }

    @Test
    @Tag("long")
    @Timeout(600)
    void soDoesHazelcast() throws IOException {
        run(MemberSpec.hazelcast());
    }

    @Test
    @Tag("long")
    @Timeout(600)
    void soDoTwoMembersThatForwardHalfOfTheCalls() throws IOException {
        List<MemberSpec> both = List.of(withLibraries(MemberSpec.filbert()), withLibraries(MemberSpec.filbert()));
        both.forEach(spec -> spec.clusterName("tck")
                .seeds(both.stream().map(MemberSpec::address).toList()));
        try (MemberProcess first = both.get(0).start();
                MemberProcess second = both.get(1).start()) {
            assertThat(second.http("/hazelcast/health/cluster-size").body().strip())
                    .isEqualTo("2");
            runThrough(first, RoutingMode.SINGLE_MEMBER);
        }
    }

    private static MemberSpec withLibraries(MemberSpec spec) {
        return spec.settings("properties: {hazelcast.partition.count: 7}")
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .userLibraries(List.of("org.jsr107.", "domain.", "javax.cache.", "java.net.Inet"), LIBRARIES);
    }

    private void run(MemberSpec spec) throws IOException {
        try (MemberProcess member = withLibraries(spec).start()) {
            runThrough(member, RoutingMode.ALL_MEMBERS);
        }
    }

    private void runThrough(MemberProcess member, RoutingMode routing) throws IOException {
        Path clientConfig = Files.writeString(
                directory.resolve("client.xml"), """
                    <hazelcast-client xmlns="http://www.hazelcast.com/schema/client-config">
                      <cluster-name>%s</cluster-name>
                      <network>
                        <cluster-members><address>%s</address></cluster-members>
                        <auto-detection enabled="false"/>
                        <cluster-routing mode="%s"/>
                      </network>
                    </hazelcast-client>
                    """.formatted(member.clusterName(), member.address(), routing));
        String classPath = Stream.concat(LIBRARIES.stream(), Stream.of(Hazelcast.class, TckRunner.class))
                .map(type -> MemberSpec.jarOf(type))
                .distinct()
                .collect(Collectors.joining(":", directory + ":", ""));
        // It always fails, to prove that the TCK reads this list.
        Files.writeString(directory.resolve("ExcludeList"), "org.jsr107.tck.CachingTest#dummyTest\n");
        String output = Commands.run(
                java.time.Duration.ofMinutes(9),
                Map.of(),
                List.of(
                        Commands.java(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dhazelcast.phone.home.enabled=false",
                        "-Dhazelcast.logging.type=none",
                        "-Dhazelcast.jcache.provider.type=client",
                        "-Dhazelcast.client.config=" + clientConfig,
                        "-Djava.util.logging.config.file=/dev/null",
                        "-Dorg.jsr107.tck.support.server.address=127.0.0.1",
                        "-Djavax.cache.Cache=" + ICache.class.getName(),
                        "-Djavax.cache.Cache.Entry=com.hazelcast.cache.impl.CacheEntry",
                        "-Djavax.cache.CacheManager=com.hazelcast.client.cache.impl.HazelcastClientCacheManager",
                        "-cp",
                        classPath,
                        TckRunner.class.getName(),
                        MemberSpec.jarOf(PutTest.class)));

        assertThat(output).contains("TCK: 456 passed, 0 failed, 23 excluded");
    }
}
