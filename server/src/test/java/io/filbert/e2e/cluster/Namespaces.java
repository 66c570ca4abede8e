package io.filbert.e2e.cluster;

import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberSpec;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A private network: one namespace per host, and a hub namespace with the bridge that joins them. Clients run in the
 * hub and reach every host, even during a split. Nothing is added to the machine's own network.
 */
final class Namespaces implements AutoCloseable {
    static final int HOSTS = 3;

    private static final String SUBNET = "192.0.2.";
    private static final String NOBODY = "02:00:00:00:00:ff";

    private final String hub;
    private final Deque<String> created = new ArrayDeque<>();

    /** Names a network, which this or another process creates. */
    Namespaces(String hub) {
        this.hub = hub;
    }

    void create() {
        add(hub);
        ip(hub, "link add bridge0 type bridge");
        ip(hub, "address add " + SUBNET + "254/24 dev bridge0");
        ip(hub, "link set bridge0 up");
        for (int host = 0; host < HOSTS; host++) {
            add(name(host));
            ip(hub, "link add host" + host + " type veth peer name eth0 netns " + name(host));
            ip(hub, "link set host" + host + " master bridge0 up");
            ip(name(host), "address add " + address(host) + "/24 dev eth0");
            ip(name(host), "link set eth0 up");
        }
    }

    MemberSpec place(MemberSpec spec, int host) {
        return spec.inNamespace(name(host), address(host));
    }

    /** Sends the packets between this host and the others to a card that does not exist, so they vanish silently. */
    void isolate(int host) {
        betweenHostAndOthers(host, "neighbour replace %s dev eth0 nud permanent lladdr " + NOBODY);
    }

    void reconnect(int host) {
        betweenHostAndOthers(host, "neighbour delete %s dev eth0");
    }

    @Override
    public void close() {
        while (!created.isEmpty()) {
            Commands.run("ip", "netns", "delete", created.pop());
        }
    }

    private void betweenHostAndOthers(int host, String command) {
        for (int other = 0; other < HOSTS; other++) {
            if (other != host) {
                ip(name(host), command.formatted(address(other)));
                ip(name(other), command.formatted(address(host)));
            }
        }
    }

    private void add(String namespace) {
        Commands.run("ip", "netns", "add", namespace);
        created.push(namespace);
        ip(namespace, "link set lo up");
    }

    private String name(int host) {
        return hub + "-" + host;
    }

    private static String address(int host) {
        return SUBNET + (host + 1);
    }

    private static void ip(String namespace, String arguments) {
        Commands.run(("ip -n " + namespace + " " + arguments).split(" "));
    }
}
