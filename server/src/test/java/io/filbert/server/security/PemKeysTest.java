package io.filbert.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.e2e.harness.Commands;
import io.filbert.server.config.TlsConfig.Source;
import io.filbert.server.config.file.Configs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys as OpenSSL writes them. Each has to complete a handshake. */
class PemKeysTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            genrsa -traditional 2048                             | RSA PRIVATE KEY
            genpkey -quiet -algorithm RSA                        | PRIVATE KEY
            genpkey -algorithm ed25519                           | PRIVATE KEY
            genpkey -algorithm ed448                             | PRIVATE KEY
            ecparam -genkey -name prime256v1                     | EC PRIVATE KEY
            ecparam -genkey -name secp384r1                      | EC PRIVATE KEY
            genpkey -algorithm ed25519 -aes256 -pass pass:sesame | ENCRYPTED PRIVATE KEY
            genrsa -aes128 -passout pass:sesame 2048             | ENCRYPTED PRIVATE KEY
            """)
    void isRead(String command, String form) throws IOException {
        make("a", command);

        assertThat(directory.resolve("a.key")).content().contains("BEGIN " + form);
        shakeHands("a.key", "a.crt", "sesame");
    }

    @Test
    void oneFileFromNotepadMayHoldBoth() throws IOException {
        make("a", "ecparam -genkey -name prime256v1");
        String both = Files.readString(directory.resolve("a.crt")) + Files.readString(directory.resolve("a.key"));
        Files.writeString(directory.resolve("both.pem"), "\ufeff" + both.replace("\n", "\r\n"));

        shakeHands("both.pem", "both.pem", "unused");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            genpkey -algorithm ed25519                            | b.key | does the key belong to it?
            ecparam -genkey -name prime256v1                      | b.key | does the key belong to it?
            genrsa -traditional 2048                              | b.key | does the key belong to it?
            genpkey -algorithm ed25519                            | b.crt | has no '-----BEGIN PRIVATE KEY-----' block
            genpkey -algorithm ed25519 -aes256 -pass pass:sesame  | b.key | b.key is wrong
            genrsa -traditional -aes128 -passout pass:sesame 2048 | b.key | openssl pkcs8 -topk8
            """)
    void aWrongKeyIsRefusedWithTheCause(String command, String keyFile, String expected) {
        make("a", "genpkey -algorithm ed25519");
        make("b", command);

        assertThatThrownBy(() -> shakeHands(keyFile, "a.crt", "hunter2"))
                .hasMessageContaining(expected)
                .hasMessageNotContaining("hunter2");
    }

    private void make(String name, String command) {
        Commands.run(
                "sh",
                "-c",
                "openssl $1 >\"$0.key\" && openssl req -x509 -key \"$0.key\" -passin pass:sesame -subj /CN=a -out \"$0.crt\"",
                directory.resolve(name).toString(),
                command);
    }

    private void shakeHands(String key, String chain, String password) {
        Source keys = Configs.parse(
                        "filbert: {network: {ssl: {properties: {keyFile: %s, keyCertChainFile: %s, keyPassword: %s}}}}"
                                .formatted(directory.resolve(key), directory.resolve(chain), password))
                .network()
                .tls()
                .keys();
        KeyMaterial.requireMatchingKey(KeyMaterial.load(keys, null), keys);
    }
}
