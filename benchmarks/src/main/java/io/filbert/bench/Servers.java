package io.filbert.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Lone servers that run at the same time, to take turns. Closing kills them all. */
final class Servers implements AutoCloseable {
    private final List<Server> all = new ArrayList<>();

    Server start(Launch launch) throws IOException, InterruptedException {
        Server server = launch.start();
        all.add(server);
        return server;
    }

    List<Server> all() {
        return List.copyOf(all);
    }

    @Override
    public void close() {
        all.forEach(Server::close);
    }
}
