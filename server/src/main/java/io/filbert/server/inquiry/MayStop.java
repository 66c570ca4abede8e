package io.filbert.server.inquiry;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.cluster.table.Outage;
import io.filbert.object.StoredObject;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Engine;
import io.filbert.server.http.Health;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether each member could get SIGTERM now, with nothing lost and nothing that works now refused afterwards. */
record MayStop(Engine engine, MemberConfig config, Supplier<Health> health) implements Topic<MayStop.Part> {
    private static final Route ROUTE = new Route("/may-stop.json", false);

    /**
     * @param state empty while the member serves, and otherwise what it does instead
     * @param safe see {@code ClusterStats}
     * @param handsOver whether SIGTERM makes it do that
     * @param isAwaited whether the others wait for its return, instead of rebuilding its backups
     */
    record Part(String state, boolean safe, int migrations, boolean handsOver, boolean isAwaited, Holdings holdings) {}

    /**
     * @param unkeptEntries those that it owns, and would not have after a restart
     * @param unbackedEntries those that it owns in objects without a synchronous backup
     * @param soleBytes of what it owns in objects without any backup
     * @param bytesInSmallerCluster what all replicas of what it owns would take, with one member fewer
     */
    record Holdings(
            long unkeptEntries,
            long unbackedEntries,
            long soleBytes,
            long bytes,
            long bytesInSmallerCluster,
            long freeBytes) {}

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public Class<Part> answerType() {
        return Part.class;
    }

    @Override
    public CompletableFuture<Part> answer(Question question) {
        Health now = health.get();
        String state = switch (now.state()) {
            case STARTING -> "is starting";
            case PASSIVE -> "is leaving";
            case ACTIVE -> now.ready() ? "" : "is not serving";
        };
        return CompletableFuture.completedFuture(new Part(
                state,
                now.safe(),
                now.migrationQueueSize(),
                config.gracefulShutdown(),
                !config.rebalanceDelay().isZero(),
                holdings(now.clusterSize())));
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        List<String> ofCluster = clusterObstacles(round);
        List<JsonObject> members = new ArrayList<>();
        JsonObject report = new JsonObject();
        for (String member : Stream.concat(round.answers().keySet().stream(), round.unanswered().keySet().stream())
                .toList()) {
            Part part = round.answers().get(member);
            // What a member holds says little while partitions move or members are missing.
            List<String> reasons = part == null || !ofCluster.isEmpty()
                    ? ofCluster
                    : ownObstacles(part, List.copyOf(round.answers().values()));
            JsonObject verdict = new JsonObject()
                    .with("member", member)
                    .with("mayStop", reasons.isEmpty())
                    .with("reasons", reasons);
            members.add(verdict);
            if (member.equals(round.self())) {
                report.putAll(verdict);
            }
        }
        return report.with("members", members);
    }

    private Holdings holdings(int members) {
        long unkept = 0;
        long unbacked = 0;
        long sole = 0;
        long bytes = 0;
        long inSmaller = 0;
        for (StoredObject object : engine.objects().all()) {
            CatalogEntry entry = engine.catalog().find(object.objectName());
            if (entry == null) {
                continue;
            }
            ObjectSettings settings = entry.settings();
            long entries = object.ownedEntries();
            long ownedBytes = IntStream.range(0, engine.store().partitionCount())
                    .filter(engine.objects()::isOwned)
                    .mapToLong(object.keyspace()::bytes)
                    .sum();
            unkept += config.memory().warmRestart() != null || object.isRecorded(0) ? 0 : entries;
            unbacked += settings.syncBackups() == 0 ? entries : 0;
            sole += settings.totalBackups() == 0 ? ownedBytes : 0;
            bytes += object.bytes();
            inSmaller += ownedBytes * Math.min(1 + settings.totalBackups(), members - 1);
        }
        return new Holdings(
                unkept,
                unbacked,
                sole,
                bytes,
                inSmaller,
                Math.max(0, engine.store().capacityBytes() - bytes));
    }

    private List<String> clusterObstacles(Round<Part> round) {
        List<String> reasons = new ArrayList<>();
        Outage outage = engine.routing().outage();
        if (outage != null) {
            reasons.add(outage.describe());
        }
        round.unanswered()
                .forEach((member, reason) -> reasons.add("Nothing is known of member " + member + ": " + reason));
        round.answers().forEach((member, part) -> {
            if (!part.state.isEmpty()) {
                reasons.add("Member " + member + " " + part.state);
            }
        });
        int migrations = round.answers().values().stream()
                .mapToInt(Part::migrations)
                .max()
                .orElse(0);
        if (migrations > 0) {
            reasons.add(migrations + " partitions are moving or still to move");
        } else if (reasons.isEmpty() && !round.answers().values().stream().allMatch(Part::safe)) {
            reasons.add("Some backups are missing or behind");
        }
        return reasons;
    }

    private List<String> ownObstacles(Part part, List<Part> all) {
        List<String> reasons = ofData(part, all);
        int members = all.size();
        engine.catalog().entries().stream()
                .filter(entry -> members > 1 && needsExactly(entry.settings().protection(), members))
                .findFirst()
                .ifPresent(entry ->
                        reasons.add("Split-brain protection needs " + members + " members for the " + entry.name()));
        return reasons;
    }

    /** {@code all} includes {@code part}. */
    static List<String> ofData(Part part, List<Part> all) {
        List<String> reasons = new ArrayList<>();
        Holdings own = part.holdings;
        if (all.size() == 1) {
            if (own.unkeptEntries > 0) {
                reasons.add("It is the only member, and " + own.unkeptEntries + " of its entries are not stored");
            }
            return reasons;
        }
        if (!part.handsOver && own.unbackedEntries > 0) {
            reasons.add("Under the shutdown policy TERMINATE it hands nothing over, and " + own.unbackedEntries
                    + " of its entries have no synchronous backup");
        }
        // Partitions are spread evenly, so room on one member does not make up for a lack on another.
        long shareBytes =
                (part.isAwaited ? own.soleBytes : sum(all, Holdings::bytesInSmallerCluster)) / (all.size() - 1);
        ToLongFunction<Holdings> neededBytes = other -> part.isAwaited ? shareBytes : shareBytes - other.bytes;
        List<Part> others = new ArrayList<>(all);
        others.remove(part);
        others.stream()
                .map(Part::holdings)
                .filter(other -> neededBytes.applyAsLong(other) > other.freeBytes)
                .findFirst()
                .ifPresent(other ->
                        reasons.add("Another member would need " + Sizes.rounded(neededBytes.applyAsLong(other))
                                + " for its share of the entries and backups, and has " + Sizes.rounded(other.freeBytes)
                                + " free"));
        return reasons;
    }

    private static long sum(List<Part> all, ToLongFunction<Holdings> figure) {
        return all.stream().map(Part::holdings).mapToLong(figure).sum();
    }

    private static boolean needsExactly(@Nullable Protection rule, int members) {
        return rule != null && (rule.minMembersToRead() == members || rule.minMembersToWrite() == members);
    }
}
