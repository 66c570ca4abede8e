package io.filbert.server.cli.shared;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.TlsConfig.Source;
import io.filbert.server.importer.Endpoint;
import io.filbert.server.security.KeyMaterial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command reaches a cluster. A password is never an argument, since other users can see those. */
public final class ConnectionOptions {
    @Option(
            names = "--address",
            split = ",",
            paramLabel = "HOST:PORT",
            description = "Members to ask. Default: 127.0.0.1, ports 5701 to 5703.")
    public List<String> addresses = new ArrayList<>();

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Its password is in FILBERT_PASSWORD or --password-file.")
    public @Nullable String user;

    @Option(names = "--password-file", paramLabel = "FILE", description = "The password is the first line.")
    public @Nullable Path passwordFile;

    @Option(names = "--tls", description = "Use TLS. The next three options imply it.")
    public boolean tls;

    @Option(names = "--ca", paramLabel = "PEM", description = "The certificates to trust. Default: the JVM's.")
    public @Nullable Path trusted;

    @Option(names = "--cert", paramLabel = "PEM", description = "This client's certificate.")
    public @Nullable Path certificate;

    @Option(names = "--key", paramLabel = "PEM", description = "Its key, unless that is in the same file.")
    public @Nullable Path key;

    @Option(names = "--any-hostname", description = "Accept a trusted certificate that does not name the address.")
    public boolean anyHostname;

    /** For the commands that are clients. */
    public Endpoint endpoint(String clusterName) {
        List<HostPort> members = (addresses.isEmpty() ? List.of("127.0.0.1") : addresses)
                .stream()
                        .flatMap(text -> HostPort.parse(text.strip()).toTry().stream())
                        .distinct()
                        .toList();
        return new Endpoint(members, clusterName, user, user == null ? "" : password(), tlsContext(), !anyHostname);
    }

    public @Nullable SSLContext tlsContext() {
        if (key != null && certificate == null) {
            throw new ConfigException("--key needs --cert");
        }
        return !tls && trusted == null && certificate == null
                ? null
                : KeyMaterial.load(
                        certificate == null
                                ? null
                                : new Source(certificate, Source.PEM, key == null ? certificate : key, null),
                        trusted == null ? null : new Source(trusted, Source.PEM, null, null));
    }

    public String password() {
        try {
            String password = passwordFile == null
                    ? System.getenv("FILBERT_PASSWORD")
                    : Files.readString(passwordFile).lines().findFirst().orElse(null);
            if (password == null) {
                throw new ConfigException("--user needs a password, in FILBERT_PASSWORD or in --password-file");
            }
            return password;
        } catch (IOException e) {
            throw new ConfigException(passwordFile + ": cannot be read");
        }
    }
}
