package io.filbert.persistence.sim;

import io.filbert.persistence.log.FrameVisitor;
import io.filbert.persistence.log.Log;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** All that a read of a log finds, by address. */
public final class LogContents implements FrameVisitor {
    public final TreeMap<Long, ByteBuffer> frames = new TreeMap<>();
    public final TreeMap<Long, String> damage = new TreeMap<>();

    public static LogContents of(Log log) {
        LogContents contents = new LogContents();
        log.read(log.start(), contents);
        return contents;
    }

    public static ByteBuffer payload(long seed, int bytes) {
        byte[] payload = new byte[bytes];
        new SplittableRandom(seed).nextBytes(payload);
        return ByteBuffer.wrap(payload);
    }

    /** Whether damage was reported between the frames that were read before and after an address. */
    public boolean reportsLossOf(long address) {
        Long report = damage.floorKey(address);
        Long before = frames.floorKey(address);
        return report != null && (before == null || before < report);
    }

    @Override
    public void frame(long address, ByteBuffer payload) {
        if (frames.ceilingKey(address) != null) {
            throw new AssertionError("the frame at " + address + " came out of order");
        }
        frames.put(
                address, ByteBuffer.allocate(payload.remaining()).put(payload).flip());
    }

    @Override
    public void damage(long address, String what) {
        damage.put(address, what);
    }
}
