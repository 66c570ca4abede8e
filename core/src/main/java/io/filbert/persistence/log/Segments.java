package io.filbert.persistence.log;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * The log's segment files, the freed ones that wait to be written over, and the room that they take and leave.
 * Thread-safe. The figures take no lock and make no system call.
 */
final class Segments {
    private static final int MAX_SPARES = 2;
    private static final long NO_QUOTA = Long.MAX_VALUE;

    /** The size at which a segment is full. One that holds a larger frame is larger. */
    final int usualBytes;

    private final Disk disk;
    private final Reserve reserve;
    private final List<Segment> inUse;
    private final ArrayDeque<Segment> spares = new ArrayDeque<>();

    /** Each process begins a segment of its own, so the room in the last one of another does not count. */
    private boolean hasBegunAny;

    private long unmeasuredBytes;

    private volatile long end;
    private volatile long fileBytes;

    /** What the files have beyond the log's end, spares included. */
    private volatile long unusedBytes;

    private volatile long usableBytes;

    /** The most that the segments and the reserve can take together, whatever the file system says. */
    private volatile long quotaBytes = NO_QUOTA;

    Segments(Disk disk, Reserve reserve, int usualBytes, List<Segment> found, long end) {
        this.disk = disk;
        this.reserve = reserve;
        this.usualBytes = usualBytes;
        this.end = end;
        inUse = new ArrayList<>(found);
    }

    /** Where the last frame ends. */
    long end() {
        return end;
    }

    long fileBytes() {
        return fileBytes;
    }

    long roomBytes() {
        return unusedBytes + Math.max(0, usableBytes);
    }

    synchronized List<Segment> all() {
        return List.copyOf(inUse);
    }

    synchronized Segment last() {
        return inUse.get(inUse.size() - 1);
    }

    /** Adds a segment, in a spare file if there is one. Neither the file nor its name is synced. */
    synchronized Disk.File begin(long start) throws IOException {
        Segment spare = spares.peek();
        Segment segment = new Segment(start, spare == null ? 0 : spare.bytes);
        try {
            if (spare != null) {
                disk.rename(spare.name(), segment.name());
                spares.remove();
            }
            Disk.File file = spare == null ? disk.create(segment.name()) : disk.open(segment.name());
            inUse.add(segment);
            hasBegunAny = true;
            return file;
        } finally {
            measure();
        }
    }

    /** Follows an append to the last segment. It asks the file system for its room sixteen times for each segment. */
    synchronized void advance(long newEnd, long lastFileBytes) {
        long growth = lastFileBytes - last().bytes;
        long advanceBytes = newEnd - end;
        end = newEnd;
        last().bytes = lastFileBytes;
        fileBytes += growth;
        usableBytes -= growth;
        unusedBytes = Math.max(0, unusedBytes + growth - advanceBytes);
        unmeasuredBytes += advanceBytes;
        if (unmeasuredBytes >= usualBytes / 16) {
            measure();
        }
    }

    /** Those that begin at or below an address, the oldest first. */
    synchronized List<Segment> upTo(long address) {
        return inUse.stream().takeWhile(segment -> segment.start <= address).toList();
    }

    /** Gives up the oldest segments. The damaged ones among them have been set aside. */
    void free(List<Segment> oldest) throws IOException {
        List<Segment> surplus = new ArrayList<>();
        synchronized (this) {
            inUse.subList(0, oldest.size()).clear();
            for (Segment segment : oldest) {
                if (!segment.damaged) {
                    (isWorthKeeping(segment) ? spares : surplus).add(segment);
                }
            }
        }
        for (Segment segment : surplus) {
            disk.delete(segment.name());
        }
    }

    /** Returns whether there were any. */
    synchronized boolean deleteSpares() throws IOException {
        if (spares.isEmpty()) {
            return false;
        }
        while (!spares.isEmpty()) {
            disk.delete(spares.remove().name());
        }
        measure();
        return true;
    }

    /** From now on, only what the log itself gives up counts as room. */
    synchronized void assumeQuota() {
        quotaBytes = fileBytes + reserve.bytes();
        measure();
    }

    boolean assumesQuota() {
        return quotaBytes != NO_QUOTA;
    }

    void forgetQuota() {
        quotaBytes = NO_QUOTA;
    }

    synchronized void measure() {
        long spareBytes = spares.stream().mapToLong(spare -> spare.bytes).sum();
        fileBytes =
                spareBytes + inUse.stream().mapToLong(segment -> segment.bytes).sum();
        unusedBytes = spareBytes + (hasBegunAny ? Math.max(0, last().start + last().bytes - end) : 0);
        usableBytes = Math.min(disk.usableBytes(), quotaBytes - fileBytes - reserve.bytes());
        unmeasuredBytes = 0;
    }

    /** A spare keeps its old name until it is used. A short log gets one, which is all that it needs. */
    private boolean isWorthKeeping(Segment segment) {
        return spares.size() < Math.min(MAX_SPARES, 1 + inUse.size() / 4)
                && segment.bytes >= usualBytes / 2
                && segment.bytes <= usualBytes;
    }
}
