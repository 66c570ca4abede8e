package io.filbert.server.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code network.ssl} section.
 *
 * @param keys this member's key and certificates
 * @param trust the certificates that it trusts; null for the JVM's
 * @param protocol one version, or {@code TLS} for all that the JVM allows
 * @param validateIdentity whether a peer's certificate has to name the address that was dialled
 * @param reloadPeriod how often the files are read again; null for never
 */
public record TlsConfig(
        Source keys,
        @Nullable Source trust,
        String protocol,
        List<String> cipherSuites,
        Mutual mutual,
        boolean validateIdentity,
        @Nullable Duration reloadPeriod) {

    /** Whether those who connect have to show a certificate. */
    public enum Mutual {
        NONE,
        OPTIONAL,
        REQUIRED
    }

    /**
     * A key store, or a PEM file of certificates.
     *
     * @param type {@link #PEM}, or a key store's type
     * @param keyFile with PEM, where the private key is
     */
    public record Source(
            Path file,
            String type,
            @Nullable Path keyFile,
            @Nullable Secret password) {
        public static final String PEM = "PEM";
    }
}
