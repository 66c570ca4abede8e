package io.filbert.bench.rig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Lone servers that run at the same time, to take turns. Closing kills them all. */
public final class Servers implements AutoCloseable {
    private final List<Server> all = new ArrayList<>();

    public Server start(Launch launch) throws IOException, InterruptedException {
        Server server = launch.start();
        all.add(server);
        return server;
    }

    public List<Server> all() {
        return List.copyOf(all);
    }

    @Override
    public void close() {
        all.forEach(Server::close);
    }
}
