package io.filbert.bench.local;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import io.filbert.map.eviction.Eviction.Policy;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** The hit ratios of the eviction policies, beside exact LRU and Caffeine. */
public final class TraceSuite extends Suite {

    private final int entries;
    private long requests;

    public TraceSuite(Rig rig) {
        super(rig);
        entries = options.choose(options.cacheEntries, 20_000, 500);
    }

    @Override
    public void run() throws IOException {
        List<Trace> traces = options.traces.isEmpty()
                ? Trace.generated(entries, 100L * entries)
                : options.traces.stream().map(Trace::read).toList();
        report.paragraph("Hits in percent, with room for %,d entries. A miss is followed by a set.", entries);
        Report.Table table =
                report.table("Trace", "Requests", "Exact LRU", "LRU", "Caffeine", "TINY_LFU", "LFU", "RANDOM");
        double lruGap = Double.NEGATIVE_INFINITY;
        double tinyLfuGap = Double.NEGATIVE_INFINITY;
        for (Trace trace : traces) {
            Report.progress("traces: %s", trace.name());
            double[] hits = replay(trace);
            table.row(trace.name(), (double) requests, hits[0], hits[1], hits[2], hits[3], hits[4], hits[5]);
            lruGap = Math.max(lruGap, hits[0] - hits[1]);
            tinyLfuGap = Math.max(tinyLfuGap, hits[2] - hits[3]);
        }
        table.print();
        report.atMost("points of LRU below exact LRU", lruGap, 1);
        report.atMost("points of TINY_LFU below Caffeine", tinyLfuGap, 2);
    }

    /** Returns the percentages in the order of the table's columns. */
    private double[] replay(Trace trace) throws IOException {
        try (TracedMap lru = new TracedMap(Policy.LRU, entries);
                TracedMap tinyLfu = new TracedMap(Policy.TINY_LFU, entries);
                TracedMap lfu = new TracedMap(Policy.LFU, entries);
                TracedMap random = new TracedMap(Policy.RANDOM, entries)) {
            LongPredicate[] caches = {exactLru(), lru, caffeine(), tinyLfu, lfu, random};
            long[] hits = new long[caches.length];
            requests = 0;
            trace.source().play(key -> {
                requests++;
                for (int i = 0; i < caches.length; i++) {
                    hits[i] += caches[i].test(key) ? 1 : 0;
                }
            });
            if (requests == 0) {
                throw new IOException("the trace " + trace.name() + " has no keys");
            }
            return Arrays.stream(hits)
                    .mapToDouble(count -> 100.0 * count / requests)
                    .toArray();
        }
    }

    private LongPredicate exactLru() {
        Map<Long, Boolean> byLastUse = new LinkedHashMap<>(entries, 0.75f, true);
        return key -> {
            boolean hit = byLastUse.put(key, true) != null;
            if (byLastUse.size() > entries) {
                byLastUse.remove(byLastUse.keySet().iterator().next());
            }
            return hit;
        };
    }

    /** Its upkeep runs on the caller's thread, so it drops no read and never exceeds its size. */
    private LongPredicate caffeine() {
        Cache<Long, Boolean> cache = Caffeine.newBuilder()
                .initialCapacity(entries)
                .maximumSize(entries)
                .executor(Runnable::run)
                .build();
        return key -> {
            boolean hit = cache.getIfPresent(key) != null;
            if (!hit) {
                cache.put(key, true);
            }
            return hit;
        };
    }
}
