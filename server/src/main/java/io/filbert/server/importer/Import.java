package io.filbert.server.importer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code filbert import}, on one thread.
 *
 * <p>Replaying the source's events was turned down: they race with the scan, carry no lifetimes, leave out reads and
 * {@code setTtl}, and get dropped. So the import copies state. An event only names a key, which the {@link Copier} then
 * reads from both sides. A <em>pass</em> does the same for every key of every map. Passes repeat while the import follows,
 * and the last one begins after the request to stop, so it sees every write that the source acknowledged before that.
 */
public final class Import implements AutoCloseable {
    private static final long SHORTEST_PAUSE_NANOS = SECONDS.toNanos(1);

    private static final int WALK_PROGRESS_SECONDS = 2;
    private static final int FOLLOWING_PROGRESS_SECONDS = 10;

    /** So passes take a quarter of the time. */
    private static final int PAUSE_PER_PASS = 3;

    /** A copy has at least half of its max-idle left after a pass, and the next must come within that. */
    private static final int PASSES_PER_MAX_IDLE = 3;

    /**
     * What the user has asked for.
     *
     * @param maps names in which {@code *} stands for any text, or none for all maps
     * @param replace whether what the target holds before the import has caught up gives way
     */
    public record Options(List<String> maps, boolean follow, boolean replace, Path temporaryDirectory) {}

    /** What the comparison at the end has found. */
    public enum Result {
        SAME,

        /** The target has all of the source's changes, and some of its own. */
        TARGET_AHEAD,

        /** The target lacks some of the source's changes. */
        TARGET_BEHIND
    }

    private final Options options;
    private final Output output;
    private final Changes changes = new Changes();
    private final Ledger ledger;
    private final Side source;
    private final Side target;
    private final Inventory inventory;
    private final Listeners listeners;
    private final Copier copier;

    /** Of a map that cannot wait for the next pass. */
    private @Nullable Walk urgentWalk;

    private int walks;
    private boolean hasCaughtUp;
    private volatile boolean isStopping;

    /** Connects to both sides. */
    public Import(Endpoint from, Endpoint to, Options options, Output output) {
        this.options = options;
        this.output = output;
        ledger = new Ledger(options.temporaryDirectory);
        try {
            source = new Side("source", from);
            try {
                target = new Side("target", to);
            } catch (ImportException e) {
                source.close();
                throw e;
            }
        } catch (ImportException e) {
            ledger.close();
            throw e;
        }
        inventory = new Inventory(source, target, options.maps);
        listeners = new Listeners(source, changes);
        copier = new Copier(source, target, ledger, output);
    }

    /** Throws {@link ImportException} if it cannot get as far as the end of the comparison. */
    public Result run() throws InterruptedException {
        if (source.sharesMembersWith(target)) {
            throw new ImportException("--from and --address lead to the same cluster");
        }
        begin();
        if (options.follow) {
            follow();
        } else {
            hasCaughtUp = pass("Copying", () -> isStopping);
        }
        if (!hasCaughtUp) {
            throw new ImportException("Stopped before the copy was complete");
        }
        if (options.follow) {
            output.remark("Stopping: copying the last changes, and then comparing");
            pass("Last pass", () -> false);
        }
        return compare();
    }

    /** Ends the following, or gives up a first copy that is under way. For any thread. */
    public void stop() {
        isStopping = true;
        changes.wake();
    }

    @Override
    public void close() {
        source.close();
        target.close();
        ledger.close();
    }

    private void begin() {
        if (options.follow) {
            listeners.watchObjects();
        }
        List<MapPair> maps = findNewMaps();
        for (String pattern : inventory.patternsWithoutMaps()) {
            String text = "The source has no map that matches " + Output.quote(pattern);
            if (!options.follow) {
                throw new ImportException(text);
            }
            output.warn(text + " yet.");
        }
        output.remark("Importing " + Output.count(maps.size(), "map", "maps"));
        for (MapPair map : maps) {
            open(map);
            if (!options.replace && !target.ask(map.target::isEmpty)) {
                output.warn("The target's map " + Output.quote(map.name)
                        + " has entries, which stay as they are. With --replace they give way to the source's.");
            }
        }
    }

    /** Once the import has caught up, applications may move, and what the target has may be theirs. */
    private List<MapPair> findNewMaps() {
        List<MapPair> found = inventory.refresh();
        found.forEach(map -> map.isReplacing = options.replace && !hasCaughtUp);
        return found;
    }

    private void open(MapPair map) {
        if (!map.isOpen) {
            target.run(map.target::create);
            listeners.watchCopies(map, target);
            if (options.follow) {
                listeners.watch(map);
            }
            map.isOpen = true;
        }
    }

    private void follow() throws InterruptedException {
        String lastTrouble = "";
        while (!isStopping) {
            try {
                long startNanos = System.nanoTime();
                if (pass(hasCaughtUp ? null : "Copying", () -> isStopping)) {
                    lastTrouble = "";
                    pauseAfterPass(System.nanoTime() - startNanos);
                }
            } catch (ImportException e) {
                if (!e.mayPass || isStopping) {
                    throw e;
                }
                String trouble = e.getMessage() + "; trying again";
                if (!trouble.equals(lastTrouble)) {
                    output.remark(trouble);
                }
                lastTrouble = trouble;
                // The pass that begins next makes up for the keys that were in hand.
                urgentWalk = null;
                NANOSECONDS.sleep(SHORTEST_PAUSE_NANOS);
            }
        }
    }

    private void pauseAfterPass(long passNanos) throws InterruptedException {
        if (!hasCaughtUp) {
            hasCaughtUp = true;
            output.say("Caught up, with " + Output.count(ledger.size(), "entry", "entries")
                    + ". Following the source until Ctrl-C or SIGTERM.");
        }
        long startNanos = System.nanoTime();
        while (!isStopping) {
            long periodNanos = MILLISECONDS.toNanos(copier.shortestMaxIdle / PASSES_PER_MAX_IDLE);
            if (passNanos > Math.max(periodNanos, SHORTEST_PAUSE_NANOS)) {
                output.warn("A pass takes more than a third of the shortest max-idle, so entries that are only read"
                        + " may be missing from the target until the next one.");
            }
            long pauseNanos =
                    Math.min(Math.max(SHORTEST_PAUSE_NANOS, PAUSE_PER_PASS * passNanos), periodNanos - passNanos);
            long leftNanos = pauseNanos - (System.nanoTime() - startNanos);
            if (leftNanos <= 0) {
                return;
            }
            if (!applySomeChanges()) {
                changes.await(leftNanos);
            }
            showFollowing();
        }
    }

    /**
     * Returns false if it was given up.
     *
     * @param title for its progress, unless it is only one of the repeated passes
     */
    private boolean pass(@Nullable String title, BooleanSupplier givesUp) {
        findNewMaps();
        int firstWalk = walks + 1;
        copier.shortestMaxIdle = Entry.NEVER;
        List<MapPair> maps = inventory.maps();
        for (int i = 0; i < maps.size(); i++) {
            MapPair map = maps.get(i);
            int place = i + 1;
            for (Walk walk = beginWalk(map); !walk.isDone(); ) {
                if (givesUp.getAsBoolean()) {
                    return false;
                }
                copier.copy(walk.next(), walks);
                applySomeChanges();
                if (title == null) {
                    showFollowing();
                } else {
                    showWalk(title, map, place, walk);
                }
            }
            map.isReplacing = false;
            if (!hasCaughtUp && place == maps.size()) {
                // The replacing has to end with this pass, also in the maps that have appeared during it.
                maps = inventory.maps();
            }
        }
        ledger.removeOlderThan(firstWalk);
        return true;
    }

    /** Returns false if there was nothing to do. */
    private boolean applySomeChanges() {
        if (changes.takeObjects()) {
            findNewMaps().forEach(changes::add);
        }
        List<Lead> leads = changes.takeKeys();
        copier.copy(leads, walks);
        Walk walk = urgentWalk;
        if (walk == null) {
            MapPair map = changes.takeMap();
            walk = map == null ? null : beginWalk(map);
        }
        if (walk != null) {
            copier.copy(walk.next(), walks);
            urgentWalk = walk.isDone() ? null : walk;
        }
        return walk != null || !leads.isEmpty();
    }

    private Walk beginWalk(MapPair map) {
        open(map);
        changes.forget(map);
        return new Walk(map, ++walks, source, target, ledger);
    }

    private Result compare() {
        Comparison comparison = new Comparison(source, target, ledger);
        listeners.ignoreExpiry();
        List<MapPair> maps = new ArrayList<>(inventory.maps());
        int place = 0;
        for (MapPair map : maps) {
            compare(comparison, map, ++place);
        }
        for (MapPair created : findNewMaps()) {
            maps.add(created);
            compare(comparison, created, ++place);
        }
        // A key that was compared early may have been written since.
        for (int left = changes.waitingKeys(); left > 0 && !comparison.hasLoss(); left -= Reader.MAX_KEYS) {
            comparison.compare(changes.takeKeys(), walks);
        }
        source.requireIntact();
        target.requireIntact();
        MapPair unsettled = changes.takeMap();
        inventory.printWhatStays(output);
        comparison.print(output);
        boolean hasOtherMaps = inventory.printMapsOnlyInTarget(output);
        String compared = "Compared " + Output.count(comparison.sourceEntries(), "entry", "entries") + " in "
                + Output.count(maps.size(), "map", "maps") + ": ";
        if (comparison.hasLoss()) {
            output.say(compared + "the target lacks changes that were made at the source."
                    + (options.follow ? "" : " If that is still in use, add --follow."));
            return Result.TARGET_BEHIND;
        }
        if (unsettled != null) {
            output.say(compared + "the source's map " + Output.quote(unsettled.name) + " may have changed meanwhile.");
            return Result.TARGET_BEHIND;
        }
        boolean isSame = comparison.differences() == 0 && !hasOtherMaps;
        output.say(compared + (isSame ? "both sides are the same." : "all differences arose at the target."));
        return isSame ? Result.SAME : Result.TARGET_AHEAD;
    }

    private void compare(Comparison comparison, MapPair map, int place) {
        for (Walk walk = beginWalk(map); !walk.isDone(); ) {
            if (isStopping && !options.follow) {
                throw new ImportException("Stopped before the comparison was complete");
            }
            comparison.compare(walk.next(), walks);
            showWalk("Comparing", map, place, walk);
        }
    }

    private void showWalk(String title, MapPair map, int place, Walk walk) {
        output.progress(
                WALK_PROGRESS_SECONDS,
                () -> title + ": map " + place + " of " + inventory.maps().size() + ", " + Output.quote(map.name) + ", "
                        + Output.count(walk.keysInSource(), "entry", "entries") + " so far");
    }

    private void showFollowing() {
        output.progress(
                FOLLOWING_PROGRESS_SECONDS,
                () -> "Following: " + Output.count(copier.changes, "write", "writes") + " so far, "
                        + Output.count(changes.waitingKeys(), "key", "keys") + " waiting");
    }
}
