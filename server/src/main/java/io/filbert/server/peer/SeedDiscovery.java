package io.filbert.server.peer;

import static io.filbert.server.peer.Seeds.clientAddress;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.server.config.Seed;
import io.filbert.server.discovery.SeedList;
import io.filbert.server.peer.Seeds.Outcome;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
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
import org.jgroups.protocols.TpHeader;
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
 * when a coordinator is known, or when every seed has answered or could not be connected to and those that could be in
 * a cluster are a minority of the {@link Seeds}. An answer also names the leader (the coordinator, or else the lowest id
 * that is searching), which therefore need not be a seed.
 */
final class SeedDiscovery extends Discovery {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);
    private static final int MAX_REMEMBERED = 256;
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A search that takes longer than this counts as waiting, and looks the names up again at this interval. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The id of a header with the address that a request went to. The answer repeats it: the peer may go by another. */
    private static final short ASKED = 1024;

    /** Ends the search of a member that must not run. */
    static final class Refused extends RuntimeException {
        Refused(String reason) {
            super(reason);
        }
    }

    private final GroupSettings settings;
    private final Identity identity;
    private final SeedWait seedWait;
    private final AtomicBoolean resolving = new AtomicBoolean();
    private volatile Seeds seeds = Seeds.NONE;

    /** Guards the fields below. */
    private final Object lock = new Object();

    private final Map<Address, Boolean> earlierMembers = new Recent<>(MAX_REMEMBERED);
    private final Map<Address, Boolean> warnedOf = new Recent<>(MAX_REMEMBERED);

    /** The addresses that the search is still waiting for. */
    private final Set<Address> awaited = new HashSet<>();

    /** What the search has learnt of each seed's address. */
    private final Map<Address, Outcome> outcomes = new HashMap<>();

    /** GMS goes by the responses of its first search, however often it searches. */
    private @Nullable Responses found;

    private @Nullable String refusal;
    private boolean cancelled;

    /** From the decision to found a cluster until the view, an answer could make the asker found another. */
    private boolean founding;

    SeedDiscovery(GroupSettings settings, SeedWait seedWait) {
        this.settings = settings;
        this.seedWait = seedWait;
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
            resolveLater();
            Set<Address> targets = new HashSet<>(seeds.addresses());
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
        if (local_addr.equals(message.getSrc())) {
            noteAsked(message, Outcome.SELF);
        }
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
            if (header.type() == PingHeader.GET_MBRS_RSP) {
                noteAsked(message, Outcome.ANSWERED);
            }
            lock.notifyAll();
            PingData leader = leaderFor(message.getSrc());
            answer = leader == null ? List.of(self()) : List.of(leader, self());
        }
        if (header.type() == PingHeader.GET_MBRS_REQ) {
            send(message.getSrc(), PingHeader.GET_MBRS_RSP, message.getHeader(ASKED), answer);
        } else if (discovery_rsp_callback != null) {
            members.forEach(discovery_rsp_callback);
        }
        return null;
    }

    /** Takes a message from a process whose identity differs. It is answered, so that it learns of that too. */
    void onStranger(Identity other, Message message) {
        PingHeader header = message.getHeader(id);
        List<PingData> members = header == null ? List.of() : membersIn(message);
        if (header == null || members.isEmpty()) {
            return;
        }
        PingData stranger = members.get(members.size() - 1);
        if (header.type() == PingHeader.GET_MBRS_REQ) {
            send(stranger.getPhysicalAddr(), PingHeader.GET_MBRS_RSP, message.getHeader(ASKED), List.of(self()));
        }
        String who = "the member at " + clientAddress(stranger.getPhysicalAddr()) + ": " + identity.difference(other);
        boolean cameFirst = stranger.isServer() || stranger.getAddress().compareTo(local_addr) < 0;
        synchronized (lock) {
            if (view == null && !founding && cameFirst && identity.sharesName(other)) {
                refusal = "Cannot join " + who;
            } else if (warnedOf.put(stranger.getAddress(), true) == null) {
                LOG.warn("Staying apart from {}", who);
            }
            if (header.type() == PingHeader.GET_MBRS_RSP) {
                noteAsked(message, Outcome.ANSWERED);
            }
            onOutcome(stranger.getPhysicalAddr(), Outcome.ANSWERED);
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
        onOutcome(address, Outcome.ANSWERED);
    }

    boolean isSearching() {
        return view == null;
    }

    /** The search need not wait for the address any longer. */
    void onOutcome(Address address, Outcome outcome) {
        synchronized (lock) {
            awaited.remove(address);
            // The ICMP error may have been for another packet, whereas a refusal without any is certain.
            boolean isWeaker = outcome == Outcome.REJECTED && outcomes.get(address) == Outcome.PORT_CLOSED;
            if (seeds.addresses().contains(address) && !isWeaker) {
                outcomes.put(address, outcome);
            }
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
        synchronized (lock) {
            Responses heard = found == null ? responses : found;
            found = heard;
            try {
                do {
                    askAll(heard);
                } while (!hasCoordinator(heard) && !mayFound() && refusal == null);
            } finally {
                seedWait.end();
            }
            if (seedWait.isWaived() && !hasCoordinator(heard)) {
                heard.clear(); // An earlier member that waits too will join this one.
            }
            founding = leaderFor(local_addr) == null;
            if (refusal != null && (founding || !(hasCoordinator(heard) || mayFound()))) {
                throw new Refused(refusal);
            }
            List<String> missing = seeds.missing(outcomes);
            if (founding && !missing.isEmpty() && !seedWait.isRestarted()) {
                LOG.warn("Founding a cluster without all the seeds: {}", SeedWait.listOf(missing));
            }
            awaited.clear();
        }
    }

    /** Asks until the search is settled, or for the failure time-out. */
    private void askAll(Responses heard) {
        // Those found last time may have died since.
        heard.clear();
        outcomes.clear();
        awaited.addAll(seeds.addresses());
        long timeoutNanos = settings.maxNoHeartbeat().toNanos();
        long nextRound = System.nanoTime();
        long nextLook = nextRound + Math.min(PATIENCE_NANOS, timeoutNanos / 2);
        long deadline = nextRound + timeoutNanos;
        while (true) {
            long now = System.nanoTime();
            if (cancelled) {
                throw new CancellationException();
            } else if (seedWait.hasWrongAddress()) {
                throw new Refused("Cannot join a cluster at " + clientAddress(transport.localPhysicalAddress()));
            } else if (isSettled(heard) || deadline - now <= 0) {
                return;
            }
            if (nextLook - now <= 0) {
                nextLook = now + PATIENCE_NANOS;
                resolveLater();
                if (mayFound()) {
                    seedWait.end();
                } else {
                    seedWait.waitFor(seeds.missing(outcomes), seeds.hasDoubtfulNames());
                }
            }
            if (nextRound - now <= 0) {
                nextRound = now + REPEAT_NANOS;
                Set<Address> targets = new HashSet<>(seeds.addresses());
                targets.addAll(awaited);
                targets.forEach(this::ask);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(lock, nextRound - now);
            } catch (InterruptedException e) {
                cancelled = true;
            }
        }
    }

    private void noteAsked(Message message, Outcome outcome) {
        TpHeader asked = message.getHeader(ASKED);
        if (view == null && asked != null) {
            String text = new String(asked.clusterName(), US_ASCII);
            seeds.addresses().stream()
                    .filter(address -> clientAddress(address).toString().equals(text))
                    .forEach(address -> onOutcome(address, outcome));
        }
    }

    /** A leader that another has named is asked too: it may be dead, and it needs this member's address. */
    private void noteInSearch(Responses heard, PingData member, boolean firstHand) {
        if (firstHand) {
            heard.addResponse(member, true);
            onOutcome(member.getPhysicalAddr(), Outcome.ANSWERED);
        } else if (!heard.containsResponseFrom(member.getAddress())
                && awaited.size() < seeds.addresses().size() + MAX_REMEMBERED
                && awaited.add(member.getPhysicalAddr())) {
            ask(member.getPhysicalAddr());
        }
    }

    private boolean isSettled(Responses heard) {
        boolean running = hasAny(heard, PingData::isServer);
        if (hasCoordinator(heard) || seedWait.isWaived()) {
            return true;
        }
        return awaited.isEmpty()
                && !running
                && (refusal != null || (seeds.unresolved().isEmpty() && mayFound()));
    }

    private boolean mayFound() {
        return seedWait.isWaived()
                || (seedWait.isRestarted() ? seeds.areAllKnown(outcomes) : seeds.hasMajority(outcomes));
    }

    private static boolean hasCoordinator(Responses heard) {
        return hasAny(heard, PingData::isCoord);
    }

    private static boolean hasAny(Responses heard, Predicate<PingData> which) {
        return StreamSupport.stream(heard.spliterator(), false).anyMatch(which);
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

    /** For the timer's thread and for holders of the lock, which must not wait for DNS. */
    private void resolveLater() {
        if (resolving.compareAndSet(false, true) && !transport.getThreadPool().execute(this::resolveSeeds)) {
            resolving.set(false);
        }
    }

    private void resolveSeeds() {
        try {
            InetAddress bound = transport.getBindAddr();
            Set<Address> own = new HashSet<>();
            own.add(new IpAddress(bound, transport.getBindPort()));
            own.add(transport.localPhysicalAddress());
            SeedList listed = settings.seeds().list(view == null);
            Seeds resolved = Seeds.resolve(listed, seedWait.formerPeers(), bound, own);
            // The address was a guess if the names had none then. Nothing is stored yet, so the member can start over.
            boolean wrongAddress = view == null
                    && listed.seeds().stream().anyMatch(Seed::isHostName)
                    && !settings.seeds().bindAddress().equals(bound);
            synchronized (lock) {
                if (wrongAddress && view == null && !founding) {
                    seedWait.onWrongAddress();
                }
                if (found != null) {
                    awaited.removeIf(address -> seeds.addresses().contains(address));
                    resolved.addresses().stream()
                            .filter(address -> !outcomes.containsKey(address))
                            .forEach(awaited::add);
                }
                outcomes.keySet().retainAll(resolved.addresses());
                seeds = resolved;
                lock.notifyAll();
            }
        } finally {
            resolving.set(false);
        }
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
        send(to, PingHeader.GET_MBRS_REQ, new TpHeader(clientAddress(to).toString()), List.of(self()));
    }

    private void send(Address to, byte type, @Nullable TpHeader asked, List<PingData> members) {
        Message message = new BytesMessage(to)
                .setFlag(Message.Flag.OOB)
                .putHeader(id, new PingHeader(type))
                .setArray(marshal(members));
        down_prot.down(asked == null ? message : message.putHeader(ASKED, asked));
    }
}
