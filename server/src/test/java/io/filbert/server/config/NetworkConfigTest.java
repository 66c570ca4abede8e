package io.filbert.server.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.file.ConfigReaderTest;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DNS and the routes are stand-ins, so nothing is looked up or connected to. */
class NetworkConfigTest {
    private static final Map<String, String> NAMES = Map.of(
            "localhost", "127.0.0.1",
            "debian", "127.0.1.1",
            "other", "10.3.0.6",
            "six", "2001:db8::4 2001:db8::5",
            "six-without-me", "2001:db8::4",
            "both", "2001:db8::5 10.3.0.7");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ''                                                      | 127.0.0.1
                    interfaces: {enabled: false, interfaces: [10.3.*.*]}    | 127.0.0.1
                    interfaces: {enabled: true, interfaces: [10.3.*.*]}     | 10.3.0.7
                    interfaces: [10.3.0.8-9, 10.3.0.4-18]                   | 10.3.0.7
                    interfaces: ["*.*.*.*"]                                 | 192.0.2.5
                    interfaces: [127.0.0.2]                                 | 127.0.0.2
                    join: {tcp-ip: {members: "10.3.0.6, 10.3.0.7:5702"}}    | 10.3.0.7
                    join: {tcp-ip: {members: "127.0.0.1, 10.3.0.7"}}        | 10.3.0.7
                    join: {tcp-ip: {members: "10.3.0.6"}}                   | 10.3.0.7
                    join: {tcp-ip: {members: "localhost, 127.0.0.1:5702"}}  | 127.0.0.1
                    join: {tcp-ip: {members: "debian, other"}}              | 10.3.0.7
                    join: {tcp-ip: {members: "debian, unknown"}}            | 192.0.2.5
                    join: {tcp-ip: {members: "debian"}}                     | 192.0.2.5
                    join: {kubernetes: {service-dns: six}}                  | 2001:db8:0:0:0:0:0:5
                    join: {kubernetes: {service-dns: six-without-me}}       | 2001:db8:0:0:0:0:0:5
                    join: {kubernetes: {service-dns: both}}                 | 10.3.0.7
                    join: {kubernetes: {service-dns: grid}}                 | 192.0.2.5
                    join: {kubernetes: {enabled: true}}                     | 192.0.2.5
                    join: {multicast: {enabled: true}}                      | 10.3.0.7
                    join: {multicast: {enabled: true}}, interfaces: [192.*.*.*] | 192.0.2.5
                    join: {multicast: {enabled: true, multicast-group: "ff05::2"}} | 2001:db8:0:0:0:0:0:5
                    """)
    void bindAddress(String network, String expected) {
        assertThat(choose(network).getHostAddress()).isEqualTo(expected);
    }

    @Test
    void anInterfaceThatIsNotThereIsRefused() {
        assertThatThrownBy(() -> choose("interfaces: [10.4.*.*]"))
                .hasMessage("network.interfaces: no address of this host matches [10.4.*.*]; "
                        + "it has [192.0.2.5, 10.3.0.7, 2001:db8:0:0:0:0:0:5, 127.0.0.1]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    port: 5801                                               | 127.0.0.1:5801 127.0.0.1:5802 127.0.0.1:5803
                    port: 0                                                  | ''
                    join: {tcp-ip: {enabled: false}}                         | ''
                    join: {tcp-ip: {member-list: [a_1, "b:7"]}}              | a_1:5701 a_1:5702 a_1:5703 b:7
                    join: {tcp-ip: {member-list: ["::1"]}}                   | [::1]:5701 [::1]:5702 [::1]:5703
                    join: {kubernetes: {service-dns: grid}}                  | grid:5701
                    join: {kubernetes: {service-dns: grid, service-port: 9}} | grid:9
                    """)
    void seeds(String network, String expected) {
        assertThat(parse(network).seeds().stream()
                        .flatMap(seed -> IntStream.range(0, seed.portCount())
                                .mapToObj(i -> new HostPort(seed.host(), seed.port() + i).toString()))
                        .collect(joining(" ")))
                .isEqualTo(expected);
    }

    private static InetAddress choose(String network) {
        return BindAddress.choose(
                parse(network),
                addresses("192.0.2.5 10.3.0.7 2001:db8::5 127.0.0.1"),
                host -> addresses(NAMES.getOrDefault(host, host.matches("[\\d.]+") ? host : "")),
                peer -> addresses(peer instanceof Inet4Address ? "10.3.0.7" : "2001:db8::5").stream()
                        .findFirst());
    }

    private static List<InetAddress> addresses(String literals) {
        return Stream.of(literals.split(" "))
                .map(NetUtil::createInetAddressFromIpAddressString)
                .filter(Objects::nonNull)
                .toList();
    }

    private static NetworkConfig parse(String network) {
        return ConfigReaderTest.parse("network: {" + network + "}").network();
    }
}
