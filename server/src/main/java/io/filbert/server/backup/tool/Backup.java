package io.filbert.server.backup.tool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.catalog.ObjectName;
import io.filbert.client.FilbertException;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.map.Maps;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Chunk;
import io.filbert.server.backup.format.FileOutput;
import io.filbert.server.backup.format.Mark;
import io.filbert.server.backup.format.Order;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.format.Summary;
import io.filbert.server.importer.Endpoint;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes one backup. It reads from all members in rounds until every partition is walked, asks for a cut, and reads up to
 * that. Whatever spoils the cut only leads to another. The catalog comes last, and so has all that the entries need.
 */
public final class Backup {
    private static final int MEMBERS_AT_ONCE = 4;

    /** Between two attempts at a cut, so that their pauses do not join. */
    private static final long CUT_INTERVAL_NANOS = MILLISECONDS.toNanos(200);

    private static final int QUIET_BYTES = 64 << 10;
    private static final long QUIET_PAUSE_NANOS = MILLISECONDS.toNanos(10);

    /** Longer than members keep a backup whose command has vanished. */
    private static final long MAX_BUSY_SECONDS = 15;

    private static final long MAX_BACK_OFF_NANOS = MILLISECONDS.toNanos(500);

    private static final long MAX_STALL_SECONDS = 120;
    private static final int MAX_RESTARTS_PER_PARTITION = 4;
    private static final int MAX_EMPTY_ROUNDS = 3;

    private final Link link;
    private final FileOutput file;
    private final Selection selection;
    private final Progress progress;
    private final Streams streams;

    private int members = 1;
    private long readBytes;
    private boolean overflowed;

    // When the walk last went on, and when no member last said that it is busy.
    private long advancedNanos = System.nanoTime();
    private long admittedNanos = advancedNanos;
    private boolean busy;

    /** Whether some member has begun this backup, and so is busy for any other. */
    private boolean occupies;

    /**
     * What a file has.
     *
     * @param unstored its maps whose databases may still lack some of the writes that it has
     */
    public record Result(Summary summary, int objects, long fileBytes, List<ObjectName> unstored) {}

    /** A call to read, and the time of day at which its answer came. */
    private record Reading(Call call, AtomicLong answeredMillis) {}

    private Backup(Link link, FileOutput file, Selection selection, Progress progress) {
        this.link = link;
        this.file = file;
        this.selection = selection;
        this.progress = progress;
        streams = new Streams(link.partitionCount);
    }

    /** Throws {@link BackupException}, and has then left the path as it was. */
    public static Result take(Endpoint cluster, Path path, boolean overwrites, Selection selection, Progress progress) {
        try (Link link = new Link(cluster);
                FileOutput file = new FileOutput(path, overwrites, link.partitionCount)) {
            return new Backup(link, file, selection, progress).run();
        } catch (FilbertException
                | UnsupportedOperationException
                | IllegalArgumentException
                | IllegalStateException e) {
            throw new BackupException(String.valueOf(e.getMessage()), e);
        }
    }

    private Result run() {
        if (!selection.maps().isEmpty()) {
            selection.requireMatches(CatalogRecords.read(link, schemas -> {}).objects(), "the cluster");
        }
        Summary summary = readToACut();
        CatalogRecords catalog =
                CatalogRecords.read(link, schemas -> file.add(schemas, 0)).only(selection);
        catalog.write(records -> file.add(records, 0));
        // The members can stop following their writes while the file is synced.
        endOnMembers();
        if (streams.restarts() > 0) {
            progress.note("Partitions were read again " + streams.restarts() + " times, because " + causeOfRestarts());
        }
        long fileBytes = file.finish(summary);
        return new Result(summary, catalog.objects().size(), fileBytes, flush(catalog.objects()));
    }

    /**
     * Has the maps' databases take the writes up to the cut, and returns the maps for which that has failed. Keeping the
     * write-behind queues in the file was turned down: a restore would put their old values over newer rows.
     */
    private List<ObjectName> flush(Set<ObjectName> objects) {
        Map<ObjectName, Call> calls = new TreeMap<>();
        for (ObjectName object : objects) {
            if (object.type().equals(Maps.TYPE)) {
                Call call = new Call(MessageType.MAP_FLUSH).reading();
                call.request.string(object.name());
                link.start(call);
                calls.put(object, call);
            }
        }
        List<ObjectName> unstored = new ArrayList<>();
        calls.forEach((map, call) -> {
            try {
                link.await(call);
            } catch (RuntimeException failure) {
                unstored.add(map);
            }
        });
        return unstored;
    }

    private void endOnMembers() {
        Call call = new Call(MessageType.BACKUP_CUT).add(encode(new Order.End()));
        link.start(call);
        awaitUnlessLost(call);
    }

    private Summary readToACut() {
        readRound(false);
        // Most of a first cut's time would go to loading its code, while writers wait.
        askForCut(Order.REHEARSAL);
        long nextCutNanos = System.nanoTime();
        for (int attempt = 1; ; ) {
            long bytes = readRound(false);
            checkPatience();
            if (streams.walkedPartitions() == link.partitionCount && System.nanoTime() - nextCutNanos >= 0) {
                List<Mark> cut = askForCut(attempt++);
                long cutMillis = System.currentTimeMillis();
                nextCutNanos = System.nanoTime() + CUT_INTERVAL_NANOS;
                if (readUpTo(cut)) {
                    return new Summary(
                            link.clusterName,
                            cutMillis,
                            cut.stream().mapToLong(Mark::entries).sum());
                }
            } else if (bytes < QUIET_BYTES) {
                LockSupport.parkNanos(QUIET_PAUSE_NANOS);
            }
        }
    }

    private boolean readUpTo(List<Mark> cut) {
        for (int emptyRounds = 0; emptyRounds < MAX_EMPTY_ROUNDS && streams.canReach(cut); ) {
            if (streams.hasReached(cut)) {
                return true;
            }
            emptyRounds = readRound(true) == 0 ? emptyRounds + 1 : 0;
        }
        return false;
    }

    private List<Mark> askForCut(int attempt) {
        Call call = new Call(MessageType.BACKUP_CUT).add(encode(new Order.Hold(attempt)));
        link.start(call);
        Message reply = awaitUnlessLost(call);
        List<Mark> cut = new ArrayList<>();
        while (reply != null && reply.reader.hasNext()) {
            cut.add(Mark.read(reply.reader));
        }
        return cut;
    }

    /** Reads once from each member, and returns the bytes that have gone into the file. */
    private long readRound(boolean upToCut) {
        long bytesBefore = readBytes;
        long walkedBefore = streams.walkedChunks();
        byte[] order = encode(new Order.Read(selection, upToCut, streams.takeBroken()));
        Queue<Reading> readings = new ArrayDeque<>();
        busy = false;
        for (int member = 0; member < members || !readings.isEmpty(); ) {
            if (member < members && readings.size() < MEMBERS_AT_ONCE) {
                Reading reading = new Reading(new Call(MessageType.BACKUP_READ), new AtomicLong());
                reading.call.request.putInt(member++).bytes(order);
                reading.call.beforeEnd(reply -> reading.answeredMillis.set(System.currentTimeMillis()));
                link.start(reading.call);
                readings.add(reading);
            } else {
                take(readings.remove());
            }
        }
        advancedNanos = streams.walkedChunks() > walkedBefore ? System.nanoTime() : advancedNanos;
        admittedNanos = busy ? admittedNanos : System.nanoTime();
        progress.update("Reading", (double) streams.walkedPartitions() / link.partitionCount, readBytes);
        if (busy && occupies) {
            backOff();
        }
        return readBytes - bytesBefore;
    }

    /** Two backups that each have some of the members would wait for each other. */
    private void backOff() {
        endOnMembers();
        occupies = false;
        streams.forget();
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_BACK_OFF_NANOS));
    }

    private void take(Reading reading) {
        Message reply = awaitUnlessLost(reading.call);
        if (reply == null) {
            return;
        }
        MessageReader in = reply.reader;
        members = in.fixedInt(0);
        long shiftMillis = reading.answeredMillis.get() - in.fixedLong(4);
        overflowed |= in.fixedInt(12) > 0;
        busy |= in.fixedByte(16) != 0;
        // The records move up to the front of the reply, over what has been read already.
        int length = 0;
        while (in.hasNext()) {
            Chunk chunk = Chunk.read(in);
            occupies = true;
            if (streams.accept(chunk)) {
                int bytes = chunk.records().remaining();
                chunk.records().get(reply.bytes, length, bytes);
                length += bytes;
            }
        }
        file.add(ByteBuffer.wrap(reply.bytes, 0, length), shiftMillis);
        readBytes += length;
    }

    /** A new connection begins a new backup on the members, whose streams replace the old ones. */
    private @Nullable Message awaitUnlessLost(Call call) {
        try {
            return link.await(call);
        } catch (OutcomeUnknownException lost) {
            return null;
        }
    }

    private void checkPatience() {
        long nowNanos = System.nanoTime();
        if (nowNanos - admittedNanos > SECONDS.toNanos(MAX_BUSY_SECONDS)) {
            throw new BackupException("Another backup is running; a cluster takes one at a time");
        }
        if (streams.restarts() > MAX_RESTARTS_PER_PARTITION * Math.max(link.partitionCount, MEMBERS_AT_ONCE)) {
            throw new BackupException("Partitions had to be read again too often, because " + causeOfRestarts());
        }
        if (nowNanos - advancedNanos > SECONDS.toNanos(MAX_STALL_SECONDS)) {
            throw new BackupException(
                    streams.walkedPartitions() < link.partitionCount
                            ? "Some partitions have not been served for " + MAX_STALL_SECONDS
                                    + " s; see 'filbert status'"
                            : "The members could not all hold their writes at once for " + MAX_STALL_SECONDS
                                    + " s; they are overloaded, or too far apart");
        }
    }

    private String causeOfRestarts() {
        return overflowed
                ? "writes came faster than this command could fetch and store them; a read of an entry"
                        + " with a max-idle counts as a write of its whole value"
                : "they moved, a member failed, or a connection was interrupted";
    }

    private static byte[] encode(Order order) {
        return Encoder.encode(Order.class, order);
    }
}
