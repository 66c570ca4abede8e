package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Finds the end of a log, cuts off what lies beyond, and syncs the rest. It can be interrupted anywhere and run again.
 *
 * <p>The anchor and each frame name an address up to which the log was synced. Frames that are missing below the highest
 * of these are damage, which stays for the reader to report. The first frame that is missing above it begins the torn tail.
 * So only the frames after the anchor's address are read here, which are about one segment's.
 */
final class Recovery {
    /** What is left of the log. The anchor's {@code synced} is its end. */
    record Result(Anchor anchor, List<Segment> segments) {}

    private final Disk disk;
    private final Identity identity;
    private final List<Segment> segments = new ArrayList<>();
    private final List<Segment> freed = new ArrayList<>();
    private Anchor anchor;

    private Recovery(Disk disk, Anchor anchor) {
        this.disk = disk;
        this.anchor = anchor;
        identity = anchor.identity();
    }

    static Result run(Disk disk, int partitionCount, RandomGenerator random) throws IOException {
        List<String> names = disk.list();
        if (!names.contains(Anchor.NAME)) {
            if (names.contains(StateFile.NAME) || names.stream().anyMatch(Segment::isName)) {
                throw Anchor.lost(disk, "is missing");
            }
            return new Result(Anchor.create(disk, partitionCount, random), List.of());
        }
        Recovery recovery = new Recovery(disk, Anchor.load(disk, partitionCount));
        // Every refusal comes before the first change.
        StateFile.load(disk, recovery.identity);
        for (String name : names) {
            if (Segment.isName(name)) {
                recovery.inspect(name);
            }
        }
        recovery.cutTail();
        return new Result(recovery.anchor, recovery.segments);
    }

    /** Renames a file so that the log no longer takes it for its own. */
    static void setAside(Disk disk, Segment segment) throws IOException {
        List<String> taken = disk.list();
        String name = segment.name() + ".damaged";
        for (int i = 2; taken.contains(name); i++) {
            name = segment.name() + ".damaged-" + i;
        }
        disk.rename(segment.name(), name);
    }

    /** A segment whose header is damaged loses nothing by that, since its frames are bound to their addresses. */
    private void inspect(String name) throws IOException {
        try (Disk.File file = disk.open(name)) {
            Segment segment = new Segment(Segment.startOf(name), file.size());
            FileHeader header = FileHeader.read(file, 0, FileHeader.SEGMENT, disk.pathOf(name));
            if (header != null) {
                header.requireOf(identity, disk.pathOf(name));
            }
            if (segment.start != identity.sectorAfter(segment.start)) {
                return;
            }
            segment.damaged = header == null && !isBlank(file);
            (segment.start < anchor.start() ? freed : segments).add(segment);
        }
    }

    /** A power cut often leaves a new file whose first sector was never written. */
    private static boolean isBlank(Disk.File file) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(FileHeader.BYTES);
        Sectors.read(file, 0, header, FileHeader.BYTES);
        return header.clear().equals(ByteBuffer.allocate(FileHeader.BYTES));
    }

    private void cutTail() throws IOException {
        long known = anchor.synced();
        long synced = known;
        long end;
        // The first whole frame of the torn tail, or 0.
        long stray = 0;
        try (FrameCursor frames = new FrameCursor(disk, identity, segments, known)) {
            long passed = 0;
            while (frames.next()) {
                synced = Math.max(synced, frames.synced());
                // A bad sector may hide synced frames, so the tail begins no sooner than after the next whole one.
                if (frames.unreadableEnd() > passed && frames.address() >= frames.unreadableEnd()) {
                    passed = frames.unreadableEnd();
                    synced = Math.max(synced, frames.end());
                }
            }
            synced = Math.max(synced, frames.unreadableEnd());
        }
        try (FrameCursor frames = new FrameCursor(disk, identity, segments, synced)) {
            for (end = synced; stray == 0 && frames.next(); ) {
                if (frames.previousEnd() == end) {
                    end = frames.end();
                } else {
                    stray = frames.address();
                }
            }
        }
        if (stray != 0 && synced > known) {
            // The frames about to be cut may be the only ones that tell of this sync.
            save(synced);
        }
        // The last sector may be a synced one, and is left alone unless a stray frame in it shows that it is not.
        long cut = stray != 0 && stray < identity.sectorAfter(end) ? end : identity.sectorAfter(end);
        while (!segments.isEmpty() && segments.get(segments.size() - 1).start >= end) {
            freed.add(segments.remove(segments.size() - 1));
        }
        for (Segment segment : freed) {
            if (segment.damaged) {
                setAside(disk, segment);
            } else {
                disk.delete(segment.name());
            }
        }
        for (int i = segments.size() - 1; i >= 0; i--) {
            Segment segment = segments.get(i);
            try (Disk.File file = disk.open(segment.name())) {
                if (i == segments.size() - 1 && segment.start + segment.bytes > cut) {
                    segment.bytes = cut - segment.start;
                    file.truncate(segment.bytes);
                }
                file.sync();
            }
            if (segment.start < known) {
                break;
            }
        }
        disk.delete(StateFile.DRAFT);
        disk.syncDirectory();
        if (end > anchor.synced()) {
            save(end);
        }
    }

    private void save(long synced) throws IOException {
        anchor = new Anchor(identity, anchor.start(), synced);
        anchor.save(disk);
    }
}
