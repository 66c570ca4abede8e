package io.filbert.bench.member;

import io.filbert.bench.report.Chart;
import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.store.Geometry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What an entry costs beyond its key and value, from tiny values to large ones and at Filbert's worst sizes. */
public final class SizesSuite extends Suite {
    private record Column(Product product, boolean expires) {
        String suffix() {
            return expires ? ", with a TTL" : "";
        }
    }

    private static final List<Integer> ROUND_SIZES = List.of(8, 100, 1000, 10_000, 100_000);

    /** Each is followed by the first size that no longer fits the slot that it takes. */
    private static final List<Integer> NEAR_WORST_SIZES = List.of(300, 3000, 30_000);

    private static final String SLOT_BYTES = "filbert_store_record_bytes";
    private static final int KEY_BYTES = 16;
    private static final int CAPACITY_MIB = 4096;
    private static final int PARTITIONS = 271;
    private static final int TTL_SECONDS = 3600;

    private final int maxEntries;
    private final int dataMib;

    public SizesSuite(Rig rig) {
        super(rig);
        maxEntries = options.choose(options.entries, 2_000_000, 20_000);
        dataMib = options.choose(options.dataMib, 512, 8);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Column> columns = new ArrayList<>();
        List<String> headings = new ArrayList<>(List.of("Value, B", "Entries"));
        for (Product product : rig.products(Product.FILBERT, Product.VALKEY, Product.MEMCACHED)) {
            columns.add(new Column(product, false));
            // Every item of memcached has room for a deadline.
            if (product != Product.MEMCACHED) {
                columns.add(new Column(product, true));
            }
        }
        columns.forEach(column -> headings.add(column.product + column.suffix()));
        Report.Table table = report.table(headings.toArray(String[]::new));
        Chart chart = rig.chart("sizes", "Memory per entry beyond its key and value");
        for (Map.Entry<Integer, String> size : sizes().entrySet()) {
            int valueBytes = size.getKey();
            Report.progress("sizes: values of %,d B", valueBytes);
            long entries = Math.min(maxEntries, ((long) dataMib << 20) / (KEY_BYTES + valueBytes));
            List<Object> row = new ArrayList<>();
            row.add(Report.format("%,d%s", valueBytes, size.getValue()));
            row.add(Report.format("%,d", entries));
            for (Column column : columns) {
                double overhead = overhead(column, valueBytes, entries);
                row.add(overhead);
                chart.point(column.product.toString(), column.suffix(), column.expires, valueBytes, overhead);
            }
            table.row(row.toArray());
        }
        report.paragraph("Bytes per entry beyond a key of 16 B and the value, by each server's own count.");
        table.print();
        chart.drawLines("Value, B", true, "B");
    }

    /** The value sizes, each with a remark for the table. */
    private Map<Integer, String> sizes() throws IOException, InterruptedException {
        Map<Integer, String> sizes = new TreeMap<>();
        ROUND_SIZES.stream().limit(options.scale(ROUND_SIZES.size(), 1)).forEach(size -> sizes.put(size, ""));
        try (Server member = launch(Product.FILBERT).start()) {
            for (int size : NEAR_WORST_SIZES.subList(0, options.scale(NEAR_WORST_SIZES.size(), 1))) {
                sizes.put(firstPastSlot(member, size), ", just past a size class");
            }
        }
        // The largest slot is a sixteenth of a page, and has to hold the key as well.
        sizes.put(Geometry.of((long) CAPACITY_MIB << 20, 1, 1, PARTITIONS).pageBytes() / 16, ", a chain of pieces");
        return sizes;
    }

    private static int firstPastSlot(Server member, int valueBytes) throws IOException, InterruptedException {
        double slot = slotBytes(member, valueBytes);
        int fits = valueBytes;
        int exceeds = 2 * valueBytes;
        while (exceeds - fits > 1) {
            int middle = (fits + exceeds) / 2;
            if (slotBytes(member, middle) > slot) {
                exceeds = middle;
            } else {
                fits = middle;
            }
        }
        return exceeds;
    }

    /** Each size goes into a map of its own, since an overwritten entry would also hold a version. */
    private static double slotBytes(Server member, int valueBytes) throws IOException, InterruptedException {
        double before = member.metrics().sum(SLOT_BYTES);
        member.load().keys(1).with("--map", valueBytes, "--value", valueBytes).preload();
        return member.metrics().sum(SLOT_BYTES) - before;
    }

    private double overhead(Column column, int valueBytes, long entries) throws IOException, InterruptedException {
        try (Server server = launch(column.product).start()) {
            // Filbert's entries go on to use the blocks that it has reserved by now.
            double before = column.product == Product.FILBERT ? 0 : server.nativeBytes();
            // Few requests in flight keep Valkey's buffers, which it counts, small.
            server.load()
                    .keys(entries)
                    .with("--value", valueBytes, "--ttl", column.expires ? TTL_SECONDS : 0)
                    .with("--depth", valueBytes > 1000 ? 2 : 64)
                    .preload();
            server.requireEntries(entries);
            return (server.nativeBytes() - before) / entries - KEY_BYTES - valueBytes;
        }
    }

    private Launch launch(Product product) throws IOException {
        return new Launch(rig, product).on(Cores.oneEach()).capacityMib(CAPACITY_MIB);
    }
}
