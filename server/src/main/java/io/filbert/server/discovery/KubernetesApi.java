package io.filbert.server.discovery;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_GONE;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.KubernetesJoin;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads objects of the core API, as a pod's service account. The kubelet replaces the token and the certificates under a
 * running pod, so their files are read for every request. Not thread-safe.
 */
final class KubernetesApi {
    static final Path SERVICE_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    private static final int PAGE_ITEMS = 50;
    private static final int MAX_PAGES = 200;
    private static final int MAX_ANSWER_BYTES = 4 << 20;
    private static final int TIMEOUT_MILLIS = 5000;
    private static final int MAX_QUOTED_CHARS = 300;

    /** An answer other than 200. */
    static final class Denial extends IOException {
        final int status;
        final int retryAfterSeconds;

        Denial(int status, int retryAfterSeconds, String message) {
            super(message);
            this.status = status;
            this.retryAfterSeconds = retryAfterSeconds;
        }

        /** Whether only an operator can change the answer. */
        boolean isFinal() {
            return status == HTTP_FORBIDDEN;
        }
    }

    private final KubernetesJoin join;
    private final Path account;
    private final String server;
    private final String namespace;

    private String trusted = "";
    private @Nullable SSLSocketFactory sockets;

    /** Throws if this is no pod, or one without a service account, and the file does not make up for that. */
    KubernetesApi(KubernetesJoin join, Map<String, String> environment, Path account) throws IOException {
        this.join = join;
        this.account = account;
        String host = environment.get("KUBERNETES_SERVICE_HOST");
        String port = environment.getOrDefault("KUBERNETES_SERVICE_PORT", "");
        if (join.server() != null) {
            server = join.server();
        } else if (host != null) {
            server = "https://" + new HostPort(host, port.matches("[1-9]\\d{0,4}") ? Integer.parseInt(port) : 443);
        } else {
            throw new IOException("KUBERNETES_SERVICE_HOST is not set, so this is no pod");
        }
        String named = Stream.of(
                        join.namespace(),
                        environment.get("KUBERNETES_NAMESPACE"),
                        environment.get("OPENSHIFT_BUILD_NAMESPACE"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        namespace = named != null ? named : accountFile("namespace");
    }

    String namespace() {
        return namespace;
    }

    ApiObject node(String name) throws IOException {
        return get("nodes/" + encode(name), "get nodes");
    }

    ApiObject service(String name) throws IOException {
        return get("namespaces/" + encode(namespace) + "/services/" + encode(name), "get services");
    }

    /**
     * All pods or services that have these labels, as of one moment. Only what {@code keep} makes of each stays in memory.
     *
     * @param labels an empty value stands for any
     */
    <T> List<T> list(String kind, Map<String, String> labels, Function<ApiObject, T> keep) throws IOException {
        String selector = labels.entrySet().stream()
                .map(label -> label.getKey() + (label.getValue().isEmpty() ? "" : "=" + label.getValue()))
                .collect(Collectors.joining(","));
        String first = "namespaces/" + encode(namespace) + "/" + kind + "?limit=" + PAGE_ITEMS
                + (selector.isEmpty() ? "" : "&labelSelector=" + encode(selector));
        List<T> items = new ArrayList<>();
        String next = "";
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            ApiObject page;
            try {
                page = get(next.isEmpty() ? first : first + "&continue=" + encode(next), "list " + kind);
            } catch (Denial e) {
                if (e.status != HTTP_GONE || next.isEmpty()) {
                    throw e;
                }
                // The moment that the earlier pages show has been forgotten.
                items.clear();
                next = "";
                continue;
            }
            if (!page.text("kind").endsWith("List")) {
                throw new IOException(server + " gives no list of " + kind);
            }
            page.list("items").forEach(item -> items.add(keep.apply(item)));
            // A page may be short or empty and still not be the last.
            next = page.text("metadata", "continue");
            if (next.isEmpty()) {
                return items;
            }
        }
        throw new IOException("the list of " + kind + " has more than " + MAX_PAGES + " pages; narrow it with labels");
    }

    private ApiObject get(String path, String permission) throws IOException {
        HttpURLConnection request = request(path);
        int status;
        String body;
        try {
            status = request.getResponseCode();
            body = read(status == HTTP_OK ? request.getInputStream() : request.getErrorStream());
        } catch (IOException e) {
            request.disconnect();
            throw new IOException("cannot read from " + server + ": " + e.getMessage(), e);
        }
        ApiObject answer = parse(body);
        if (status != HTTP_OK) {
            String message = answer.text("message").replaceAll("[^ -~]", "?");
            throw new Denial(
                    status,
                    request.getHeaderFieldInt("Retry-After", 0),
                    server + " answers " + status
                            + (message.isEmpty()
                                    ? ""
                                    : " (" + message.substring(0, Math.min(message.length(), MAX_QUOTED_CHARS)) + ")")
                            + (status == HTTP_FORBIDDEN
                                    ? "; give the pod's service account a role that may " + permission
                                    : ""));
        }
        if (answer.value() == null) {
            throw new IOException(server + " does not answer in JSON");
        }
        return answer;
    }

    private HttpURLConnection request(String path) throws IOException {
        try {
            var request = (HttpURLConnection)
                    URI.create(server + "/api/v1/" + path).toURL().openConnection(Proxy.NO_PROXY);
            request.setInstanceFollowRedirects(false);
            request.setConnectTimeout(TIMEOUT_MILLIS);
            request.setReadTimeout(TIMEOUT_MILLIS);
            request.setRequestProperty("Accept", "application/json");
            // Plain HTTP is for a proxy in the pod, which has a token of its own.
            if (request instanceof HttpsURLConnection secure) {
                secure.setSSLSocketFactory(sockets());
                String token = join.token() != null ? new String(join.token().reveal()) : accountFile("token");
                secure.setRequestProperty("Authorization", "Bearer " + token.replaceAll("\\s", ""));
            }
            return request;
        } catch (IllegalArgumentException e) {
            throw new IOException(server + " is not an address", e);
        }
    }

    private SSLSocketFactory sockets() throws IOException {
        String pem = join.certificate() != null ? join.certificate() : accountFile("ca.crt");
        if (sockets == null || !pem.equals(trusted)) {
            try {
                SslContextBuilder builder = SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .trustManager(new ByteArrayInputStream(pem.getBytes(UTF_8)));
                sockets = ((JdkSslContext) builder.build()).context().getSocketFactory();
                trusted = pem;
            } catch (SSLException | IllegalArgumentException e) {
                throw new IOException("the API's CA certificate cannot be read: " + e.getMessage(), e);
            }
        }
        return sockets;
    }

    private String accountFile(String name) throws IOException {
        Path file = account.resolve(name);
        if (!Files.isReadable(file)) {
            throw new IOException(file + " cannot be read; the pod needs automountServiceAccountToken: true");
        }
        return Files.readString(file).strip();
    }

    private static String read(@Nullable InputStream stream) throws IOException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(2L * TIMEOUT_MILLIS);
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] part = new byte[8192];
        try (InputStream in = stream == null ? InputStream.nullInputStream() : stream) {
            for (int count; (count = in.read(part)) >= 0; ) {
                all.write(part, 0, count);
                if (all.size() > MAX_ANSWER_BYTES || System.nanoTime() - deadlineNanos > 0) {
                    throw new IOException("the answer is too " + (all.size() > MAX_ANSWER_BYTES ? "long" : "slow"));
                }
            }
        }
        return all.toString(UTF_8);
    }

    private static ApiObject parse(String body) {
        try {
            return new ApiObject(JSON.std.mapFrom(body));
        } catch (IOException notJson) {
            return new ApiObject(null);
        }
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
