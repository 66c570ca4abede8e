package io.filbert.store;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.MemoryKind;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;

/** A real heap that knows which pages are taken, cursors them out dirty, and can refuse writes. */
public final class WatchedHeap implements PageHeap, AutoCloseable {
    final Set<Integer> taken = ConcurrentHashMap.newKeySet();
    boolean readOnly;

    private final UnifiedHeap heap;
    private final boolean dram;
    private final byte[] dirt;

    private WatchedHeap(HeapSpec spec, int pageBytes, boolean dram) {
        heap = UnifiedHeap.open(spec, pageBytes, warning -> {});
        this.dram = dram;
        dirt = new byte[pageBytes];
        Arrays.fill(dirt, (byte) 0xa5);
    }

    static WatchedHeap dram(long capacityBytes, int pageBytes) {
        return new WatchedHeap(HeapSpec.dram(capacityBytes), pageBytes, true);
    }

    /** A PMEM kind. Without libmemkind it is DRAM by another name, except in CI and under bin/test, where it fails. */
    static WatchedHeap pmem(long capacityBytes, int pageBytes) {
        boolean required = System.getenv("CI") != null || Boolean.getBoolean("filbert.test.requireMemkind");
        if (!required && !MemoryKind.isMemkindAvailable()) {
            return new WatchedHeap(HeapSpec.dram(capacityBytes), pageBytes, false);
        }
        var directory = new HeapSpec.Directory(Path.of(System.getProperty("java.io.tmpdir")), ANY_NODE, 0);
        var spec =
                new HeapSpec(HeapSpec.Mode.MOUNTED, capacityBytes, HeapSpec.Strategy.ROUND_ROBIN, List.of(directory));
        return new WatchedHeap(spec, pageBytes, false);
    }

    long checksum() {
        CRC32 sum = new CRC32();
        taken.stream().sorted().forEach(page -> sum.update(bytesOf(page)));
        return sum.getValue();
    }

    @Override
    public int take(int homeNode) {
        int page = heap.take(homeNode);
        if (page != NO_PAGE) {
            taken.add(page);
            bytesOf(page).put(dirt);
        }
        return page;
    }

    @Override
    public void give(int page) {
        if (!taken.remove(page)) {
            throw new AssertionError("page " + page + " was given back twice");
        }
        heap.give(page);
    }

    @Override
    public ByteBuffer block(int block) {
        return readOnly ? heap.block(block).asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN) : heap.block(block);
    }

    @Override
    public boolean isDram() {
        return dram;
    }

    @Override
    public int pageBytes() {
        return heap.pageBytes();
    }

    @Override
    public int blockBytes() {
        return heap.blockBytes();
    }

    @Override
    public long expectedFreeBytes() {
        return capacityBytes() - pagesInUse() * pageBytes();
    }

    @Override
    public long capacityBytes() {
        return heap.capacityBytes();
    }

    @Override
    public long maxCapacityBytes() {
        return heap.maxCapacityBytes();
    }

    @Override
    public void resize(long capacityBytes) {
        heap.resize(capacityBytes);
    }

    @Override
    public long pagesInUse() {
        return heap.pagesInUse();
    }

    @Override
    public List<Region> regions() {
        return heap.regions();
    }

    @Override
    public int regionOf(int block) {
        return heap.regionOf(block);
    }

    @Override
    public int socketOf(int region) {
        return heap.socketOf(region);
    }

    @Override
    public void close() {
        heap.close();
    }

    private ByteBuffer bytesOf(int page) {
        long address = (long) page * pageBytes();
        return heap.block((int) (address / blockBytes())).slice((int) (address % blockBytes()), pageBytes());
    }
}
