package io.filbert.embedded;

import io.filbert.client.FilbertClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Members in this JVM that form a cluster of their own, for tests. Thread-safe. */
public final class FilbertCluster implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 10;
    private static final int TRIES_FOR_A_PORT = 20;
    private static final String LOOPBACK = "127.0.0.1";

    private final FilbertBuilder settings;
    private final List<Filbert> members = new CopyOnWriteArrayList<>();

    private FilbertCluster(FilbertBuilder settings) {
        this.settings = settings;
    }

    static FilbertCluster start(FilbertBuilder settings, int size) {
        FilbertCluster cluster = new FilbertCluster(settings);
        try {
            for (int i = 0; i < size; i++) {
                cluster.add();
            }
            cluster.awaitSafe();
            return cluster;
        } catch (RuntimeException e) {
            cluster.members.forEach(Filbert::kill);
            throw e;
        }
    }

    /** A member by the order of starting, from 0. One that has stopped keeps its index. */
    public Filbert member(int index) {
        return members.get(index);
    }

    /** The members that are running. */
    public List<Filbert> members() {
        return members.stream().filter(Filbert::isRunning).toList();
    }

    /** Those of the members that are running. */
    public String[] addresses() {
        return members().stream().map(Filbert::address).toArray(String[]::new);
    }

    /** Returns a new client, without credentials. The caller closes it. */
    public FilbertClient connect() {
        return FilbertClient.builder()
                .clusterName(member(0).clusterName())
                .addresses(addresses())
                .connect();
    }

    /**
     * Starts one more member, and returns once it has joined. Partitions may still be moving to it.
     *
     * @throws StartException if it cannot
     */
    public synchronized Filbert add() {
        FilbertBuilder next =
                settings.copy().variable("member", members.size()).override("network.join.tcp-ip.enabled", true);
        String[] seeds = addresses();
        Filbert member =
                seeds.length == 0 ? found(next) : withSeeds(next.port(0), seeds).start();
        members.add(member);
        return member;
    }

    /**
     * Waits until the running members see just each other, and all backups are in place. Then any one of them may be killed.
     *
     * @throws IllegalStateException after two minutes, or if the thread is interrupted
     */
    public void awaitSafe() {
        long deadlineNanos = System.nanoTime() + MAX_WAIT.toNanos();
        while (!isSafe()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new IllegalStateException("The cluster is not safe after " + MAX_WAIT.toSeconds() + " s: "
                        + members().stream()
                                .map(member -> member + " sees " + member.clusterSize() + " members")
                                .toList());
            }
            try {
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted while waiting for the cluster", e);
            }
        }
    }

    /** Closes all members at once, so that they do not pass the data from one to the next. */
    @Override
    public synchronized void close() {
        members.forEach(Filbert::beginToClose);
        members.forEach(Filbert::close);
    }

    private boolean isSafe() {
        List<Filbert> running = members();
        return running.stream().allMatch(member -> member.clusterSize() == running.size() && member.isClusterSafe());
    }

    /** The first member is its own seed, so its port has to be chosen beforehand. Somebody else may take that meanwhile. */
    private static Filbert found(FilbertBuilder first) {
        for (int tried = 1; ; tried++) {
            int port = freePort();
            try {
                return withSeeds(first.port(port), LOOPBACK + ":" + port).start();
            } catch (StartException e) {
                if (tried == TRIES_FOR_A_PORT || !String.valueOf(e.getMessage()).startsWith("Cannot listen")) {
                    throw e;
                }
            }
        }
    }

    private static FilbertBuilder withSeeds(FilbertBuilder member, String... seeds) {
        return member.override("network.join.tcp-ip.members", String.join(",", seeds));
    }

    @SuppressWarnings("AddressSelection") // It is a literal, and has to be the one in the seeds.
    private static int freePort() {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(LOOPBACK, 0));
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new StartException(e);
        }
    }
}
