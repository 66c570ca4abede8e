package io.filbert.persistence.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;

/** Reads around bad sectors, so that they count as any other damage does. */
final class Sectors {
    /** It is not 0, which would pass for what was never written. */
    private static final byte FILLER = -1;

    private Sectors() {}

    /**
     * Like {@link Disk.File#read}, but with filler in the place of the sectors that fail a second try.
     *
     * @return the position at which the last of those ends, or 0
     */
    static long read(Disk.File file, long position, ByteBuffer target, int sectorBytes) throws IOException {
        int start = target.position();
        if (tryRead(file, position, target)) {
            return 0;
        }
        long badEnd = 0;
        long end = Math.min(file.size(), position + target.position(start).remaining());
        for (long at = position; at < end; ) {
            long next = (at + sectorBytes) & -sectorBytes;
            ByteBuffer sector = target.slice(target.position(), (int) (Math.min(next, end) - at));
            if (!tryRead(file, at, sector)) {
                for (sector.clear(); sector.hasRemaining(); ) {
                    sector.put(FILLER);
                }
                badEnd = next;
            }
            target.position(target.position() + sector.capacity());
            at = next;
        }
        return badEnd;
    }

    private static boolean tryRead(Disk.File file, long position, ByteBuffer target) throws IOException {
        try {
            file.read(position, target);
            return true;
        } catch (ClosedChannelException noFaultOfTheDisk) {
            throw noFaultOfTheDisk;
        } catch (IOException unreadable) {
            return false;
        }
    }
}
