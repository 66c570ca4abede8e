package io.filbert.server.peer;

import io.filbert.server.config.HostPort;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.View;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.Discovery;
import org.jgroups.protocols.PingData;
import org.jgroups.protocols.PingHeader;
import org.jgroups.protocols.TCPPING;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.NameCache;
import org.jgroups.util.Responses;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds members at the seeds and at the addresses of earlier members.
 *
 * <p>TCPPING waits out a time-out that is too long for a lone member and too short for a busy seed. This search ends
 * when a coordinator is known, or when every seed has answered or could not be connected to. An answer also names the
 * leader (the coordinator, or else the lowest id that is searching), which therefore need not be a seed.
 */
final class SeedDiscovery extends Discovery {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);
    private static final int MAX_REMEMBERED = 256;
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Ends the search of a member that must not run. */
    static final class Refused extends RuntimeException {
        Refused(String reason) {
            super(reason);
        }
    }

    private final GroupSettings settings;
    private final Identity identity;
    private final AtomicBoolean resolving = new AtomicBoolean();
    private volatile Set<Address> seeds = Set.of();

    /** Guards the fields below. */
    private final Object lock = new Object();

    private final Map<Address, Boolean> earlierMembers = new Recent<>(MAX_REMEMBERED);
    private final Map<Address, Boolean> warnedOf = new Recent<>(MAX_REMEMBERED);

    /** The addresses that the search is still waiting for. */
    private final Set<Address> awaited = new HashSet<>();

    /** GMS goes by the responses of its first search, however often it searches. */
    private @Nullable Responses found;

    private @Nullable String refusal;
    private boolean cancelled;

    /** From the decision to found a cluster until the view, an answer could make the asker found another. */
    private boolean founding;

    SeedDiscovery(GroupSettings settings) {
        this.settings = settings;
        identity = Identity.of(settings);
        id = ClassConfigurator.getProtocolId(TCPPING.class);
    }

    @Override
    public boolean isDynamic() {
        return false; // So the coordinator tells each member the addresses of the others.
    }

    @Override
    public Object down(Event event) {
        Object result = super.down(event);
        if (event.getType() == Event.VIEW_CHANGE) {
            synchronized (lock) {
                founding = false;
                found = null;
                for (Address member : view.getMembers()) {
                    remember(transport.getPhysicalAddressFromCache(member));
                }
            }
        }
        return result;
    }

    @Override
    protected void findMembers(@Nullable List<Address> members, boolean initial, Responses responses) {
        if (initial) {
            search(responses);
        } else {
            // This may be the timer's thread, which must not wait for DNS.
            if (resolving.compareAndSet(false, true)
                    && !transport.getThreadPool().execute(this::resolveSeeds)) {
                resolving.set(false);
            }
            Set<Address> targets = new HashSet<>(seeds);
            synchronized (lock) {
                targets.addAll(earlierMembers.keySet());
            }
            targets.forEach(this::ask);
        }
        responses.done();
    }

    @Override
    protected @Nullable Object handle(PingHeader header, Message message) {
        List<PingData> members = membersIn(message);
        if (members.isEmpty()) {
            return null;
        }
        List<PingData> answer;
        synchronized (lock) {
            if (founding) {
                return null;
            }
            for (PingData member : members) {
                addDiscoveryResponseToCaches(member.getAddress(), member.getLogicalName(), member.getPhysicalAddr());
                remember(member.getPhysicalAddr());
                if (found != null) {
                    noteInSearch(found, member, member.getAddress().equals(message.getSrc()));
                }
            }
            lock.notifyAll();
            PingData leader = leaderFor(message.getSrc());
            answer = leader == null ? List.of(self()) : List.of(leader, self());
        }
        if (header.type() == PingHeader.GET_MBRS_REQ) {
            send(message.getSrc(), PingHeader.GET_MBRS_RSP, answer);
        } else if (discovery_rsp_callback != null) {
            members.forEach(discovery_rsp_callback);
        }
        return null;
    }

    /** Takes a message from a process whose identity differs. It is answered, so that it learns of that too. */
    void onStranger(Identity other, Message message) {
        PingHeader header = message.getHeader(id);
        List<PingData> members = header == null ? List.of() : membersIn(message);
        if (members.isEmpty()) {
            return;
        }
        PingData stranger = members.get(members.size() - 1);
        if (header.type() == PingHeader.GET_MBRS_REQ) {
            send(stranger.getPhysicalAddr(), PingHeader.GET_MBRS_RSP, List.of(self()));
        }
        String who = "the member at " + clientAddress(stranger.getPhysicalAddr()) + ": " + identity.difference(other);
        boolean cameFirst = stranger.isServer() || stranger.getAddress().compareTo(local_addr) < 0;
        synchronized (lock) {
            if (view == null && !founding && cameFirst && identity.sharesName(other)) {
                refusal = "Cannot join " + who;
            } else if (warnedOf.put(stranger.getAddress(), true) == null) {
                LOG.warn("Staying apart from {}", who);
            }
            awaited.remove(stranger.getPhysicalAddr());
            lock.notifyAll();
        }
    }

    /** The member at the address and this one do not trust each other. Starting beside it would split the cluster. */
    void onRefusal(Address address, String reason) {
        String who = "the member at " + clientAddress(address) + ": " + reason;
        synchronized (lock) {
            if (view == null && !founding) {
                refusal = "Cannot join " + who;
            } else if (warnedOf.put(address, true) == null) {
                LOG.warn("Staying apart from {}", who);
            }
        }
        onAbsent(address);
    }

    /** No connection could be made to the address. */
    void onAbsent(Address address) {
        synchronized (lock) {
            awaited.remove(address);
            lock.notifyAll();
        }
    }

    /** Makes a search that is under way, and any later one, fail. */
    void cancel() {
        synchronized (lock) {
            cancelled = true;
            lock.notifyAll();
        }
    }

    private void search(Responses responses) {
        resolveSeeds();
        long deadline = System.nanoTime() + settings.maxNoHeartbeat().toNanos();
        long nextRound = System.nanoTime();
        synchronized (lock) {
            // Those found last time may have died since.
            Responses heard = found == null ? responses : found.clear();
            found = heard;
            awaited.addAll(seeds);
            while (!cancelled && !isSettled(heard) && deadline - System.nanoTime() > 0) {
                if (nextRound - System.nanoTime() <= 0) {
                    nextRound = System.nanoTime() + REPEAT_NANOS;
                    Set<Address> targets = new HashSet<>(seeds);
                    targets.addAll(awaited);
                    targets.forEach(this::ask);
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(lock, nextRound - System.nanoTime());
                } catch (InterruptedException e) {
                    cancelled = true;
                }
            }
            if (cancelled) {
                throw new CancellationException();
            }
            founding = leaderFor(local_addr) == null;
            if (founding && refusal != null) {
                throw new Refused(refusal);
            }
            for (Address silent : founding ? awaited : Set.<Address>of()) {
                LOG.warn("Starting without the member at {}, which does not answer", clientAddress(silent));
            }
            awaited.clear();
        }
    }

    /** A leader that another has named is asked too: it may be dead, and it needs this member's address. */
    private void noteInSearch(Responses heard, PingData member, boolean firstHand) {
        if (firstHand) {
            heard.addResponse(member, true);
            awaited.remove(member.getPhysicalAddr());
        } else if (!heard.containsResponseFrom(member.getAddress())
                && awaited.size() < seeds.size() + MAX_REMEMBERED
                && awaited.add(member.getPhysicalAddr())) {
            ask(member.getPhysicalAddr());
        }
    }

    private boolean isSettled(Responses heard) {
        boolean running = false;
        for (PingData member : heard) {
            if (member.isCoord()) {
                return true;
            }
            running |= member.isServer();
        }
        return awaited.isEmpty() && !running;
    }

    /** The member that the asker should turn to, unless that is this one. */
    private @Nullable PingData leaderFor(Address asker) {
        View current = view;
        if (current != null) {
            Address coordinator = current.getCoord();
            PhysicalAddress address = transport.getPhysicalAddressFromCache(coordinator);
            return address == null || coordinator.equals(local_addr) || current.containsMember(asker)
                    ? null
                    : new PingData(coordinator, true, NameCache.get(coordinator), address).coord(true);
        }
        PingData lowest = null;
        for (PingData member : found == null ? List.<PingData>of() : found) {
            if (member.isCoord()) {
                return member;
            }
            if (member.getAddress().compareTo(lowest == null ? local_addr : lowest.getAddress()) < 0) {
                lowest = member;
            }
        }
        return lowest;
    }

    private void resolveSeeds() {
        Set<Address> resolved = new HashSet<>();
        for (HostPort seed : settings.seeds()) {
            try {
                for (InetAddress host : InetAddress.getAllByName(seed.host())) {
                    if (seed.port() <= GroupPort.MAX_CLIENT_PORT) {
                        resolved.add(new IpAddress(host, seed.port() + GroupPort.OFFSET));
                    }
                }
            } catch (UnknownHostException e) {
                LOG.debug("The seed {} has no address yet", seed);
            }
        }
        resolved.remove(new IpAddress(transport.getBindAddr(), transport.getBindPort()));
        resolved.remove(transport.localPhysicalAddress());
        seeds = resolved;
        resolving.set(false);
    }

    private void remember(@Nullable PhysicalAddress address) {
        if (address != null && !address.equals(transport.localPhysicalAddress())) {
            earlierMembers.put(address, true);
        }
    }

    private List<PingData> membersIn(Message message) {
        List<PingData> all = readPingData(message.getArray(), message.getOffset(), message.getLength());
        List<PingData> others = new ArrayList<>();
        for (PingData member : all == null ? List.<PingData>of() : all) {
            if (member.getAddress() != null
                    && member.getPhysicalAddr() != null
                    && !member.getAddress().equals(local_addr)) {
                others.add(member);
            }
        }
        return others;
    }

    private PingData self() {
        return new PingData(local_addr, view != null, NameCache.get(local_addr), transport.localPhysicalAddress())
                .coord(is_coord);
    }

    private void ask(Address to) {
        send(to, PingHeader.GET_MBRS_REQ, List.of(self()));
    }

    private void send(Address to, byte type, List<PingData> members) {
        down_prot.down(new BytesMessage(to)
                .setFlag(Message.Flag.OOB)
                .putHeader(id, new PingHeader(type))
                .setArray(marshal(members)));
    }

    private static HostPort clientAddress(Address address) {
        IpAddress ip = (IpAddress) address;
        return new HostPort(ip.getIpAddress().getHostAddress(), ip.getPort() - GroupPort.OFFSET);
    }
}
