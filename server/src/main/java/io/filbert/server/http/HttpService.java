package io.filbert.server.http;

import static java.util.Objects.requireNonNull;

import io.filbert.server.thread.Daemons;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's HTTP routes. Health is answered on the worker that read the request, so that a probe never waits for a
 * scrape. The other pages take milliseconds, and are rendered on a thread of its own.
 */
public final class HttpService implements AutoCloseable {
    /** How many pages may be waiting to be rendered or to be read. */
    static final int MAX_SCRAPES = 16;

    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    private static final List<String> METHOD_STARTS = List.of("GET", "HEA", "POS", "PUT", "DEL", "OPT", "PAT");

    private final Supplier<Health> health;
    private final Map<String, HttpPage> pages;
    private final HttpGuard guard;
    private final Semaphore scrapes = new Semaphore(MAX_SCRAPES);
    private final ExecutorService renderer = Executors.newSingleThreadExecutor(new Daemons("filbert-metrics"));

    /** {@code health} is called on workers, so it must not block. */
    public HttpService(Supplier<Health> health, Map<String, HttpPage> pages, HttpGuard guard) {
        this.health = health;
        this.pages = pages;
        this.guard = guard;
    }

    /** Whether a connection that begins with these three bytes speaks HTTP. */
    public static boolean startsRequest(byte first, byte second, byte third) {
        return METHOD_STARTS.contains(String.valueOf(new char[] {(char) first, (char) second, (char) third}));
    }

    /** Adds the handlers that serve one request and then close the connection. They need its bytes from the start. */
    public void install(ChannelPipeline pipeline) {
        Exchange.install(pipeline, this);
    }

    @Override
    public void close() {
        renderer.shutdownNow();
    }

    /** Gives {@code reply} one response, now or from another thread. */
    void route(HttpRequest request, Channel channel, Consumer<FullHttpResponse> reply) {
        String path = request.uri().split("\\?", 2)[0];
        FullHttpResponse answer = path.startsWith(HealthRoutes.PREFIX)
                ? HealthRoutes.answer(path.substring(HealthRoutes.PREFIX.length()), health.get())
                : null;
        HttpPage page = pages.get(path);
        boolean changes =
                page != null && page.change() != null && request.method().equals(HttpMethod.PUT);
        FullHttpResponse refusal = answer == null ? guard.refusal(request, channel, changes) : null;
        if (refusal != null) {
            reply.accept(refusal);
        } else if (changes) {
            reply.accept(change(requireNonNull(page), request));
        } else if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            FullHttpResponse wrongMethod = Responses.text(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET or HEAD.");
            wrongMethod.headers().set("allow", "GET, HEAD");
            reply.accept(wrongMethod);
        } else if (answer != null) {
            reply.accept(answer);
        } else if (page != null) {
            render(page, channel, reply);
        } else {
            reply.accept(Responses.text(
                    HttpResponseStatus.NOT_FOUND,
                    "No such page. Filbert serves /, /status.json, /metrics, /capacity, /recover, /upgrade, /leave and "
                            + HealthRoutes.PREFIX + "."));
        }
    }

    private static FullHttpResponse change(HttpPage page, HttpRequest request) {
        try {
            Map<String, String> parameters = new HashMap<>();
            new QueryStringDecoder(request.uri())
                    .parameters()
                    .forEach((name, values) -> parameters.put(name, values.get(0)));
            requireNonNull(page.change()).accept(parameters);
            return Responses.of(
                    HttpResponseStatus.ACCEPTED, page.contentType(), page.body().get());
        } catch (IllegalArgumentException e) {
            return Responses.text(HttpResponseStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (IllegalStateException e) {
            return Responses.text(HttpResponseStatus.CONFLICT, String.valueOf(e.getMessage()));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // addListener returns the future that it was added to.
    private void render(HttpPage page, Channel channel, Consumer<FullHttpResponse> reply) {
        if (!scrapes.tryAcquire()) {
            reply.accept(Responses.text(HttpResponseStatus.SERVICE_UNAVAILABLE, "Too many scrapes at once."));
            return;
        }
        renderer.execute(() -> {
            try {
                if (channel.isOpen()) {
                    reply.accept(Responses.of(
                            HttpResponseStatus.OK,
                            page.contentType(),
                            page.body().get()));
                }
            } catch (RuntimeException e) {
                LOG.error("Cannot render a page", e);
                reply.accept(Responses.text(HttpResponseStatus.INTERNAL_SERVER_ERROR, "See the member's log."));
            } finally {
                // Not earlier: scrapers that hang up at once would otherwise fill the renderer's queue.
                channel.closeFuture().addListener(closed -> scrapes.release());
            }
        });
    }
}
