package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The producers and consumers of one queue. An item leaves at most once and in order. One that was acknowledged is lost
 * only to a removal whose own outcome was unknown.
 */
final class SimQueue implements SimStructure {
    static final String UNBOUNDED = "jobs";
    static final String BOUNDED = "slots";
    static final int BOUND = 3;

    private static final int PRODUCERS = 3;
    private static final int CONSUMERS = 4;
    private static final long MAX_TIMEOUT_MILLIS = 300;

    /** From a call's sending to its answer. */
    private record Span(long sentNanos, long answeredNanos) {
        boolean isBefore(Span other) {
            return answeredNanos < other.sentNanos;
        }
    }

    private final CacheClients clients;
    private final Scheduler clock;
    private final String name;
    private final int partition;

    // By item.
    private final Map<Integer, Span> acknowledged = new LinkedHashMap<>();
    private final Map<Integer, Span> received = new LinkedHashMap<>();
    private final Set<Integer> refused = new HashSet<>();

    private final List<Span> emptyPolls = new ArrayList<>();
    private final List<Span> unknownRemovals = new ArrayList<>();

    SimQueue(CacheClients clients, String name) {
        this.clients = clients;
        this.name = name;
        clock = clients.clock;
        partition = clock.between(0, clients.world.settings.partitionCount() - 1);
    }

    @Override
    public void start() {
        IntStream.range(0, PRODUCERS).forEach(producer -> produce(new UUID(6, producer)));
        // Two consumers share each client, so that their calls wait in one line.
        IntStream.range(0, CONSUMERS).forEach(consumer -> consume(new UUID(7, consumer / 2)));
    }

    private void produce(UUID client) {
        if (!clients.running) {
            return;
        }
        int item = clients.nextNumber();
        boolean blocks = clock.chance(0.3);
        Call call = blocks ? call(MessageType.QUEUE_PUT) : call(MessageType.QUEUE_OFFER, anyTimeoutMillis());
        long sentNanos = clock.now();
        clients.send(client, call.with(item), answer -> {
            if (answer.isOk() && (blocks || answer.isTrue())) {
                acknowledged.put(item, new Span(sentNanos, clock.now()));
            } else if (answer.outcome() != Operation.Outcome.UNKNOWN) {
                refused.add(item);
            }
            clock.after(pauseNanos(), () -> produce(client));
        });
    }

    /** Consumers never stop. In the end they only take, so the last items have to wake them. */
    private void consume(UUID client) {
        boolean blocks = !clients.running || clock.chance(0.4);
        long timeoutMillis = blocks ? -1 : anyTimeoutMillis();
        Call call = blocks ? call(MessageType.QUEUE_TAKE) : call(MessageType.QUEUE_POLL, timeoutMillis);
        long sentNanos = clock.now();
        clients.world.withAnyMember(member -> member.connectionOf(client).call(call, answer -> {
            Span span = new Span(sentNanos, clock.now());
            int item = answer.isOk() ? answer.nextValue() : 0;
            if (item != 0) {
                expect(received.put(item, span) == null, item, "has left twice");
            } else if (answer.outcome() == Operation.Outcome.UNKNOWN) {
                unknownRemovals.add(span);
            } else if (answer.isOk()) {
                assertThat(blocks).as("a take has ended without an item").isFalse();
                if (timeoutMillis == 0) {
                    emptyPolls.add(span);
                }
            }
            clock.after(pauseNanos(), () -> consume(client));
        }));
    }

    @Override
    public boolean isAtRest() {
        return clients.world.running().stream()
                .flatMap(member -> member.engine.objects().all().stream())
                .allMatch(object -> !object.name().equals(name) || object.entries() == 0);
    }

    /** Checks the history, once the queue is empty. */
    @Override
    public void check() {
        assertThat(received).as("items that have left %s", name).isNotEmpty();
        refused.forEach(item -> expect(!received.containsKey(item), item, "has left although it was refused"));
        List<Map.Entry<Integer, Long>> lostBy = new ArrayList<>();
        acknowledged.forEach((item, offer) -> {
            long goneNanos = goneBy(offer);
            Span removal = received.get(item);
            if (removal == null) {
                lostBy.add(Map.entry(item, goneNanos));
            } else {
                expect(removal.sentNanos <= goneNanos, item, "was passed over");
            }
        });
        // Each lost item needs a removal of its own that was sent in time.
        lostBy.sort(Map.Entry.comparingByValue());
        unknownRemovals.sort(Comparator.comparingLong(Span::sentNanos));
        for (int i = 0; i < lostBy.size(); i++) {
            expect(
                    i < unknownRemovals.size()
                            && unknownRemovals.get(i).sentNanos <= lostBy.get(i).getValue(),
                    lostBy.get(i).getKey(),
                    "is lost");
        }
    }

    /** When an item must have left: a later one had, or a later poll had found nothing. */
    private long goneBy(Span offer) {
        long nanos = Long.MAX_VALUE;
        for (Map.Entry<Integer, Span> other : received.entrySet()) {
            Span otherOffer = acknowledged.get(other.getKey());
            if (otherOffer != null && offer.isBefore(otherOffer)) {
                nanos = Math.min(nanos, other.getValue().answeredNanos);
            }
        }
        for (Span poll : emptyPolls) {
            if (offer.isBefore(poll)) {
                nanos = Math.min(nanos, poll.answeredNanos);
            }
        }
        return nanos;
    }

    private Call call(MessageType type, long... fixed) {
        return new Call(type, partition, out -> {
            Arrays.stream(fixed).forEach(out::putLong);
            out.string(name);
        });
    }

    private long anyTimeoutMillis() {
        return clock.chance(0.5) ? 0 : 1 + clock.upTo(MAX_TIMEOUT_MILLIS);
    }

    /** The long pauses let the queue fill up and run dry. */
    private long pauseNanos() {
        return clock.upTo(clock.chance(0.1) ? 2 * Scheduler.SECONDS : 100 * Scheduler.MILLIS);
    }

    private void expect(boolean condition, int item, String otherwise) {
        if (!condition) {
            throw new AssertionError("Queue broken: an item " + otherwise + ". Item " + item + " of " + name
                    + " in partition " + partition + ", added in " + acknowledged.get(item) + ", received in "
                    + received.get(item));
        }
    }
}
