package io.filbert.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.protocol.Frames;
import io.filbert.protocol.HostPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientBuilderTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "127.0.0.1:5701 | [127.0.0.1:5701]",
                "[::1]:80 | [[::1]:80]",
                "' db-1.example:1 ' | [db-1.example:1]",
                "host | [host:5701, host:5702, host:5703]"
            })
    void readsAnAddress(String text, String expected) {
        assertThat(HostPort.parse(text.strip()).toTry()).hasToString(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":5701", "host:", "host:0", "host:65536", "host:x", "a:1,b:2", "http://host:1"})
    void refusesWhatIsNoAddress(String text) {
        assertThatThrownBy(() -> FilbertClient.builder().addresses(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @Test
    void refusesWrongSettingsAtOnce() {
        ClientBuilder builder = FilbertClient.builder();
        assertThatThrownBy(() -> builder.callTimeout(Duration.ZERO)).hasMessageContaining("callTimeout");
        assertThatThrownBy(() -> builder.maxCallsInFlight(0)).hasMessageContaining("maxCallsInFlight");
        assertThatThrownBy(() -> builder.nearCache("a", 0)).hasMessageContaining("maxEntries");
        assertThatThrownBy(() -> builder.allowJavaSerialization("*")).hasMessageContaining("no class or package");
    }

    @Test
    void connectingToNothingNamesEachAddressAndWhatWasThere() throws IOException {
        try (ServerSocket silent = listen();
                ServerSocket http = listen();
                Socket unlistened = new Socket()) {
            unlistened.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Thread answerer = new Thread(() -> answerAsHttp(http));
            answerer.start();
            String[] addresses = IntStream.of(unlistened.getLocalPort(), silent.getLocalPort(), http.getLocalPort())
                    .mapToObj(port -> "127.0.0.1:" + port)
                    .toArray(String[]::new);

            assertThatThrownBy(
                            FilbertClient.builder().addresses(addresses).connectTimeout(Duration.ofSeconds(3))::connect)
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContainingAll(
                            addresses[0] + " (Connection refused",
                            addresses[1] + " (no answer",
                            addresses[2] + " (it sent");
        }
    }

    @Test
    void noTwoConnectionsOfAClientUseOneCorrelationId() throws Exception {
        try (ServerSocket server = listen()) {
            FutureTask<List<Long>> ids = new FutureTask<>(() -> List.of(firstIdOf(server), firstIdOf(server)));
            new Thread(ids).start();

            assertThatThrownBy(FilbertClient.builder()
                            .addresses("127.0.0.1:" + server.getLocalPort())
                            .connectTimeout(Duration.ofSeconds(3))::connect)
                    .isInstanceOf(UnavailableException.class);

            assertThat(ids.get(30, TimeUnit.SECONDS)).doesNotHaveDuplicates();
        }
    }

    /** Hangs up on the next connection, which makes the client try again. */
    private static long firstIdOf(ServerSocket server) throws IOException {
        try (Socket socket = server.accept()) {
            int idAt = "CP2".length() + Frames.CORRELATION_ID_OFFSET;
            return ByteBuffer.wrap(socket.getInputStream().readNBytes(idAt + Long.BYTES))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getLong(idAt);
        }
    }

    private static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    private static void answerAsHttp(ServerSocket server) {
        while (!server.isClosed()) {
            try (Socket socket = server.accept()) {
                socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                socket.getInputStream().readAllBytes();
            } catch (IOException ignored) {
                // The client has hung up, or the test is over.
            }
        }
    }
}
