package io.filbert.server.peer;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.Seed;
import io.filbert.server.discovery.FormerPeers;
import io.filbert.server.discovery.SeedList;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.stack.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * The seeds as DNS gave them at one time, and the rule for founding a cluster: a majority of them, this member included,
 * must be known to be in none. Each address of an entry has one vote, however many ports are tried there. A name
 * without an address has one too, which nobody can cast.
 *
 * <p>A member that has run before also needs a majority of its {@link FormerPeers}. Unless it left them in order, their
 * closed ports do not count, since a firewall can reset connections too. Any member that answers does count, as it may be
 * one of them at a new address.
 *
 * @param voters the JGroups addresses of each seed other than this member, with the seed's name for messages
 * @param addresses all that are to be asked
 * @param unresolved the names that have no address
 * @param strangeService a service that does not list this member, and so may be the wrong one or out of date
 * @param trouble why there may be more seeds than these
 * @param former the JGroups addresses of the former peers
 */
record Seeds(
        Map<Set<Address>, String> voters,
        Set<Address> addresses,
        List<String> unresolved,
        @Nullable String strangeService,
        @Nullable String trouble,
        Set<Address> former,
        boolean leftInOrder) {
    static final Seeds NONE = new Seeds(Map.of(), Set.of(), List.of(), null, null, Set.of(), true);

    /** What came of asking an address. Of a host's ports, the one that comes first here speaks for all. */
    enum Outcome {
        /** The address leads to this member, as through NAT. */
        SELF(""),
        ANSWERED(""),
        HUNG_UP("hangs up, as a member does whose ssl or security section differs"),
        REJECTED("is behind a firewall that rejects connections"),
        SILENT("does not answer"),
        UNREACHABLE("cannot be reached"),
        PORT_CLOSED("");

        private final String complaint;

        Outcome(String complaint) {
            this.complaint = complaint;
        }
    }

    /**
     * Asks DNS, and so may block.
     *
     * @param own the JGroups addresses that this member goes by
     */
    static Seeds resolve(SeedList list, FormerPeers formerPeers, InetAddress bound, Set<Address> own) {
        Map<Set<Address>, String> voters = new LinkedHashMap<>();
        Set<Address> addresses = new HashSet<>();
        List<String> unresolved = new ArrayList<>();
        for (Seed seed : list.seeds()) {
            List<InetAddress> hosts = hostsOf(seed, bound);
            if (hosts.isEmpty()) {
                unresolved.add(seed.host());
            }
            for (InetAddress host : hosts) {
                Set<Address> ports = portsOf(seed, host);
                addresses.addAll(ports);
                boolean thisHost = seed.portCount() > 1 && (host.equals(bound) || host.isLoopbackAddress());
                if (!thisHost && ports.stream().noneMatch(own::contains)) {
                    voters.putIfAbsent(ports, seed + (seed.isHostName() ? " at " + host.getHostAddress() : ""));
                }
            }
        }
        boolean listed = addresses.removeAll(own);
        for (Seed seed : list.bystanders()) {
            hostsOf(seed, bound).forEach(host -> addresses.addAll(portsOf(seed, host)));
        }
        Set<Address> former = new LinkedHashSet<>();
        for (Seed peer : formerPeers.peers()) {
            hostsOf(peer, bound).stream().limit(1).forEach(host -> former.addAll(portsOf(peer, host)));
        }
        if (list.service() != null) {
            former.retainAll(addresses); // A service lists every member that is left.
        }
        former.removeAll(own);
        addresses.addAll(former);
        addresses.removeAll(own);
        return new Seeds(
                voters,
                addresses,
                unresolved,
                listed || !unresolved.isEmpty() ? null : list.service(),
                list.trouble(),
                former,
                formerPeers.leftInOrder());
    }

    boolean hasMajority(Map<Address, Outcome> outcomes) {
        int heard = 1;
        for (Set<Address> ports : voters.keySet()) {
            Outcome outcome = outcomeOf(ports, outcomes);
            heard += outcome == Outcome.ANSWERED || outcome == Outcome.PORT_CLOSED ? 1 : 0;
        }
        return heard > missingSeeds(outcomes).size() && hasMajorityOfFormer(outcomes) && areAllKnown(outcomes);
    }

    /** Whether nothing suggests that there are other seeds than these. */
    boolean areAllKnown(Map<Address, Outcome> outcomes) {
        return !leadsNowhere(outcomes) && trouble == null;
    }

    private boolean hasMajorityOfFormer(Map<Address, Outcome> outcomes) {
        long accounted =
                former.stream().filter(peer -> isAccountedFor(peer, outcomes)).count();
        long newcomers = outcomes.entrySet().stream()
                .filter(asked -> asked.getValue() == Outcome.ANSWERED && !former.contains(asked.getKey()))
                .count();
        return 1 + accounted + newcomers > former.size() - accounted;
    }

    private boolean isAccountedFor(Address formerPeer, Map<Address, Outcome> outcomes) {
        Outcome outcome = outcomes.get(formerPeer);
        return outcome == Outcome.ANSWERED
                || outcome == Outcome.SELF
                || (outcome == Outcome.PORT_CLOSED && leftInOrder);
    }

    /** A phrase for each seed or former peer that might be in a cluster, for all that this member knows. */
    List<String> missing(Map<Address, Outcome> outcomes) {
        List<String> missing = missingSeeds(outcomes);
        for (Address peer : former) {
            Outcome outcome = outcomes.getOrDefault(peer, Outcome.SILENT);
            String complaint = outcome == Outcome.PORT_CLOSED
                    ? "refuses connections, as a firewall may do for a member that runs"
                    : outcome.complaint;
            boolean named =
                    outcome != Outcome.PORT_CLOSED && voters.keySet().stream().anyMatch(ports -> ports.contains(peer));
            if (!named && !isAccountedFor(peer, outcomes)) {
                missing.add("the former peer " + clientAddress(peer) + " " + complaint);
            }
        }
        return missing;
    }

    private List<String> missingSeeds(Map<Address, Outcome> outcomes) {
        List<String> missing = new ArrayList<>(Stream.ofNullable(trouble).toList());
        unresolved.forEach(name -> missing.add("the name " + name + " has no address"));
        if (leadsNowhere(outcomes)) {
            missing.add(strangeService + " lists neither this member nor another that answers");
        }
        voters.forEach((ports, name) -> {
            String complaint = outcomeOf(ports, outcomes).complaint;
            if (!complaint.isEmpty()) {
                missing.add(name + " " + complaint);
            }
        });
        return missing;
    }

    static HostPort clientAddress(Address address) {
        IpAddress ip = (IpAddress) address;
        return new HostPort(ip.getIpAddress().getHostAddress(), ip.getPort() - GroupPort.OFFSET);
    }

    /** Whether a mistake in the names may be why seeds are missing. */
    boolean hasDoubtfulNames() {
        return !unresolved.isEmpty() || strangeService != null;
    }

    private boolean leadsNowhere(Map<Address, Outcome> outcomes) {
        return strangeService != null
                && !outcomes.containsValue(Outcome.ANSWERED)
                && !outcomes.containsValue(Outcome.SELF);
    }

    /** One answer speaks for a host. A closed port does so only if all are closed. */
    private static Outcome outcomeOf(Set<Address> ports, Map<Address, Outcome> outcomes) {
        return ports.stream()
                .map(port -> outcomes.getOrDefault(port, Outcome.SILENT))
                .min(Comparator.naturalOrder())
                .orElse(Outcome.PORT_CLOSED);
    }

    private static Set<Address> portsOf(Seed seed, InetAddress host) {
        Set<Address> ports = new HashSet<>();
        for (int i = 0; i < seed.portCount() && seed.port() + i <= GroupPort.MAX_CLIENT_PORT; i++) {
            ports.add(new IpAddress(host, seed.port() + i + GroupPort.OFFSET));
        }
        return ports;
    }

    private static List<InetAddress> hostsOf(Seed seed, InetAddress bound) {
        List<InetAddress> hosts;
        try {
            // A hosts file may give this host's own name a loopback address, at which the member does not listen.
            hosts = Stream.of(InetAddress.getAllByName(seed.host()))
                    .map(host -> seed.standsForThisHost(host, !bound.isLoopbackAddress()) ? bound : host)
                    .toList();
        } catch (UnknownHostException e) {
            return List.of();
        }
        // A member with an address in each IP version is still one member.
        List<InetAddress> sameVersion = hosts.stream()
                .filter(host -> host.getAddress().length == bound.getAddress().length)
                .toList();
        return sameVersion.isEmpty() ? hosts : sameVersion;
    }
}
