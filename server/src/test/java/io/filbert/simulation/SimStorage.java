package io.filbert.simulation;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Storage;
import io.filbert.image.ImageStorage;
import io.filbert.persistence.Journal;
import io.filbert.persistence.Replay;
import io.filbert.persistence.log.Log;
import io.filbert.store.Store;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A process's real {@link Journal} on its host's disk. Each of the journal's steps has a lane in place of a thread. A step
 * takes no time, so the cluster hears of its outcome after a delay, as if the disk had been busy meanwhile.
 */
final class SimStorage implements Storage, Journal.Listener {
    // Tiny, so that lanes fill and segments are compacted all the time.
    static final int SEGMENT_BYTES = 4096;
    private static final int LANE_BYTES = 2048;

    private static final List<Journal.Step> STEPS = List.of(Journal.Step.values());
    private static final int FIRST_LANE = -100;
    private static final long POLL_NANOS = 150 * Scheduler.MILLIS;
    private static final long SYNC_NANOS = 900 * Scheduler.MILLIS;

    final Journal journal;

    /** Takes the place of all else here for a member that has only an image. The log then just holds its state. */
    final ImageStorage withoutLog;

    private final SimMember member;
    private final SimHost host;
    private final World world;
    private final Scheduler clock;
    private final Log log;
    private final Set<Journal.Step> due = EnumSet.noneOf(Journal.Step.class);

    /** By partition, the last ticket that the cluster knows to be done. */
    private final long[] done;

    /** The same for the batch that is being written. */
    private Map<Integer, Long> stored = new LinkedHashMap<>();

    private long lastNewsNanos;
    private boolean recovered;

    /** When a sabotaged member saves what it has last claimed to have saved. */
    private long lastSaveNanos;

    SimStorage(SimMember member, World world, Log log, Store store) {
        this.member = member;
        this.world = world;
        this.log = log;
        host = member.host;
        clock = world.clock;
        done = new long[store.partitionCount()];
        journal = new Journal(
                log,
                store,
                new Journal.Settings(
                        host.toString(),
                        LANE_BYTES,
                        SEGMENT_BYTES,
                        () -> clock.now() / Scheduler.MILLIS,
                        member::nanos),
                this::wake);
        journal.listen(this);
        withoutLog = new ImageStorage(
                host.toString(),
                host.image != null ? host.image.marks : Collections.nCopies(done.length, ReplicaMark.NONE),
                log::saveState,
                () -> {});
    }

    /** Reads the disk, in the order of a real start. */
    void recover() {
        byte[] state = log.loadState();
        SimImage image = host.image;
        host.image = null;
        Replay replay = new Replay(journal, SimStorage::neverWaits);
        Restored found;
        if (image != null) {
            image.attach(member, state);
            world.restarts.imagesAttached++;
            found = new Restored(image.marks, Restored.From.IMAGE, null, false);
        } else {
            member.cluster.restore(state);
            found = world.restarts.hasImagesOnly
                    ? new Restored(withoutLog.marks(), Restored.From.CRASH, null, false)
                    : replay.run(state != null, host.acceptsDamage, 1, Runnable::run);
        }
        if (world.restarts.hasImagesOnly) {
            member.cluster.resume(found);
            return;
        }
        if (image != null) {
            replay.skip(image.marks, image.end);
        }
        if (found.damage() != null) {
            world.note(member + " finds that " + found.damage());
            world.restarts.damageFound++;
        }
        member.cluster.resume(found);
        recovered = true;
        repeat(POLL_NANOS, Journal.Step.COMPACT);
        repeat(POLL_NANOS, Journal.Step.WRITE);
        repeat(SYNC_NANOS, Journal.Step.SYNC);
        wake(Journal.Step.WRITE_STATE);
    }

    /** Ends the log as a member does that was told to stop. */
    void close() {
        recovered = false;
        if (world.restarts.hasImagesOnly) {
            host.image = new SimImage(member, clock, withoutLog.marks(), null);
        } else if (journal.stop(SimStorage::neverWaits)
                && world.restarts.keepsImages
                && !member.cluster.hasCopiesFromLog()
                && clock.chance(0.7)) {
            host.image = new SimImage(member, clock, journal.marksOfMemory(), journal.end());
        }
        log.close();
    }

    private static void neverWaits() {
        throw new AssertionError("The journal waits, although there is no disk tier and no other thread");
    }

    private void repeat(long periodNanos, Journal.Step step) {
        wake(step);
        member.later(periodNanos, () -> repeat(periodNanos, step));
    }

    private void wake(Journal.Step step) {
        if (recovered && due.add(step)) {
            long stallEndNanos = step == Journal.Step.WRITE_STATE ? host.stateStallEndNanos : host.logStallEndNanos;
            clock.at(
                    Math.max(clock.now(), stallEndNanos) + 1 + clock.upTo(host.latencyNanos),
                    () -> member.run(
                            FIRST_LANE - STEPS.indexOf(step), () -> world.restarts.guard(host, () -> take(step))));
        }
    }

    private void take(Journal.Step step) {
        due.remove(step);
        switch (step) {
            case WRITE -> journal.write();
            case SYNC -> journal.sync();
            case COMPACT -> {
                if (journal.compact()) {
                    wake(step);
                }
            }
            case WRITE_STATE -> journal.writeState();
        }
    }

    @Override
    public void onStored(int partition) {
        long ticket = journal.ticket(partition);
        while (!journal.isDone(partition, ticket)) {
            ticket--;
        }
        stored.put(partition, ticket);
    }

    @Override
    public void endOfStored() {
        if (stored.isEmpty()) {
            return;
        }
        Map<Integer, Long> news = stored;
        stored = new LinkedHashMap<>();
        if (!recovered) {
            news.forEach((partition, ticket) -> done[partition] = ticket);
            return;
        }
        lastNewsNanos = Math.max(lastNewsNanos, clock.now() + clock.upTo(host.latencyNanos));
        clock.at(lastNewsNanos, () -> member.run(FIRST_LANE, () -> tell(news)));
    }

    private void tell(Map<Integer, Long> news) {
        news.forEach((partition, ticket) -> {
            synchronized (member.store.lock(partition)) {
                done[partition] = ticket;
                member.cluster.onStored(partition);
            }
        });
        member.cluster.endOfStored();
    }

    @Override
    public void onRoom() {
        if (recovered) {
            member.cluster.onRoom();
        }
    }

    @Override
    public String directory() {
        return journal.directory();
    }

    @Override
    public long ticket(int partition) {
        return journal.ticket(partition);
    }

    @Override
    public boolean isDone(int partition, long ticket) {
        int role = member.store.role(partition);
        Sabotage early = role == 0
                ? Sabotage.ANSWER_BEFORE_SYNC
                : role > 0 ? Sabotage.ACKNOWLEDGE_BEFORE_SYNC : Sabotage.TAKE_UNSYNCED_COPY;
        return ticket <= done[partition] || world.sabotage == early;
    }

    @Override
    public void requireSync(int partition) {
        journal.requireSync(partition);
    }

    @Override
    public void setPosition(int partition, long position) {
        journal.setPosition(partition, position);
    }

    @Override
    public void mark(int partition, ReplicaMark mark) {
        journal.mark(partition, mark);
    }

    @Override
    public void saveState(byte[] state, Runnable saved) {
        if (world.sabotage == Sabotage.VOTE_BEFORE_SAVE && member.cluster.view() != null) {
            lastSaveNanos = Math.max(lastSaveNanos, clock.now() + clock.upTo(3 * Scheduler.SECONDS));
            clock.at(
                    lastSaveNanos,
                    () -> member.run(FIRST_LANE, () -> world.restarts.guard(host, () -> log.saveState(state))));
            saved.run();
        } else {
            journal.saveState(state, saved);
        }
    }
}
