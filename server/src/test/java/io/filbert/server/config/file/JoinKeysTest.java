package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.config.MulticastJoin;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys of multicast and Kubernetes. Reading them opens no socket. */
class JoinKeysTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            multicast: {enabled: true}, tcp-ip: {enabled: false} | by multicast at 224.2.2.3:54327
            multicast: {enabled: true, multicast-group: 'ff05::2', multicast-port: 9, trusted-interfaces: ['::1']} | by multicast at [ff05:0:0:0:0:0:0:2]:9
            kubernetes: {enabled: true}, tcp-ip: {enabled: false} | the pods in this pod's namespace
            kubernetes: {service-name: grid, namespace: shop, service-port: 9} | the pods of the service grid in shop
            kubernetes: {service-label-name: grid, resolve-not-ready-addresses: true} | the pods of services labelled {grid=true} in this pod's namespace
            kubernetes: {pod-label-name: 'a/b,c', pod-label-value: 'x,y', namespace: n} | the pods labelled {a/b=x, c=y} in n
            kubernetes: {pod-label-name: a, namespace: n, kubernetes-master: 'https://api.test/'} | the pods labelled {a=} in n
            kubernetes: {service-dns: grid.test, service-port: 9} | grid.test:9
            """)
    void aJoinIsReadWithoutWarningsAndWrittenBack(String join, String description) {
        ConfigReader.Result result = read(join);
        NetworkConfig network = result.config().network();

        assertThat(result.warnings()).isEmpty();
        assertThat(network.seeksPeers()).isTrue();
        assertThat(network.describeJoin()).isEqualTo(description);
        assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).network())
                .isEqualTo(network);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            multicast: {enabled: true, multicast-group: 10.0.0.1} | is not a multicast address
            multicast: {enabled: true, trusted-interfaces: [lan]} | 'lan' is not an IP address
            multicast: {enabled: true}, tcp-ip: {members: a} | tcp-ip is on too
            multicast: {enabled: true}, kubernetes: {enabled: true} | multicast is on too
            kubernetes: {service-name: a, pod-label-name: b} | service-name is given too
            kubernetes: {pod-label-name: 'a,b', pod-label-value: c} | one value for each name
            kubernetes: {enabled: true, pod-label-value: c} | one value for each name
            kubernetes: {pod-label-name: 'a!=b'} | is no name in Kubernetes
            kubernetes: {enabled: true, kubernetes-master: api.test} | expected a URL
            kubernetes: {enabled: true, expose-externally: true} | not supported; give each member its network.public-address
            """)
    void mistakes(String join, String message) {
        assertThatThrownBy(() -> read(join)).hasMessageContaining(message);
    }

    @Test
    void xmlGivesTheSameSettings() {
        ConfigReader.Result result = ConfigReader.read("hazelcast.xml", """
                <hazelcast><network><join>
                  <multicast enabled="true" loopbackModeEnabled="true">
                    <multicast-group>239.1.2.3</multicast-group>
                    <trusted-interfaces><interface>10.3.*.*</interface><interface>10.4.0.1</interface></trusted-interfaces>
                  </multicast>
                </join></network></hazelcast>
                """, Map.of());

        assertThat(result.warnings()).isEmpty();
        assertThat(result.config().network().join()).isInstanceOfSatisfying(MulticastJoin.class, join -> {
            assertThat(join).hasToString("239.1.2.3:54327");
            assertThat(join.trusted()).isEqualTo(List.of("10.3.*.*", "10.4.0.1"));
        });
    }

    @Test
    void withoutAJoinTheMemberNamesTheKeysToAdd() {
        ConfigReader.Result result = read("multicast: {multicast-port: 9}");

        assertThat(result.warnings()).singleElement().asString().contains("until multicast has enabled: true");
        assertThat(result.config().network().describeJoin())
                .startsWith("on this host only")
                .contains("tcp-ip.member-list", "network.join");
        assertThat(read("tcp-ip: {enabled: false}").config().network().describeJoin())
                .startsWith("none; to find");
    }

    @Test
    void onlyTheApiCanStandInForTheZoneAttribute() {
        String zones = "partition-group: {enabled: true, group-type: ZONE_AWARE}, network: {join: {kubernetes: {%s}}}";

        assertThat(ConfigReaderTest.parse(zones.formatted("enabled: true"))
                        .cluster()
                        .lacksGroup())
                .isTrue();
        assertThatThrownBy(() -> ConfigReaderTest.parse(zones.formatted("service-dns: a")))
                .hasMessageContaining("needs this member's group");
    }

    @Test
    void theTokenIsMaskedAndPeersNeedAMemberPassword() {
        assertThat(ConfigWriter.toYaml(
                        read("kubernetes: {enabled: true, api-token: hunter2}").config()))
                .contains("api-token: <hidden>")
                .doesNotContain("hunter2");
        assertThatThrownBy(() -> ConfigReaderTest.parse(
                        "network: {join: {multicast: {enabled: true}}}, security: {password: a}"))
                .hasMessageContaining("set security.member-password");
    }

    private static ConfigReader.Result read(String join) {
        return ConfigReader.read("<text>", "hazelcast: {network: {join: {" + join + "}}}", Map.of());
    }
}
