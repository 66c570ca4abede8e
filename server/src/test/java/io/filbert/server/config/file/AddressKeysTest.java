package io.filbert.server.config.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.spi.properties.ClusterProperty;
import com.hazelcast.spi.properties.HazelcastProperty;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.BindAddress;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.Seed;
import io.filbert.server.config.keys.ConfigWriter;
import io.netty.util.NetUtil;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hazelcast's less common ways to give an address. DNS is a stand-in, and nothing is connected to. */
class AddressKeysTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''          | 10.3.0.7  | 10.3.0.7
            192.0.2.5   | 10.3.0.7  | 10.3.0.7
            192.0.2.5   | me        | 10.3.0.7
            192.0.2.5   | 127.0.0.2 | 127.0.0.2
            """)
    void theLocalAddressBeatsTheInterfaces(String interfaces, String local, String expected) {
        NetworkConfig network = read(
                interfaces.isEmpty() ? "" : "interfaces: [" + interfaces + "]",
                "hazelcast.local.localAddress: " + local);

        assertThat(bound(network)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.9.9.9", "10.3.0.7:5701", "0.0.0.0"})
    void aLocalAddressThatIsNoneOfThisHostsIsRefused(String local) {
        assertThatThrownBy(() -> bound(read("", "hazelcast.local.localAddress: " + local)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("hazelcast.local.localAddress", local, "address of this host");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface: 10.3.0.7                                        | 10.3.0.7  | 10.3.0.7
            interface: 10.3.0.7, members: "192.0.2.5, 10.3.0.7:5702"   | 10.3.0.7  | 10.3.0.7:5702 192.0.2.5
            interface: 127.0.0.1, members: "10.3.0.6, 10.3.0.7"        | 10.3.0.7  | 127.0.0.1 10.3.0.6 10.3.0.7
            enabled: false, interface: 10.3.0.7                        | 127.0.0.1 | ''
            """)
    void theInterfaceOfTcpIpIsTheFirstMember(String keys, String bound, String members) {
        NetworkConfig network = read("join: {tcp-ip: {" + keys + "}}", "");

        assertThat(bound(network)).isEqualTo(bound);
        assertThat(network.members().stream().map(HostPort::toString).collect(joining(" ")))
                .isEqualTo(members);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hazelcast: {network: {join: {tcp-ip: {enabled: true, interface: a, member: b, member-list: [c]}}}}",
                "<hazelcast xmlns='http://www.hazelcast.com/schema/config'><network><join><tcp-ip enabled='true'>"
                        + "<interface>a</interface><interface>b</interface><member>c</member>"
                        + "</tcp-ip></join></network></hazelcast>"
            })
    void hazelcastReadsTheSameMembers(String file) {
        List<String> theirs = Config.loadFromString(file)
                .getNetworkConfig()
                .getJoin()
                .getTcpIpConfig()
                .getMembers();

        assertThat(Configs.parse(file).network().members())
                .map(HostPort::toString)
                .containsExactly("a", "b", "c")
                .isEqualTo(theirs);
    }

    @Test
    void thePropertiesBeatTheKeys() {
        NetworkConfig network = read(
                "public-address: a, join: {tcp-ip: {members: b}}",
                "hazelcast.local.publicAddress: 'c:7', hazelcast.tcp.join.port.try.count: 5,"
                        + " hazelcast.socket.bind.any: true, hazelcast.socket.server.bind.any: false");

        assertThat(network.publicAddress()).hasToString("c:7");
        assertThat(network.seeds()).map(Seed::portCount).containsExactly(5);
        assertThat(network.bindAny()).isFalse();
    }

    @Test
    void noneOfHazelcastsPropertiesIsRefusedAtItsDefault() throws IllegalAccessException {
        Map<String, String> defaults = new TreeMap<>();
        for (Field field : ClusterProperty.class.getFields()) {
            if (field.get(null) instanceof HazelcastProperty property && property.getDefaultValue() != null) {
                defaults.put(property.getName(), property.getDefaultValue());
            }
        }

        NetworkConfig network = ConfigReader.read("f", "hazelcast: {security: {enabled: false}}", defaults)
                .config()
                .network();

        assertThat(defaults).hasSizeGreaterThan(100);
        assertThat(network.portsPerSeed()).isEqualTo(3);
    }

    /** Also checks that nothing is called idle, and that what {@code check-config} prints means the same. */
    private static NetworkConfig read(String network, String properties) {
        ConfigReader.Result result = ConfigReader.read(
                "f", "hazelcast: {network: {" + network + "}, properties: {" + properties + "}}", Map.of());
        NetworkConfig read = result.config().network();
        NetworkConfig printed =
                Configs.parse(ConfigWriter.toYaml(result.config())).network();
        assertThat(result.warnings()).isEmpty();
        assertThat(printed.seeds()).isEqualTo(read.seeds());
        assertThat(printed.localAddress()).isEqualTo(read.localAddress());
        assertThat(printed.publicAddress()).isEqualTo(read.publicAddress());
        return read;
    }

    private static String bound(NetworkConfig network) {
        return BindAddress.choose(
                        network,
                        addresses("192.0.2.5 10.3.0.7 127.0.0.1"),
                        host -> addresses(host.equals("me") ? "127.0.1.1 10.3.0.7" : host),
                        peer -> Optional.empty())
                .getHostAddress();
    }

    private static List<InetAddress> addresses(String literals) {
        return Stream.of(literals.split(" "))
                .map(NetUtil::createInetAddressFromIpAddressString)
                .toList();
    }
}
