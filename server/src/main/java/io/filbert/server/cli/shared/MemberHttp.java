package io.filbert.server.cli.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.security.cert.CertPathBuilderException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;

/**
 * Asks members over HTTP, for the commands that need no client.
 *
 * @param triesNextPorts whether an address without a port stands for the first few, and not only for the first
 */
public record MemberHttp(ConnectionOptions connection, boolean triesNextPorts) {
    private static final int TIMEOUT_MILLIS = 10_000;

    /** A member ends an exchange after 15 s. */
    private static final int READ_TIMEOUT_MILLIS = 20_000;

    private static final int POLL_MILLIS = 200;
    private static final int MAX_POLLS = 300;
    private static final int MAX_BODY_BYTES = 32 << 20;

    /** What is done with one member. */
    public interface Question<T> {
        T ask(HostPort address) throws IOException, InterruptedException;
    }

    public MemberHttp(ConnectionOptions connection) {
        this(connection, true);
    }

    /** For a command about one member, for which its neighbour on the next port must not stand in. */
    public MemberHttp ofNamedMember() {
        return new MemberHttp(connection, false);
    }

    /** Tries the addresses in turn. If none answers, the complaint is followed by what went wrong with each. */
    public <T> T askAny(String complaint, Question<T> question) throws InterruptedException {
        List<String> failures = new ArrayList<>();
        for (HostPort address : addresses()) {
            try {
                return question.ask(address);
            } catch (IOException e) {
                failures.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new ConfigException(Terminal.escape(complaint + "; tried " + String.join(", ", failures)));
    }

    /** Deals with the first member that serves the path, since a change that one refuses must not be tried on the next. */
    public <T> T askOne(String path, Question<T> question) throws InterruptedException {
        HostPort member = askAny("No member answered", address -> {
            get(address, path);
            return address;
        });
        try {
            return question.ask(member);
        } catch (IOException e) {
            throw new ConfigException(Terminal.escape(member + ": " + e.getMessage()));
        }
    }

    /**
     * Repeats a request, which a member forgets when its view changes, until the page shows its outcome. Returns false
     * after about a minute.
     */
    public boolean putUntil(HostPort address, String path, String query, Predicate<Json> isDone)
            throws IOException, InterruptedException {
        for (int i = 0; i < MAX_POLLS; i++) {
            fetch("PUT", address, path + "?" + query);
            Thread.sleep(POLL_MILLIS);
            if (isDone.test(get(address, path))) {
                return true;
            }
        }
        return false;
    }

    public Json get(HostPort address, String path) throws IOException {
        return Json.parse(fetch("GET", address, path));
    }

    private List<HostPort> addresses() {
        try {
            return (connection.addresses.isEmpty() ? List.of("127.0.0.1") : connection.addresses)
                    .stream()
                            .flatMap(text -> HostPort.parse(text.strip()).toTry().stream()
                                    .limit(triesNextPorts ? Long.MAX_VALUE : 1))
                            .toList();
        } catch (IllegalArgumentException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        }
    }

    @SuppressWarnings("InsecureCryptoUsage")
    public // Only at the user's wish.
    String fetch(String method, HostPort address, String path) throws IOException {
        SSLContext tls = connection.tlsContext();
        HttpURLConnection http = (HttpURLConnection) URI.create((tls == null ? "http://" : "https://") + address + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        http.setRequestMethod(method);
        http.setConnectTimeout(TIMEOUT_MILLIS);
        http.setReadTimeout(READ_TIMEOUT_MILLIS);
        http.setInstanceFollowRedirects(false);
        if (tls != null && http instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(tls.getSocketFactory());
            if (connection.anyHostname) {
                https.setHostnameVerifier((host, session) -> true);
            }
        }
        if (connection.user != null) {
            byte[] credentials = (connection.user + ":" + connection.password()).getBytes(UTF_8);
            http.setRequestProperty(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        }
        int status = statusOf(http);
        boolean accepted = status == HttpURLConnection.HTTP_OK || status == HttpURLConnection.HTTP_ACCEPTED;
        try (InputStream body = accepted ? http.getInputStream() : http.getErrorStream()) {
            String text = body == null ? "" : new String(body.readNBytes(MAX_BODY_BYTES), UTF_8);
            if (!accepted) {
                String reason = text.lines().findFirst().orElse("");
                throw new IOException("status " + status + ": " + reason + missingOption(status, reason));
            }
            return text;
        }
    }

    private static int statusOf(HttpURLConnection http) throws IOException {
        try {
            return http.getResponseCode();
        } catch (SSLHandshakeException e) {
            boolean untrusted = e.getCause() != null && e.getCause().getCause() instanceof CertPathBuilderException;
            throw untrusted
                    ? new IOException("its certificate is not trusted. Give its issuer's certificate with --ca.", e)
                    : e;
        }
    }

    /** A member words its refusals for any HTTP client, so this adds what they mean on the command line. */
    private String missingOption(int status, String reason) {
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED && connection.user == null) {
            return " Add --user.";
        }
        if (status == HttpURLConnection.HTTP_BAD_REQUEST && reason.endsWith("Use https.")) {
            return " Add --tls or --ca.";
        }
        return "";
    }
}
