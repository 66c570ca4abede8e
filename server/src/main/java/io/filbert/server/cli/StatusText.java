package io.filbert.server.cli;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays out a member's status for a terminal. The load is the difference between two reports. */
final class StatusText {
    private static final int MAX_ROWS = 20;

    private final Json before;
    private final Json now;
    private final List<String> lines = new ArrayList<>();

    StatusText(Json before, Json now) {
        this.before = before;
        this.now = now;
    }

    String render() {
        Json migrations = now.object("migrations");
        Json memory = now.object("memory");
        lines.add("Filbert " + now.text("version") + " at " + now.text("address") + ", cluster '" + now.text("cluster")
                + "': " + now.text("state") + ", " + safety());
        if (!now.object("waiting").text("reason").isEmpty()) {
            lines.add("Waiting:    " + now.object("waiting").text("reason"));
        }
        if (now.has("persistence")) {
            lines.add(persistence(
                    now.object("persistence"),
                    before.has("persistence") ? before.object("persistence") : now.object("persistence")));
        }
        lines.add("Wire level: " + now.text("wireLevel"));
        lines.add("Migrations: " + migrations.count("queued") + " to do, " + migrations.count("completed")
                + " done; partitions lost: " + migrations.count("partitionsLost"));
        now.objects("pendingSettings")
                .forEach(pending -> lines.add("Pending:    " + pending.text("member") + " has " + pending.text("key")
                        + " " + pending.text("inFile") + "; in force is " + pending.text("inForce")));
        lines.add("Load:       " + rate("reads") + " reads/s, " + rate("writes") + " writes/s, " + rate("errors")
                + " errors/s; " + latency() + "connections: " + now.count("connections"));
        lines.add("Memory:     " + memory.size("usedBytes") + " of " + memory.size("capacityBytes") + "; records "
                + memory.size("recordBytes") + ", indexes " + memory.size("indexBytes") + ", fragmentation "
                + memory.size("fragmentedBytes"));
        table(
                "MEMBER PARTITIONS VERSION LEVELS ZONE",
                now.objects("members")
                        .map(member -> List.of(
                                member.text("address") + (member.is("self") ? " *" : ""),
                                member.count("partitions"),
                                member.text("version"),
                                member.text("wireLevels"),
                                member.text("zone"))));
        table(
                "REGION KIND NODE USED RESERVED CAPACITY",
                memory.objects("regions")
                        .map(region -> List.of(
                                region.text("name"),
                                region.text("kind"),
                                region.text("node"),
                                region.size("usedBytes"),
                                region.size("reservedBytes"),
                                region.size("capacityBytes"))));
        if (now.fields().get("tiers") instanceof List<?> tiers && !tiers.isEmpty()) {
            table(
                    "TIER USED CAPACITY HITS PROMOTED DEMOTED WRITTEN",
                    now.objects("tiers")
                            .map(tier -> List.of(
                                    tier.text("name"),
                                    tier.size("usedBytes"),
                                    tier.size("capacityBytes"),
                                    tier.count("hits"),
                                    tier.count("promotions"),
                                    tier.count("demotions"),
                                    tier.size("writtenBytes"))));
        }
        objects(
                "maps",
                "MAP OWNED BACKUPS MEMORY HITS MISSES EVICTED EXPIRED",
                map -> Stream.of("hits", "misses", "evictions", "expirations").map(map::count));
        if (!now.list("objects").isEmpty()) {
            objects("objects", "OBJECT OWNED BACKUPS MEMORY TYPE", object -> Stream.of(object.text("type")));
        }
        return String.join("\n", lines);
    }

    private void objects(String field, String headings, Function<Json, Stream<String>> lastCells) {
        table(
                headings,
                now.objects(field)
                        .limit(MAX_ROWS)
                        .map(object -> Stream.concat(
                                        Stream.of(
                                                Table.shortened(object.text("name")),
                                                object.count("ownedEntries"),
                                                String.format(
                                                        Locale.ROOT,
                                                        "%,d",
                                                        object.number("entries") - object.number("ownedEntries")),
                                                object.size("bytes")),
                                        lastCells.apply(object))
                                .toList()));
        if (now.list(field).size() > MAX_ROWS) {
            lines.add("and " + (now.list(field).size() - MAX_ROWS) + " smaller " + field + "; see --json");
        }
    }

    private String safety() {
        boolean alone = now.list("members").size() == 1;
        if (alone && !now.has("persistence")) {
            return "ALONE: its entries end with it";
        }
        if (!now.is("safe")) {
            return "NOT SAFE";
        }
        return alone ? "ALONE, and safe to stop: its stored entries come back" : "safe";
    }

    private static String persistence(Json stored, Json earlier) {
        Json recovery = stored.object("recovery");
        if (!recovery.text("phase").equals("done")) {
            return "Recovering: " + recovery.text("phase") + ", at " + recovery.size("readBytes") + " of "
                    + recovery.size("totalBytes") + ", with " + recovery.count("entries") + " entries so far";
        }
        long syncs = stored.number("syncs") - earlier.number("syncs");
        long micros = stored.number("syncMicros") - earlier.number("syncMicros");
        return "Stored:     " + stored.size("logBytes") + " in " + stored.text("directory") + ", of which "
                + stored.size("liveBytes") + " live; "
                + (syncs > 0 ? String.format(Locale.ROOT, "a sync takes %,d us; ", micros / syncs) : "")
                + "compacted " + stored.size("compactedBytes") + (stored.is("diskFull") ? "; THE DISK IS FULL" : "");
    }

    private String rate(String name) {
        long millis = Math.max(1, now.number("uptimeMillis") - before.number("uptimeMillis"));
        return String.format(
                Locale.ROOT,
                "%,d",
                (now.object("requests").number(name) - before.object("requests").number(name)) * 1000 / millis);
    }

    /** Bucket b holds the latencies up to 2^b microseconds. */
    private String latency() {
        List<?> first = before.object("requests").list("latencyBuckets");
        List<?> second = now.object("requests").list("latencyBuckets");
        long[] sums = IntStream.range(0, second.size())
                .mapToLong(b -> ((Number) second.get(b)).longValue() - ((Number) first.get(b)).longValue())
                .toArray();
        Arrays.parallelPrefix(sums, Long::sum);
        long total = sums[sums.length - 1];
        int bucket = IntStream.range(0, sums.length)
                .filter(b -> sums[b] * 100 >= total * 99)
                .findFirst()
                .orElse(0);
        return total <= 0 ? "" : String.format(Locale.ROOT, "p99 under %,d us; ", 1L << bucket);
    }

    private void table(String headings, Stream<List<String>> body) {
        lines.add("");
        lines.addAll(Table.of(headings, body));
    }
}
