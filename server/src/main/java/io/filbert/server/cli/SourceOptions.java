package io.filbert.server.cli;

import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.config.ConfigException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code import} reaches the cluster that it copies: the counterparts of {@link ConnectionOptions}. */
final class SourceOptions {
    private static final String PASSWORD_VARIABLE = "FILBERT_FROM_PASSWORD";

    @Option(
            names = "--from",
            required = true,
            split = ",",
            paramLabel = "HOST:PORT",
            description =
                    "Members of the source. The options that begin with --from are for it, and the others for the target.")
    List<String> addresses = new ArrayList<>();

    @Option(names = "--from-cluster-name", paramLabel = "NAME", description = "Default: dev.")
    String clusterName = "dev";

    @Option(
            names = "--from-user",
            paramLabel = "NAME",
            description = "Its password is in " + PASSWORD_VARIABLE + " or --from-password-file.")
    @Nullable
    String user;

    @Option(names = "--from-password-file", paramLabel = "FILE", description = "Like --password-file.")
    @Nullable
    Path passwordFile;

    @Option(names = "--from-tls", description = "Like --tls.")
    boolean tls;

    @Option(names = "--from-ca", paramLabel = "PEM", description = "Like --ca.")
    @Nullable
    Path trusted;

    @Option(names = "--from-cert", paramLabel = "PEM", description = "Like --cert.")
    @Nullable
    Path certificate;

    @Option(names = "--from-key", paramLabel = "PEM", description = "Like --key.")
    @Nullable
    Path key;

    @Option(names = "--from-any-hostname", description = "Like --any-hostname.")
    boolean anyHostname;

    ConnectionOptions connection() {
        if (key != null && certificate == null) {
            throw new ConfigException("--from-key needs --from-cert");
        }
        ConnectionOptions connection = new ConnectionOptions();
        connection.addresses = addresses;
        connection.user = user;
        connection.passwordFile = passwordFile;
        connection.tls = tls;
        connection.trusted = trusted;
        connection.certificate = certificate;
        connection.key = key;
        connection.anyHostname = anyHostname;
        return connection;
    }

    /** The target's password must never go to the source. */
    String password() {
        String password = passwordFile == null
                ? System.getenv(PASSWORD_VARIABLE)
                : connection().password();
        if (password == null) {
            throw new ConfigException(
                    "--from-user needs a password, in " + PASSWORD_VARIABLE + " or in --from-password-file");
        }
        return password;
    }
}
