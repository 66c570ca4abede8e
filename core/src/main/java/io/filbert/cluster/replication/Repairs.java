package io.filbert.cluster.replication;

import io.filbert.cluster.port.DamagedEntry;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Gets one partition's damaged entries from its other replicas: an owner asks its backups in turn, and a backup its
 * owner. Guarded by the partition's lock.
 *
 * <p>Both must mean the same state of the entry. So whatever the owner sends, question or answer, waits until the
 * backups have every effect before it. A later effect on the entry replaces the damaged one, and the answer is ignored.
 */
public final class Repairs {
    private static final int MAX_ASKED = 32;

    /** For a backup, whose scrubbing finds the rest again. An owner's each have a waiting call, which bounds them. */
    private static final int MAX_WAITING = 1024;

    /** The whole member's answers may take this share of a window at once. */
    private static final int WINDOW_DIVISOR = 4;

    /** {@code holders} are yet to say that they lack it, and {@code after} is the position when it was found. */
    private record Job(DamagedEntry entry, Deque<ClusterMember> holders, long after) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Answer(ClusterMember to, long question, byte[] effects, long after) {}

    private final Partition partition;
    private final Deque<Job> waiting = new ArrayDeque<>(0);
    private final Map<Long, Job> asked = new LinkedHashMap<>();
    private final Deque<Answer> answers = new ArrayDeque<>(0);
    private long lastQuestion;
    private long quietNanos;

    Repairs(Partition partition) {
        this.partition = partition;
    }

    public void add(DamagedEntry entry) {
        Deque<ClusterMember> holders = new ArrayDeque<>();
        if (!entry.isPresent()) {
            entry.postpone();
            return;
        }
        if (partition.owner != null) {
            ReplicaList replicas = partition.replicas();
            replicas.members().stream()
                    .skip(1)
                    .filter(backup -> entry.isHeldBy(replicas.indexOf(backup)))
                    .forEach(holders::add);
        } else {
            entry.passOver();
            // What a backup is only learning is not in step with the owner's log.
            if (partition.backup == null
                    || !entry.isHeldBy(partition.replicas().indexOf(partition.context.self))
                    || waiting.size() >= MAX_WAITING) {
                entry.postpone();
                return;
            }
            holders.add(partition.ownerMember());
        }
        if (holders.isEmpty()) {
            giveUp(entry);
        } else {
            waiting.add(new Job(entry, holders, partition.position));
            advance();
        }
    }

    /** Asks the replicas of a new epoch. */
    void restart() {
        answers.clear();
        takeAll().forEach(job -> add(job.entry));
    }

    /** Sends what can be sent. */
    private void advance() {
        while (!answers.isEmpty() && isInStep(answers.element().after)) {
            Answer answer = answers.remove();
            partition
                    .message(PeerMessage.ENTRY)
                    .put(answer.question, 0, 0)
                    .send(answer.to, answer.effects, answer.effects.length);
        }
        while (!waiting.isEmpty()
                && asked.size() < MAX_ASKED
                && isInStep(waiting.element().after)
                && partition.data.repairBytes.get() < partition.context.settings.windowBytes() / WINDOW_DIVISOR) {
            Job job = waiting.remove();
            partition.data.repairBytes.addAndGet(job.entry.expectedBytes());
            asked.put(++lastQuestion, job);
            ask(lastQuestion, job);
        }
    }

    void onQuestion(UUID node, long question, ByteBuffer name) {
        int epoch = partition.epoch();
        BackupStream stream = partition.owner == null ? null : partition.owner.streamTo(node);
        if (stream == null && (partition.backup == null || !partition.isFromOwner(node, epoch))) {
            return;
        }
        ClusterMember asker = stream == null ? partition.ownerMember() : stream.member;
        partition.context.store.lookUp(partition.id, PeerMessage.copyOf(name), effects -> {
            if (partition.epoch() == epoch && answers.size() < MAX_ASKED * Settings.MAX_BACKUPS) {
                answers.add(new Answer(asker, question, effects, partition.position));
                advance();
            }
        });
    }

    void onAnswer(long question, ByteBuffer effects) {
        Job job = asked.remove(question);
        if (job == null) {
            return;
        }
        quietNanos = 0;
        partition.data.repairBytes.addAndGet(-job.entry.expectedBytes());
        job.holders.remove();
        if (!job.entry.isPresent()) {
            job.entry.postpone();
        } else if (job.entry.restore(effects)) {
            partition.data.scrubber.hurry();
        } else if (job.holders.isEmpty()) {
            giveUp(job.entry);
        } else {
            waiting.addFirst(job);
        }
        advance();
    }

    /** A member that is merging gets no new table, so it cannot wait for one to drop a silent backup. */
    void tick(long elapsedNanos, boolean merging) {
        if (waiting.isEmpty() && asked.isEmpty()) {
            quietNanos = 0;
            advance();
            return;
        }
        Settings settings = partition.context.settings;
        long before = quietNanos;
        quietNanos += elapsedNanos;
        if (quietNanos > (merging ? settings.leaseNanos() : settings.failureTimeoutNanos())) {
            for (Job job : takeAll()) {
                if (merging && job.entry.isPresent()) {
                    giveUp(job.entry);
                } else {
                    job.entry.postpone();
                }
            }
        } else if (quietNanos / settings.leaseNanos() > before / settings.leaseNanos()) {
            asked.forEach(this::ask);
        }
        advance();
    }

    private void ask(long question, Job job) {
        byte[] name = job.entry.question();
        partition.message(PeerMessage.ENTRY_WANTED).put(question, 0, 0).send(job.holders.element(), name, name.length);
    }

    private boolean isInStep(long position) {
        return partition.owner == null || partition.log.isStableUpTo(position);
    }

    private void giveUp(DamagedEntry entry) {
        if (partition.owner == null) {
            entry.discard();
        } else if (entry.lose()) {
            partition.data.scrubber.hurry();
        }
    }

    private List<Job> takeAll() {
        List<Job> jobs = new ArrayList<>(asked.values());
        jobs.forEach(job -> partition.data.repairBytes.addAndGet(-job.entry.expectedBytes()));
        jobs.addAll(waiting);
        asked.clear();
        waiting.clear();
        quietNanos = 0;
        return jobs;
    }
}
