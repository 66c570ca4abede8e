package io.filbert.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.server.config.SecurityConfig;
import io.filbert.server.http.Health.NodeState;
import io.filbert.server.security.Users;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpServiceTest {
    private static final HttpPage EMPTY = HttpPage.json(() -> new byte[0], parameters -> {});

    private volatile Health health = new Health(NodeState.ACTIVE, true, false, 3, 7);
    private volatile Supplier<String> page = () -> Thread.currentThread().getName();

    private final HttpService service = new HttpService(
            () -> health,
            HttpPage.all(() -> page.get().getBytes(UTF_8), () -> new byte[0], EMPTY, EMPTY, EMPTY, EMPTY),
            Map.of(),
            new HttpGuard(new Users(SecurityConfig.OFF), false));
    private final EventLoopGroup worker = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private InetSocketAddress address;

    @BeforeEach
    void listen() throws InterruptedException {
        address = (InetSocketAddress) new ServerBootstrap()
                .group(worker)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        service.install(channel.pipeline());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel()
                .localAddress();
    }

    @AfterEach
    void stop() throws InterruptedException {
        assertThat(worker.shutdownGracefully(0, 5, TimeUnit.SECONDS).await(30_000))
                .isTrue();
        service.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ''                    | 200 | {"nodeState":"ACTIVE","clusterState":"ACTIVE","clusterSafe":false,"migrationQueueSize":7,"clusterSize":3}
                    /ready                | 200 | ''
                    /ready?probe=1        | 200 | ''
                    /cluster-safe         | 503 | ''
                    /node-state           | 200 | "ACTIVE"
                    /cluster-state        | 200 | "ACTIVE"
                    /cluster-size         | 200 | 3
                    /migration-queue-size | 200 | 7
                    """)
    void healthRoutes(String route, int status, String body) throws IOException {
        assertThat(get("/hazelcast/health" + route))
                .startsWith("HTTP/1.1 " + status)
                .endsWith("\r\n\r\n" + body);
    }

    @Test
    void aLeavingMemberIsAliveButNotReady() throws IOException {
        health = new Health(NodeState.PASSIVE, false, true, 3, 0);

        assertThat(get("/hazelcast/health/ready")).startsWith("HTTP/1.1 503");
        assertThat(get("/hazelcast/health/cluster-safe")).startsWith("HTTP/1.1 200");
        assertThat(get("/hazelcast/health/node-state"))
                .startsWith("HTTP/1.1 200")
                .endsWith("\"PASSIVE\"");
    }

    @Test
    void headGivesHeadersAlone() throws IOException {
        assertThat(exchange("HEAD /hazelcast/health HTTP/1.0\r\n\r\n"))
                .contains("Hazelcast-ClusterSize: 3\r\n")
                .endsWith("\r\n\r\n");
    }

    @Test
    void metricsAreRenderedOffTheWorker() throws IOException {
        assertThat(get("/metrics")).contains("version=0.0.4").endsWith("filbert-metrics");
    }

    @Test
    void badRequestsAreRefusedWithoutBeingEchoed() throws IOException {
        assertThat(get("/<script>%zz")).startsWith("HTTP/1.1 404").doesNotContain("script");
        assertThat(get("/hazelcast/healthy")).startsWith("HTTP/1.1 404");
        assertThat(exchange("POST /metrics HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"))
                .startsWith("HTTP/1.1 405");
        assertThat(exchange("GET\r\n\r\n")).startsWith("HTTP/1.1 400");
        assertThat(exchange("GET /" + "a".repeat(Exchange.MAX_LINE_BYTES))).startsWith("HTTP/1.1 414");
        assertThat(exchange("GET / HTTP/1.1\r\na: " + "a".repeat(Exchange.MAX_HEADER_BYTES)))
                .startsWith("HTTP/1.1 431");
    }

    @Test
    void onlyTheFirstRequestOfAConnectionIsAnswered() throws IOException {
        assertThat(exchange("GET /metrics HTTP/1.1\r\n\r\n".repeat(20))).containsOnlyOnce("HTTP/1.1");
    }

    @Test
    void aRequestThatNeverEndsIsCutOff() {
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.freezeTime();
        service.install(channel.pipeline());

        for (int second = 0; second < Exchange.MAX_SECONDS; second++) {
            assertThat(channel.isOpen()).isTrue();
            channel.writeInbound(Unpooled.copiedBuffer("G", UTF_8));
            channel.advanceTimeBy(1, TimeUnit.SECONDS);
            channel.runPendingTasks();
        }

        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void scrapesAreBoundedAndDoNotHoldUpHealth() throws IOException {
        CompletableFuture<String> slowPage = new CompletableFuture<>();
        page = slowPage::join;
        List<Socket> scrapers = new ArrayList<>();
        try {
            for (int i = 0; i <= HttpService.MAX_SCRAPES; i++) {
                scrapers.add(send("GET /metrics HTTP/1.1\r\n\r\n"));
            }
            await().until(() -> anyAnswered(scrapers));
            assertThat(get("/hazelcast/health/ready")).startsWith("HTTP/1.1 200");
        } finally {
            slowPage.complete("done");
        }

        List<String> statuses = new ArrayList<>();
        for (Socket scraper : scrapers) {
            statuses.add(answerOf(scraper).substring(9, 12));
        }
        assertThat(statuses).containsOnlyOnce("503").containsOnly("200", "503");
        await().until(() -> get("/metrics").endsWith("done"));
    }

    @Test
    void aFailedScrapeDoesNotSpoilTheNext() throws IOException {
        page = () -> {
            throw new IllegalStateException("on purpose");
        };
        assertThat(get("/metrics")).startsWith("HTTP/1.1 500");
        page = () -> "mended";
        assertThat(get("/metrics")).endsWith("mended");
    }

    @ParameterizedTest
    @CsvSource({"GET, true", "HEA, true", "POS, true", "CP2, false", "get, false"})
    void httpIsToldByItsFirstBytes(String start, boolean http) {
        byte[] bytes = start.getBytes(UTF_8);

        assertThat(HttpService.startsRequest(bytes[0], bytes[1], bytes[2])).isEqualTo(http);
    }

    private static boolean anyAnswered(List<Socket> sockets) throws IOException {
        for (Socket socket : sockets) {
            if (socket.getInputStream().available() > 0) {
                return true;
            }
        }
        return false;
    }

    private String get(String path) throws IOException {
        return exchange("GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n");
    }

    private String exchange(String request) throws IOException {
        return answerOf(send(request));
    }

    private Socket send(String request) throws IOException {
        Socket socket = new Socket(address.getAddress(), address.getPort());
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    private static String answerOf(Socket socket) throws IOException {
        try (socket) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
