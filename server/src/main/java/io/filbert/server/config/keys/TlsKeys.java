package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Values.listOf;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.server.config.BadValue;
import io.filbert.server.config.Secret;
import io.filbert.server.config.TlsConfig;
import io.filbert.server.config.TlsConfig.Mutual;
import io.filbert.server.config.TlsConfig.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code network.ssl}, and their meaning. */
public final class TlsKeys {
    /** Hazelcast also takes the properties with this in front. */
    public static final String OLD_PREFIX = "javax.net.ssl.";

    private static final String PROPERTY = "network/ssl/properties/";
    private static final List<String> STORE_TYPES = List.of("JKS", "PKCS12");

    // spotless:off
    public final ConfigKey<Void> section = blocks("network/ssl");
    public final ConfigKey<Void> properties = blocks("network/ssl/properties");

    private final ConfigKey<Boolean> enabled = key("network/ssl/enabled", Values::flag);
    private final ConfigKey<Path> keyStore = key(PROPERTY + "keyStore", Values::path);
    private final ConfigKey<Secret> keyStorePassword = key(PROPERTY + "keyStorePassword", Values::secret);
    private final ConfigKey<String> keyStoreType = key(PROPERTY + "keyStoreType", oneOf(STORE_TYPES));
    private final ConfigKey<Path> trustStore = key(PROPERTY + "trustStore", Values::path);
    private final ConfigKey<Secret> trustStorePassword = key(PROPERTY + "trustStorePassword", Values::secret);
    private final ConfigKey<String> trustStoreType = key(PROPERTY + "trustStoreType", oneOf(STORE_TYPES));
    private final ConfigKey<Path> keyFile = key(PROPERTY + "keyFile", Values::path);
    private final ConfigKey<Secret> keyPassword = key(PROPERTY + "keyPassword", Values::secret);
    private final ConfigKey<Path> chainFile = key(PROPERTY + "keyCertChainFile", Values::path);
    private final ConfigKey<Path> trustFile = key(PROPERTY + "trustCertCollectionFile", Values::path);
    private final ConfigKey<String> protocol = key(PROPERTY + "protocol", oneOf(List.of("TLS", "TLSv1.2", "TLSv1.3")));
    private final ConfigKey<List<String>> cipherSuites = key(PROPERTY + "ciphersuites", listOf(name -> name));
    private final ConfigKey<Mutual> mutual = key(PROPERTY + "mutualAuthentication", oneOf(List.of(Mutual.values())));
    private final ConfigKey<Boolean> validateIdentity = key(PROPERTY + "validateIdentity", Values::flag);
    private final ConfigKey<Duration> reloadPeriod = key(PROPERTY + "keyMaterialDuration", TlsKeys::duration);

    TlsKeys() {
        key("network/ssl/factory-class-name", TlsKeys::factory); // Only checked.
        noEffect(PROPERTY, "keyManagerAlgorithm trustManagerAlgorithm fipsMode forceCertValidation", "the JVM's defaults apply");
    }
    // spotless:on

    /** Returns null if TLS is off, or after a mistake. */
    @Nullable
    TlsConfig read(Block root) {
        if (!root.get(enabled, root.firstPlaceUnder("network/ssl/") != null)) {
            return null;
        }
        Path store = root.find(keyStore);
        Path chain = root.find(chainFile);
        if (root.has(keyStore) == root.has(keyFile) || root.has(keyFile) != root.has(chainFile)) {
            root.error(
                    root.has(keyFile) ? keyFile : root.has(chainFile) ? chainFile : enabled,
                    "TLS needs this member's key: under network.ssl.properties, either keyStore, or keyFile and keyCertChainFile");
            return null;
        }
        if (root.has(trustStore) && root.has(trustFile)) {
            root.error(trustFile, "trustStore is given too; keep one of them");
        }
        Source trust = trust(root);
        if (root.get(mutual, Mutual.NONE) != Mutual.NONE && !root.has(trustStore) && !root.has(trustFile)) {
            root.error(mutual, "would admit any public certificate; add trustStore or trustCertCollectionFile");
        }
        Duration period = root.find(reloadPeriod);
        Source keys = store != null
                ? new Source(store, root.get(keyStoreType, "JKS"), null, root.find(keyStorePassword))
                : chain == null ? null : new Source(chain, Source.PEM, root.find(keyFile), root.find(keyPassword));
        return keys == null
                ? null
                : new TlsConfig(
                        keys,
                        trust,
                        root.get(protocol, "TLS"),
                        root.get(cipherSuites, List.of()),
                        root.get(mutual, Mutual.NONE),
                        root.get(validateIdentity, false),
                        period == null || period.isNegative() ? null : period);
    }

    void write(TlsConfig tls, ConfigWriter out) {

        out.put(enabled, true);
        boolean pem = tls.keys().type().equals(Source.PEM);
        out.put(pem ? chainFile : keyStore, tls.keys().file());
        out.put(
                pem ? keyFile : keyStoreType,
                pem ? tls.keys().keyFile() : tls.keys().type());
        out.put(pem ? keyPassword : keyStorePassword, tls.keys().password());
        Source trust = tls.trust();
        if (trust != null && trust.type().equals(Source.PEM)) {
            out.put(trustFile, trust.file());
        } else if (trust != null) {
            out.put(trustStore, trust.file());
            out.put(trustStoreType, trust.type());
            out.put(trustStorePassword, trust.password());
        }
        out.put(protocol, tls.protocol());
        out.put(cipherSuites, tls.cipherSuites());
        out.put(mutual, tls.mutual());
        out.put(validateIdentity, tls.validateIdentity());
        out.put(reloadPeriod, tls.reloadPeriod());
    }

    private @Nullable Source trust(Block root) {
        Path store = root.find(trustStore);
        Path pem = root.find(trustFile);
        return store != null
                ? new Source(store, root.get(trustStoreType, "JKS"), null, root.find(trustStorePassword))
                : pem == null ? null : new Source(pem, Source.PEM, null, null);
    }

    private static String factory(Node node) {
        String name = Values.text(node);
        if (!name.matches("com\\.hazelcast\\..*\\.(BasicSSLContextFactory|OpenSSLEngineFactory)")) {
            throw new BadValue(
                    "a member loads no factory of yours; remove it, and name the key files under properties");
        }
        return name;
    }

    private static Duration duration(Node node) {
        try {
            return Duration.parse(Values.text(node));
        } catch (DateTimeParseException e) {
            throw new BadValue("'" + Values.text(node) + "' is not a duration; write one such as PT10M or P1D");
        }
    }
}
