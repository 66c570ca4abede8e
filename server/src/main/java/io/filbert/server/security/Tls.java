package io.filbert.server.security;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.server.config.ConfigException;
import io.filbert.server.config.Secret;
import io.filbert.server.config.TlsConfig;
import io.filbert.server.config.TlsConfig.Mutual;
import io.filbert.server.config.TlsConfig.Source;
import io.filbert.server.thread.Daemons;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's TLS, for all its connections. New key material applies to those opened afterwards. Thread-safe. */
public final class Tls implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final long MIN_RELOAD_MILLIS = 1000;
    private static final int HANDSHAKE_SECONDS = 30;

    private final TlsConfig config;
    private final ScheduledExecutorService reloader =
            Executors.newSingleThreadScheduledExecutor(new Daemons("filbert-tls"));
    private volatile SSLContext context;

    /** Of the files as they were last tried. Confined to the reloader. */
    private byte[] fingerprint;

    /** Throws {@link ConfigException} if the files or the cipher suites are wrong. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task logs its failures.
    public Tls(TlsConfig config) {
        this.config = config;
        fingerprint = fingerprint();
        context = load(config);
        List<String> known = List.of(context.getSupportedSSLParameters().getCipherSuites());
        config.cipherSuites().stream()
                .filter(suite -> !known.contains(suite))
                .findFirst()
                .ifPresent(suite -> {
                    throw new ConfigException("TLS: this JVM has no cipher suite " + suite);
                });
        if (config.reloadPeriod() != null) {
            long millis = Math.max(MIN_RELOAD_MILLIS, config.reloadPeriod().toMillis());
            reloader.scheduleWithFixedDelay(this::reload, millis, millis, MILLISECONDS);
        }
    }

    /** For a connection that was accepted. */
    public SslHandler acceptor() {
        return handler(context.createSSLEngine(), false);
    }

    public SslHandler dialler(String host, int port) {
        return handler(context.createSSLEngine(host, port), true);
    }

    /** Shakes hands over a socket, which stays the one to close. */
    SSLSocket over(Socket socket, boolean dialled) throws IOException {
        SSLSocket secure = (SSLSocket) context.getSocketFactory()
                .createSocket(socket, socket.getInetAddress().getHostAddress(), socket.getPort(), false);
        secure.setUseClientMode(dialled);
        secure.setSSLParameters(adjusted(secure.getSSLParameters(), dialled));
        secure.startHandshake();
        return secure;
    }

    @Override
    public void close() {
        reloader.shutdownNow();
    }

    private static SSLContext load(TlsConfig config) {
        SSLContext loaded = KeyMaterial.load(config.keys(), config.trust());
        KeyMaterial.requireMatchingKey(loaded, config.keys());
        return loaded;
    }

    private SslHandler handler(SSLEngine engine, boolean dialled) {
        engine.setUseClientMode(dialled);
        engine.setSSLParameters(adjusted(engine.getSSLParameters(), dialled));
        SslHandler handler = new SslHandler(engine);
        handler.setHandshakeTimeout(HANDSHAKE_SECONDS, SECONDS);
        return handler;
    }

    private SSLParameters adjusted(SSLParameters parameters, boolean dialled) {
        parameters.setProtocols(
                config.protocol().equals("TLS")
                        ? new String[] {"TLSv1.3", "TLSv1.2"}
                        : new String[] {config.protocol()});
        if (!config.cipherSuites().isEmpty()) {
            parameters.setCipherSuites(config.cipherSuites().toArray(String[]::new));
        }
        if (dialled && config.validateIdentity()) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        } else if (!dialled && config.mutual() == Mutual.REQUIRED) {
            parameters.setNeedClientAuth(true);
        } else if (!dialled && config.mutual() == Mutual.OPTIONAL) {
            parameters.setWantClientAuth(true);
        }
        return parameters;
    }

    private void reload() {
        byte[] now = fingerprint();
        if (Arrays.equals(now, fingerprint)) {
            return;
        }
        fingerprint = now;
        try {
            context = load(config);
            LOG.info("Loaded new key material");
        } catch (RuntimeException e) {
            LOG.warn("Keeping the earlier key material. {}", e.getMessage());
        }
    }

    private byte[] fingerprint() {
        MessageDigest digest = Secret.sha256();
        Source trust = config.trust();
        for (Path file :
                Arrays.asList(config.keys().file(), config.keys().keyFile(), trust == null ? null : trust.file())) {
            try {
                digest.update(file == null ? new byte[0] : Files.readAllBytes(file));
            } catch (IOException e) {
                digest.update((byte) 0); // Loading will say what is wrong.
            }
        }
        return digest.digest();
    }
}
