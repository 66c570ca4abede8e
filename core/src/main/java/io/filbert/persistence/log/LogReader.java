package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.util.List;

/** One pass over synced frames. Wherever their chain is broken, it reports damage and names the file. */
final class LogReader {
    private final Disk disk;
    private final Identity identity;
    private final List<Segment> all;

    LogReader(Disk disk, Identity identity, List<Segment> all) {
        this.disk = disk;
        this.identity = identity;
        this.all = all;
    }

    void read(long from, long end, FrameVisitor visitor) throws IOException {
        long reached = from;
        try (FrameCursor frames = new FrameCursor(disk, identity, all, reached)) {
            while (reached < end && frames.next() && frames.end() <= end) {
                if (frames.previousEnd() > reached) {
                    visitor.damage(reached, markDamage(reached, frames.previousEnd()));
                }
                reached = frames.end();
                visitor.frame(frames.address(), frames.payload());
            }
        }
        if (reached < end) {
            visitor.damage(reached, markDamage(reached, end));
        }
    }

    /** Marks the files in which frames were lost between two addresses, and says where that is. */
    private String markDamage(long from, long to) {
        Segment first = null;
        for (int i = 0; i < all.size(); i++) {
            Segment segment = all.get(i);
            long next = i + 1 < all.size() ? all.get(i + 1).start : Long.MAX_VALUE;
            // The rest of the sector after a whole frame may be padding.
            long lostFrom = to <= identity.sectorAfter(from) ? from : identity.sectorAfter(from);
            if (segment.start < to && Math.min(next, segment.start + segment.bytes) > lostFrom) {
                segment.damaged = true;
                first = first == null ? segment : first;
            }
        }
        if (first != null) {
            return disk.pathOf(first.name()) + " is damaged at byte " + Math.max(0, from - first.start);
        }
        Segment missing = new Segment(identity.sectorAfter(from), 0);
        Segment before = null;
        for (Segment segment : all) {
            if (segment.start < to) {
                before = segment;
            }
        }
        if (before == null) {
            return disk.pathOf(missing.name()) + " is missing";
        }
        before.damaged = true;
        return disk.pathOf(before.name()) + " ends early, or " + missing.name() + " is missing";
    }
}
