package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that would let strangers in, or clients in as members. */
class OpenDoorsTest {
    private static final String PEERS = "network: {join: {tcp-ip: {members: a}}}";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"", "security: {}", "security: ", "properties: {hazelcast.socket.bind.any: true}"})
    void theImageNeedsADecision(String yaml) {
        assertThatThrownBy(() -> inImage(yaml, Map.of()))
                .hasMessageContainingAll("FILBERT_SECURITY_PASSWORD", "FILBERT_SECURITY_ENABLED=false");
    }

    @Test
    void theImageTakesAPasswordOrAnExplicitNo() throws IOException {
        assertThat(inImage("security: {enabled: false}", Map.of()).security()).isEqualTo(SecurityConfig.OFF);
        assertThat(inImage("", Map.of("FILBERT_SECURITY_ENABLED", "false")).security())
                .isEqualTo(SecurityConfig.OFF);

        MemberConfig config = inImage("", Map.of("FILBERT_SECURITY_PASSWORD", "${hunter2} #"));
        assertThat(config.security().clientUsers()).singleElement().satisfies(user -> {
            assertThat(user.name()).isEqualTo("filbert");
            assertThat(user.password()).isEqualTo(new Secret("${hunter2} #"));
        });
        assertThat(config.network().seeds())
                .as("without a member password it opens no port for peers")
                .isEmpty();
    }

    @Test
    void aDemandForCertificatesIsNeverIgnored() {
        assertThatThrownBy(
                        () -> ConfigReaderTest.parse("network: {ssl: {properties: {mutualAuthentication: REQUIRED}}}"))
                .hasMessageContaining("TLS needs this member's key");
    }

    @Test
    void aPasswordIsNeverIgnored() {
        assertThatThrownBy(() -> inImage("security: {enabled: false}", Map.of("FILBERT_SECURITY_PASSWORD", "hunter2")))
                .hasMessageContaining("security.enabled is false");
        assertThatThrownBy(() -> inImage("", Map.of("FILBERT_SECURITY_PASSWORD", "")))
                .hasMessageContaining("expected a password");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            password: hunter2 | set security.member-password
            password: hunter2, member-password: hunter2 | a client has the members' password
            password: hunter2, member-password: b, second-member-password: hunter2 | a client has the members' password
            password: a, second-member-password: hunter2 | needs a first one
            member-password: hunter2 | no client has a password
            member-authentication: {realm: m}, realms: [{name: m, identity: {username-password: {username: u, password: hunter2}}}] | a client has the members' password
            password: a, member-password: b, member-authentication: {realm: m}, realms: [{name: m}] | keep one
            password: a, member-password: b, client-authentication: {realm: m}, realms: [{name: m}] | keep one
            """)
    void peersNeedASecretThatNoClientHas(String security, String message) {
        assertThatThrownBy(() -> ConfigReaderTest.parse(PEERS + ", security: {" + security + "}"))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void checkConfigMasksAllThreePasswords() {
        MemberConfig config = ConfigReaderTest.parse(PEERS
                + ", security: {password: hunter2a, member-password: hunter2b, second-member-password: hunter2c}");

        assertThat(ConfigWriter.toYaml(config))
                .contains("second-member-password: <hidden>")
                .doesNotContain("hunter2");
    }

    private MemberConfig inImage(String yaml, Map<String, String> variables) throws IOException {
        Map<String, String> environment = new HashMap<>(variables);
        environment.put(ConfigReader.CONTAINER_VARIABLE, "true");
        Path file = Files.writeString(directory.resolve("filbert.yaml"), "filbert:\n" + yaml.indent(2));
        return ConfigReader.read(file, Map.of(), environment).config();
    }
}
