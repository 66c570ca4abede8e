package io.filbert.server.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.server.discovery.FormerPeers;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The wait of a starting member that has heard from too few {@link Seeds} to found a cluster. Thread-safe. */
public final class SeedWait {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);
    private static final long MIN_LOG_PAUSE_NANOS = SECONDS.toNanos(5);
    private static final long MAX_LOG_PAUSE_NANOS = SECONDS.toNanos(60);
    private static final int MAX_NAMED = 5;

    private @Nullable String reason;
    private @Nullable String logged;
    private long loggedNanos;
    private FormerPeers formerPeers = FormerPeers.NONE;
    private boolean restarted;
    private boolean waived;
    private boolean abandoned;
    private boolean wrongAddress;

    /** Why the member waits, as a sentence, or null if it does not. */
    public synchronized @Nullable String reason() {
        return reason;
    }

    /** Lets a member that waits found a cluster without the missing seeds, and returns whether it was waiting. */
    public synchronized boolean foundAnyway() {
        waived |= reason != null;
        return reason != null;
    }

    /** Makes the start fail as soon as the member waits. One that is about to join still does. */
    public synchronized void abandon() {
        abandoned = true;
    }

    public synchronized boolean isAbandoned() {
        return abandoned;
    }

    /** Whether the start failed only because DNS has since named another of this host's addresses. Says so once. */
    public synchronized boolean shouldStartOver() {
        boolean again = wrongAddress && !abandoned;
        wrongAddress = false;
        return again;
    }

    /** Names those who are waited for beside the seeds. Called before the search begins. */
    public synchronized void include(FormerPeers peers) {
        formerPeers = peers;
    }

    /**
     * Says that the member has a cluster on its disk. It then founds no other, whoever is in its view, and that cluster's
     * own rules say whom it waits for. Called before the search begins.
     */
    public synchronized void onRestart() {
        restarted = true;
    }

    synchronized boolean isRestarted() {
        return restarted;
    }

    synchronized FormerPeers formerPeers() {
        return formerPeers;
    }

    synchronized boolean hasWrongAddress() {
        return wrongAddress;
    }

    synchronized void onWrongAddress() {
        wrongAddress = true;
    }

    synchronized boolean isWaived() {
        return waived;
    }

    /** Notes whom the member is waiting for. */
    synchronized void waitFor(List<String> missing, boolean forNames) {
        if (abandoned) {
            throw new SeedDiscovery.Refused("Cannot join a cluster: stopped while waiting for the seeds");
        }
        reason = "Waiting for a majority of the seeds, which may be in a cluster already: " + listOf(missing) + ". "
                + (forNames
                        ? "Check the names; a service in service-dns has to be headless, with publishNotReadyAddresses: true. "
                        : "")
                + "To start without them, run 'filbert recover --accept-loss'";
        long pauseNanos = reason.equals(logged) ? MAX_LOG_PAUSE_NANOS : MIN_LOG_PAUSE_NANOS;
        if (logged == null || System.nanoTime() - loggedNanos >= pauseNanos) {
            LOG.warn("{}", reason);
            logged = reason;
            loggedNanos = System.nanoTime();
        }
    }

    synchronized void end() {
        reason = null;
    }

    static String listOf(List<String> missing) {
        return String.join("; ", missing.subList(0, Math.min(missing.size(), MAX_NAMED)))
                + (missing.size() > MAX_NAMED ? "; and " + (missing.size() - MAX_NAMED) + " more" : "");
    }
}
