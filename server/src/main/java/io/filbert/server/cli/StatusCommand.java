package io.filbert.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.client.internal.net.Address;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description = "Show a running member's cluster, memory, maps and load. Exits with 2 if none answers.")
final class StatusCommand implements Callable<Integer> {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_REPORT_BYTES = 32 << 20;
    private static final int MEASURED_MILLIS = 1000;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Option(names = "--json", description = "Print the report as it is, without measuring the load for a second.")
    boolean json;

    @Override
    public Integer call() throws InterruptedException {
        List<String> failures = new ArrayList<>();
        for (Address address : addresses()) {
            try {
                String first = fetch(address);
                if (json) {
                    spec.commandLine().getOut().println(first);
                } else {
                    Thread.sleep(MEASURED_MILLIS);
                    spec.commandLine()
                            .getOut()
                            .println(
                                    new StatusText(JSON.std.mapFrom(first), JSON.std.mapFrom(fetch(address))).render());
                }
                return Main.EXIT_OK;
            } catch (IOException e) {
                failures.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new ConfigException(MapCommand.escape("No status; tried " + String.join(", ", failures)));
    }

    private List<Address> addresses() {
        try {
            return (connection.addresses.isEmpty() ? List.of("127.0.0.1") : connection.addresses)
                    .stream().flatMap(text -> Address.parse(text).stream()).toList();
        } catch (IllegalArgumentException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        }
    }

    @SuppressWarnings("InsecureCryptoUsage") // Only at the user's wish.
    private String fetch(Address address) throws IOException {
        SSLContext tls = connection.tlsContext();
        HttpURLConnection http =
                (HttpURLConnection) URI.create((tls == null ? "http://" : "https://") + address + "/status.json")
                        .toURL()
                        .openConnection(Proxy.NO_PROXY);
        http.setConnectTimeout(TIMEOUT_MILLIS);
        http.setReadTimeout(TIMEOUT_MILLIS);
        http.setInstanceFollowRedirects(false);
        if (tls != null && http instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(tls.getSocketFactory());
            if (connection.anyHostname) {
                https.setHostnameVerifier((host, session) -> true);
            }
        }
        if (connection.user != null) {
            http.setRequestProperty(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString((connection.user + ":" + connection.password()).getBytes(UTF_8)));
        }
        int status = http.getResponseCode();
        try (InputStream body = status == HttpURLConnection.HTTP_OK ? http.getInputStream() : http.getErrorStream()) {
            String text = body == null ? "" : new String(body.readNBytes(MAX_REPORT_BYTES), UTF_8);
            if (status != HttpURLConnection.HTTP_OK) {
                throw new IOException(
                        "status " + status + ": " + text.lines().findFirst().orElse(""));
            }
            return text;
        }
    }
}
