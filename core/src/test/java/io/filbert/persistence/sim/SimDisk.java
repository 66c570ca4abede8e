package io.filbert.persistence.sim;

import io.filbert.persistence.log.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A directory in memory that does the worst that {@link Disk} allows, as its seed decides. The server's tests compile this
 * package too.
 */
public final class SimDisk implements Disk {
    /** The process has ended in the middle of an I/O. It is an error so that the code under test does not handle it. */
    public static final class Crash extends Error {
        Crash() {
            super("the simulated process has crashed", null, false, false);
        }
    }

    private final SplittableRandom random;
    private final int sectorBytes;
    private final TreeMap<String, Node> names = new TreeMap<>();
    private final TreeMap<String, Node> syncedNames = new TreeMap<>();
    private final List<Consumer<Map<String, Node>>> unsyncedChanges = new ArrayList<>();

    private long capacityBytes = 1L << 40;
    private boolean hidesCapacity;
    private long ioCount;
    private long syncCount;
    private long crashAt = Long.MAX_VALUE;
    private boolean failsSyncs;
    private int life;

    public SimDisk(long seed) {
        this(seed, 512);
    }

    public SimDisk(long seed, int sectorBytes) {
        random = new SplittableRandom(seed);
        this.sectorBytes = sectorBytes;
    }

    /** Ends the process. What it wrote stays in the page cache, and stays unsynced. Its open files become useless. */
    public synchronized void kill() {
        life++;
        crashAt = Long.MAX_VALUE;
    }

    /** Ends the process, and keeps, drops or ruins each unsynced sector and keeps or drops each change to the directory. */
    public synchronized void cutPower() {
        kill();
        double survival = new double[] {0, 0.5, 0.9, 1}[random.nextInt(4)];
        for (Consumer<Map<String, Node>> change : unsyncedChanges) {
            if (random.nextDouble() < Math.max(survival, 0.3)) {
                change.accept(syncedNames);
            }
        }
        unsyncedChanges.clear();
        names.clear();
        names.putAll(syncedNames);
        new LinkedHashSet<>(names.values()).forEach(node -> node.cutPower(survival));
    }

    /** The n-th change or sync from now, counted from 1, throws {@link Crash}, as does all until a kill or power cut. */
    public synchronized void crashAtIo(long n) {
        crashAt = ioCount + n;
    }

    public synchronized boolean hasCrashed() {
        return ioCount >= crashAt;
    }

    /** The changes and syncs so far. */
    public synchronized long ioCount() {
        return ioCount;
    }

    public synchronized long syncCount() {
        return syncCount;
    }

    /** A sync that fails leaves its sectors unsynced. */
    public synchronized void failSyncs(boolean fails) {
        failsSyncs = fails;
    }

    public synchronized void setCapacity(long bytes) {
        capacityBytes = bytes;
    }

    /** A capacity that {@link #usableBytes} does not tell of. */
    public synchronized void setQuota(long bytes) {
        capacityBytes = bytes;
        hidesCapacity = true;
    }

    /** Reads of the sector with that byte fail from now on. */
    public synchronized void spoilSector(String name, int position) {
        names.get(name).spoiled.set(position / sectorBytes);
    }

    public synchronized long usedBytes() {
        return names.values().stream().mapToLong(node -> rounded(node.size)).sum();
    }

    public synchronized void flipBit(String name, long bit) {
        Node node = names.get(name);
        int at = (int) (bit / 8);
        node.bytes[at] ^= (byte) (1 << (bit % 8));
        if (at < node.syncedSize) {
            node.synced[at] ^= (byte) (1 << (bit % 8));
        }
    }

    /** Flips a bit in one of the files whose names end so, and returns that file's name, or null if all are empty. */
    public synchronized String flipRandomBit(String suffix) {
        List<String> files = names.keySet().stream()
                .filter(name -> name.endsWith(suffix) && names.get(name).size > 0)
                .toList();
        if (files.isEmpty()) {
            return null;
        }
        String name = files.get(random.nextInt(files.size()));
        flipBit(name, random.nextLong(8L * names.get(name).size));
        return name;
    }

    public synchronized byte[] contents(String name) {
        Node node = names.get(name);
        return Arrays.copyOf(node.bytes, node.size);
    }

    /** Puts a synced file there, as an operator would. */
    public synchronized void put(String name, byte[] contents) {
        Node node = new Node();
        node.bytes = contents.clone();
        node.size = contents.length;
        node.synced = contents.clone();
        node.syncedSize = contents.length;
        names.put(name, node);
        syncedNames.put(name, node);
    }

    /** Another disk with the same files, all synced. */
    public synchronized SimDisk copy(long seed) {
        SimDisk copy = new SimDisk(seed, sectorBytes);
        names.keySet().forEach(name -> copy.put(name, contents(name)));
        return copy;
    }

    @Override
    public int sectorBytes() {
        return sectorBytes;
    }

    @Override
    public synchronized List<String> list() {
        return List.copyOf(names.keySet());
    }

    @Override
    public synchronized File create(String name) throws IOException {
        step();
        Node old = names.get(name);
        if (old != null) {
            old.resize(0);
        } else {
            Node node = new Node();
            change(directory -> directory.put(name, node));
        }
        return open(name);
    }

    @Override
    public synchronized File open(String name) throws IOException {
        return new OpenFile(find(name));
    }

    @Override
    public synchronized void rename(String from, String to) throws IOException {
        step();
        Node node = find(from);
        change(directory -> {
            directory.values().remove(node);
            directory.put(to, node);
        });
    }

    @Override
    public synchronized void delete(String name) {
        step();
        Node node = names.get(name);
        if (node != null) {
            change(directory -> directory.values().remove(node));
        }
    }

    @Override
    public synchronized void syncDirectory() throws IOException {
        stepOfSync();
        unsyncedChanges.clear();
        syncedNames.clear();
        syncedNames.putAll(names);
    }

    @Override
    public synchronized long usableBytes() {
        return hidesCapacity ? 1L << 40 : roomBytes();
    }

    @Override
    public String pathOf(String name) {
        return name.isEmpty() ? "/sim" : "/sim/" + name;
    }

    @Override
    public void close() {}

    private long roomBytes() {
        return Math.max(0, capacityBytes - usedBytes()) & -sectorBytes;
    }

    private Node find(String name) throws NoSuchFileException {
        Node node = names.get(name);
        if (node == null) {
            throw new NoSuchFileException(pathOf(name));
        }
        return node;
    }

    private void change(Consumer<Map<String, Node>> change) {
        change.accept(names);
        unsyncedChanges.add(change);
    }

    private void step() {
        if (++ioCount >= crashAt) {
            throw new Crash();
        }
    }

    private void stepOfSync() throws IOException {
        step();
        syncCount++;
        if (failsSyncs) {
            throw new IOException("Input/output error");
        }
    }

    private long rounded(long bytes) {
        return (bytes + sectorBytes - 1) & -sectorBytes;
    }

    /** Both arrays hold zeros beyond their sizes. */
    private final class Node {
        byte[] bytes = new byte[0];
        int size;
        byte[] synced = new byte[0];
        int syncedSize;
        final BitSet dirty = new BitSet();
        final BitSet spoiled = new BitSet();

        void resize(int newSize) {
            if (newSize > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(newSize, 2 * bytes.length));
            } else if (newSize < size) {
                Arrays.fill(bytes, newSize, size, (byte) 0);
                touch(newSize, size);
            }
            size = newSize;
        }

        void touch(int from, int to) {
            if (to > from) {
                dirty.set(from / sectorBytes, (to - 1) / sectorBytes + 1);
            }
        }

        void sync() {
            synced = synced.length < bytes.length ? Arrays.copyOf(synced, bytes.length) : synced;
            dirty.stream().forEach(sector -> keep(sector * sectorBytes, sectorBytes));
            syncedSize = size;
            dirty.clear();
        }

        void cutPower(double survival) {
            int length = Math.max(bytes.length, synced.length);
            bytes = Arrays.copyOf(bytes, length);
            synced = Arrays.copyOf(synced, length);
            dirty.stream().map(sector -> sector * sectorBytes).forEach(at -> {
                if (random.nextDouble() < survival) {
                    keep(at, sectorBytes);
                } else if (random.nextInt(4) == 0) {
                    keep(at, random.nextInt(sectorBytes));
                } else if (random.nextInt(4) == 0) {
                    for (int i = at; i < Math.min(length, at + sectorBytes); i++) {
                        synced[i] = (byte) random.nextInt();
                    }
                }
            });
            if (random.nextDouble() < survival) {
                syncedSize = size;
            } else if (size > syncedSize && random.nextBoolean()) {
                syncedSize = (int) Math.min(size, rounded(random.nextInt(syncedSize, size)));
            }
            Arrays.fill(synced, syncedSize, length, (byte) 0);
            bytes = synced.clone();
            size = syncedSize;
            dirty.clear();
        }

        private void keep(int at, int count) {
            if (at < bytes.length) {
                System.arraycopy(bytes, at, synced, at, Math.min(count, bytes.length - at));
            }
        }
    }

    private final class OpenFile implements File {
        private final Node node;
        private final int openedInLife = life;
        private boolean closed;

        OpenFile(Node node) {
            this.node = node;
        }

        @Override
        public long size() {
            synchronized (SimDisk.this) {
                return node.size;
            }
        }

        @Override
        public void read(long position, ByteBuffer target) throws IOException {
            synchronized (SimDisk.this) {
                requireOpen();
                if (position < node.size) {
                    int bad = node.spoiled.nextSetBit((int) position / sectorBytes);
                    if (bad >= 0 && (long) bad * sectorBytes < position + target.remaining()) {
                        throw new IOException("Input/output error");
                    }
                    target.put(node.bytes, (int) position, (int) Math.min(target.remaining(), node.size - position));
                }
            }
        }

        @Override
        public void write(long position, ByteBuffer... sources) throws IOException {
            synchronized (SimDisk.this) {
                requireOpen();
                int wanted =
                        Arrays.stream(sources).mapToInt(ByteBuffer::remaining).sum();
                int count = (int) Math.max(0, Math.min(wanted, rounded(node.size) + roomBytes() - position));
                if (ioCount + 1 >= crashAt) {
                    count = hasCrashed() ? 0 : random.nextInt(count + 1);
                }
                int at = (int) position;
                int to = at + count;
                if (count > 0) {
                    node.resize(Math.max(node.size, to));
                    node.touch(at, to);
                }
                for (int i = 0; at < to; i++) {
                    int part = Math.min(sources[i].remaining(), to - at);
                    sources[i].get(node.bytes, at, part);
                    at += part;
                }
                step();
                if (count < wanted) {
                    throw new FullException("No space left on device");
                }
            }
        }

        @Override
        public void truncate(long bytes) throws IOException {
            synchronized (SimDisk.this) {
                requireOpen();
                step();
                node.resize((int) Math.min(bytes, node.size));
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimDisk.this) {
                requireOpen();
                stepOfSync();
                node.sync();
            }
        }

        @Override
        public void close() {
            closed = true;
        }

        private void requireOpen() throws IOException {
            if (openedInLife != life) {
                throw new Crash();
            }
            if (closed) {
                throw new IOException("the file is closed");
            }
        }
    }
}
