package io.filbert.e2e.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Hands out member ports below the ephemeral range, where no outgoing connection can take them.
 *
 * <p>A member on port P may also use P + 100 and P + 200. This JVM holds P + 300 until it exits, so that no other test
 * run picks P while the member is starting or restarting.
 */
public final class Ports {
    private static final int FIRST = 20_000;
    private static final int BLOCKS = 25;
    private static final List<ServerSocket> CLAIMS = new ArrayList<>();

    private Ports() {}

    public static synchronized int reserve() {
        IOException failure = null;
        for (int attempt = 0; attempt < 100; attempt++) {
            var random = ThreadLocalRandom.current();
            int port = FIRST + 400 * random.nextInt(BLOCKS) + random.nextInt(100);
            try {
                CLAIMS.add(bind(port + 300));
                for (int offset = 0; offset <= 200; offset += 100) {
                    bind(port + offset).close();
                }
                return port;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw new IllegalStateException("no free port", failure);
    }

    private static ServerSocket bind(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
