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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    private final Map<String, HttpInquiry> inquiries;
    private final HttpGuard guard;
    private final Semaphore scrapes = new Semaphore(MAX_SCRAPES);
    private final Semaphore openInquiries = new Semaphore(MAX_SCRAPES);
    private final ExecutorService renderer = Executors.newSingleThreadExecutor(new Daemons("filbert-metrics"));

    /** {@code health} is called on workers, so it must not block. */
    public HttpService(
            Supplier<Health> health, Map<String, HttpPage> pages, Map<String, HttpInquiry> inquiries, HttpGuard guard) {
        this.inquiries = inquiries;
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
        HttpInquiry inquiry = inquiries.get(path);
        boolean takesPut = page != null ? page.change() != null : inquiry != null && inquiry.changes();
        boolean changes = takesPut && request.method().equals(HttpMethod.PUT);
        HttpGuard.Verdict verdict = answer == null
                ? guard.judge(request, channel, changes)
                : new HttpGuard.Verdict(null, Viewer.OF_NOTHING);
        FullHttpResponse refusal = verdict.refusal();
        if (refusal != null) {
            reply.accept(refusal);
        } else if (inquiry != null && inquiry.changes() && !changes) {
            reply.accept(wrongMethod("PUT"));
        } else if (changes && page != null) {
            reply.accept(change(page, request));
        } else if (!changes
                && !request.method().equals(HttpMethod.GET)
                && !request.method().equals(HttpMethod.HEAD)) {
            reply.accept(wrongMethod("GET", "HEAD"));
        } else if (inquiry != null) {
            inquire(inquiry, request, verdict.viewer(), channel, reply);
        } else if (answer != null) {
            reply.accept(answer);
        } else if (page != null) {
            render(page, channel, reply);
        } else {
            reply.accept(Responses.text(
                    HttpResponseStatus.NOT_FOUND,
                    Stream.concat(pages.keySet().stream(), inquiries.keySet().stream())
                            .sorted()
                            .collect(Collectors.joining(
                                    ", ", "No such page. Filbert serves ", " and " + HealthRoutes.PREFIX + "."))));
        }
    }

    private static FullHttpResponse wrongMethod(String... allowed) {
        FullHttpResponse response =
                Responses.text(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use " + String.join(" or ", allowed) + ".");
        response.headers().set("allow", String.join(", ", allowed));
        return response;
    }

    private static Map<String, String> parametersOf(HttpRequest request) {
        Map<String, String> parameters = new HashMap<>();
        new QueryStringDecoder(request.uri())
                .parameters()
                .forEach((name, values) -> parameters.put(name, values.get(0)));
        return parameters;
    }

    /** Inquiries have a bound of their own, so that those which take seconds keep no scraper out. */
    @SuppressWarnings("FutureReturnValueIgnored") // The stages handle their own failures.
    private void inquire(
            HttpInquiry inquiry,
            HttpRequest request,
            Viewer viewer,
            Channel channel,
            Consumer<FullHttpResponse> reply) {
        if (!openInquiries.tryAcquire()) {
            reply.accept(Responses.text(HttpResponseStatus.SERVICE_UNAVAILABLE, "Too many questions at once."));
            return;
        }
        CompletableFuture<byte[]> answer;
        try {
            answer = inquiry.handler().ask(parametersOf(request), viewer);
        } catch (RuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        answer.whenComplete((json, failure) -> {
            channel.closeFuture().addListener(closed -> openInquiries.release());
            if (failure == null) {
                reply.accept(Responses.of(HttpResponseStatus.OK, "application/json", json));
            } else if (failure instanceof IllegalArgumentException) {
                reply.accept(Responses.text(HttpResponseStatus.BAD_REQUEST, String.valueOf(failure.getMessage())));
            } else if (failure instanceof IllegalStateException) {
                reply.accept(
                        Responses.text(HttpResponseStatus.SERVICE_UNAVAILABLE, String.valueOf(failure.getMessage())));
            } else {
                LOG.error("Cannot answer a question", failure);
                reply.accept(Responses.text(HttpResponseStatus.INTERNAL_SERVER_ERROR, "See the member's log."));
            }
        });
    }

    private static FullHttpResponse change(HttpPage page, HttpRequest request) {
        try {
            requireNonNull(page.change()).accept(parametersOf(request));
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
