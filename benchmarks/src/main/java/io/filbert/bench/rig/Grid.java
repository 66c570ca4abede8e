package io.filbert.bench.rig;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.partition.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A cluster of one product's members on loopback, whose maps have the default of one backup. Closing kills them. */
public final class Grid implements AutoCloseable {
    private static final int WAIT_SECONDS = 600;

    /** Asking Hazelcast whether it is safe makes it check its replicas, so the question must not come too often. */
    private static final int SAFE_POLL_MILLIS = 100;

    private static final int SIZE_POLL_MILLIS = 10;

    private final Rig rig;
    private final Contestant contestant;
    private final List<Integer> ports = new ArrayList<>();

    /** Oldest first. */
    private final List<Server> members = new ArrayList<>();

    private int started;

    public Grid(Rig rig, Contestant contestant, int maxMembers) throws IOException {
        this.rig = rig;
        this.contestant = contestant;
        while (ports.size() < maxMembers) {
            ports.add(rig.freePort());
        }
    }

    public List<Server> members() {
        return List.copyOf(members);
    }

    public Launch launch() {
        return new Launch(rig, contestant).peers(ports);
    }

    /** Starts a member, and returns as soon as the oldest one counts it. */
    public Server add(Launch launch) throws IOException, InterruptedException {
        return add(launch, ports.get(started++));
    }

    /** Likewise on the port of a member that was removed. */
    public Server add(Launch launch, int port) throws IOException, InterruptedException {
        Server member = launch.spawn(port);
        members.add(member);
        if (members.size() == 1) {
            member.awaitAnswer();
        }
        long startNanos = System.nanoTime();
        while (!countsAll(members.get(0))) {
            pause(startNanos, SIZE_POLL_MILLIS, "have " + members.size() + " members");
        }
        return member;
    }

    public void killOldest() {
        members.remove(0).close();
    }

    /** Kills a member, unless it has ended. */
    public void remove(Server member) {
        members.remove(member);
        member.close();
    }

    /** Waits until the one living member knows that it is alone, and serves. It need not be safe. */
    public void awaitAlone() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        while (!answers(members.get(0), "cluster-size", "1") || !answers(members.get(0), "ready", "")) {
            pause(startNanos, SAFE_POLL_MILLIS, "go on with one member");
        }
    }

    /** Waits until every member counts exactly the living ones, has nothing to migrate and says that it is safe. */
    public void awaitSafe() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        while (!members.stream().allMatch(this::isSafe)) {
            pause(startNanos, SAFE_POLL_MILLIS, "become safe");
        }
    }

    /** The partitions that the official client is told the member owns, with commas between them. */
    public String partitionsOf(Server member) throws IOException {
        HazelcastInstance client = Clients.connect(member.port());
        try {
            StringJoiner ids = new StringJoiner(",");
            for (Partition partition : client.getPartitionService().getPartitions()) {
                Member owner = partition.getOwner();
                if (owner == null) {
                    throw new IOException("partition " + partition.getPartitionId() + " has no owner");
                }
                if (owner.getAddress().getPort() == member.port()) {
                    ids.add(Integer.toString(partition.getPartitionId()));
                }
            }
            return ids.toString();
        } finally {
            client.shutdown();
        }
    }

    /** Fails unless the map has so many entries. */
    public void requireEntries(long expected) throws IOException {
        HazelcastInstance client = Clients.connect(members.get(0).port());
        try {
            int size = client.getMap(Clients.MAP).size();
            if (size != expected) {
                throw new IOException(contestant + " has " + size + " entries, not " + expected);
            }
        } finally {
            client.shutdown();
        }
    }

    @Override
    public void close() {
        members.forEach(Server::close);
    }

    private boolean countsAll(Server member) {
        return answers(member, "cluster-size", Integer.toString(members.size()));
    }

    private boolean isSafe(Server member) {
        return countsAll(member) && answers(member, "migration-queue-size", "0") && answers(member, "cluster-safe", "");
    }

    /** Whether a health route gives status 200 and a body that, if one is named, is that. */
    private static boolean answers(Server member, String route, String body) {
        try {
            String actual = member.httpGet("/hazelcast/health/" + route).strip();
            return body.isEmpty() || actual.equals(body);
        } catch (IOException e) {
            return false; // It said 503, or does not listen yet.
        }
    }

    private void pause(long startNanos, int millis, String goal) throws IOException, InterruptedException {
        for (Server member : members) {
            member.process().requireAlive();
        }
        if (Rig.secondsSince(startNanos) > WAIT_SECONDS) {
            throw new IOException("the " + contestant + " cluster did not " + goal + " within " + WAIT_SECONDS + " s");
        }
        Thread.sleep(millis);
    }
}
