package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.object.StoredObject;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The writers and readers of one ringbuffer. The model is a log: a sequence stands for one item for ever, a later add gets a
 * higher one, and a reader misses nothing unless it was overwritten or has expired.
 */
final class SimRing implements SimStructure {
    static final String LONG = "long";
    static final String SHORT = "short";
    static final String BRIEF = "brief";
    static final int SHORT_CAPACITY = 5;

    private final CacheClients clients;
    private final Scheduler clock;
    private final String name;
    private final int partition;

    private final Map<Long, Integer> itemBySequence = new HashMap<>();
    private final Map<Integer, Long> sequenceByItem = new HashMap<>();
    private final Set<Integer> refused = new HashSet<>();

    /** The sequence that each reader reads next. */
    private final long[] cursors = new long[3];

    /** The highest that any client has heard of. */
    private long tail = -1;

    SimRing(CacheClients clients, String name) {
        this.clients = clients;
        this.name = name;
        clock = clients.clock;
        partition = clock.between(0, clients.world.settings.partitionCount() - 1);
    }

    @Override
    public void start() {
        IntStream.range(0, 2).forEach(writer -> write(new UUID(8, writer)));
        IntStream.range(0, cursors.length).forEach(this::read);
    }

    private void write(UUID client) {
        if (!clients.running) {
            return;
        }
        int item = clients.nextNumber();
        long tailBefore = tail;
        clients.send(client, add(item), answer -> {
            if (answer.isOk()) {
                long sequence = answer.response().fixedLong(0);
                expect(sequence > tailBefore, "a sequence has gone back to " + sequence);
                note(sequence, item);
            } else if (answer.outcome() != Operation.Outcome.UNKNOWN) {
                refused.add(item);
            }
            // In the long pauses all items expire.
            boolean rests = clock.chance(name.equals(BRIEF) ? 0.5 : 0.05);
            clients.after(rests ? 4 * Scheduler.SECONDS : 100 * Scheduler.MILLIS, () -> write(client));
        });
    }

    /** Readers never stop. In the end they wait for one item at a time, so the last items have to wake them. */
    private void read(int reader) {
        long from = cursors[reader];
        int least = clients.running && reader > 0 ? clock.between(0, 1) : 1;
        Call call = new Call(
                MessageType.RINGBUFFER_READ_MANY,
                partition,
                out -> out.putLong(from).putInt(least).putInt(4).string(name).nullFrame());
        // Two readers share a client, so that their calls wait in one line.
        clients.world.withAnyMember(member -> member.connectionOf(new UUID(9, reader / 2))
                .call(call, answer -> {
                    if (answer.isOk()) {
                        cursors[reader] = take(answer, from, least);
                    }
                    clock.after(clock.upTo(150 * Scheduler.MILLIS), () -> read(reader));
                }));
    }

    private long take(Answer answer, long from, int least) {
        MessageReader in = answer.response();
        List<Integer> items = new ArrayList<>();
        for (in.begin(); !in.skipEnd(); ) {
            items.add(answer.nextValue());
        }
        in.nextBytes();
        long next = in.fixedLong(Integer.BYTES);
        long first = next - items.size();
        expect(items.size() >= least && items.size() == in.fixedInt(0), "a read has the wrong number of items");
        expect(name.equals(LONG) ? first == from : first >= from, "a read from " + from + " began at " + first);
        for (int i = 0; i < items.size(); i++) {
            expect(in.buffer().getLong(in.frameOffset() + i * Long.BYTES) == first + i, "an item is lost");
            note(first + i, items.get(i));
        }
        return next;
    }

    private void note(long sequence, int item) {
        expect(itemBySequence.computeIfAbsent(sequence, unused -> item) == item, sequence + " was given twice");
        expect(sequenceByItem.computeIfAbsent(item, unused -> sequence) == sequence, item + " was added twice");
        tail = Math.max(tail, sequence);
    }

    /** What has expired is passed over only when the next item comes. */
    @Override
    public boolean isAtRest() {
        return name.equals(BRIEF) ? entries().allMatch(count -> count == 0) : isAllRead();
    }

    @Override
    public void check() {
        assertThat(tail).as("the tail of %s", name).isPositive();
        refused.forEach(item -> expect(!sequenceByItem.containsKey(item), item + " was read although it was refused"));
        if (name.equals(SHORT)) {
            assertThat(entries().max()).hasValue(Math.min(SHORT_CAPACITY, tail + 1));
        }
        long tailBefore = tail;
        int last = clients.nextNumber();
        clients.send(
                CacheClients.ANYBODY,
                add(last),
                answer -> note(answer.response().fixedLong(0), last));
        expect(
                clock.runUntil(() -> tail > tailBefore && isAllRead(), 30 * Scheduler.SECONDS),
                "the last item is unread");
        if (name.equals(BRIEF)) {
            clock.runFor(3 * Scheduler.SECONDS);
        }
        clock.runFor(Scheduler.SECONDS);
    }

    private boolean isAllRead() {
        return Arrays.stream(cursors).allMatch(cursor -> cursor > tail);
    }

    private LongStream entries() {
        return clients.world.running().stream()
                .flatMap(member -> member.engine.objects().all().stream())
                .filter(object -> object.name().equals(name))
                .mapToLong(StoredObject::entries);
    }

    private Call add(int item) {
        return new Call(
                        MessageType.RINGBUFFER_ADD,
                        partition,
                        out -> out.putInt(0).string(name))
                .with(item);
    }

    private void expect(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError("Ringbuffer broken: " + otherwise + ", in " + name + " of partition " + partition
                    + " with tail " + tail);
        }
    }
}
