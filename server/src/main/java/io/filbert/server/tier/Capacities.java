package io.filbert.server.tier;

import io.filbert.map.Maps;
import io.filbert.map.eviction.Resize;
import io.filbert.object.Ownership;
import io.filbert.server.StartupException;
import io.filbert.server.config.Sizes;
import io.filbert.server.http.JsonObject;
import io.filbert.server.thread.Daemons;
import io.filbert.store.alloc.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes the capacities of a running member's tiers, one at a time and on a thread of its own. Thread-safe. */
public final class Capacities implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Capacities.class);
    private static final long MIN_BYTES = 16 << 20;
    private static final long BUSY_PAUSE_NANOS = 20_000;
    private static final long WAITING_PAUSE_NANOS = 2_000_000;

    private enum State {
        RUNNING,
        DONE,
        REFUSED
    }

    private record Change(long id, String tier, long capacityBytes, State state, String reason) {
        Change ended(State newState, String why) {
            return new Change(id, tier, capacityBytes, newState, why);
        }

        JsonObject toJson() {
            return new JsonObject()
                    .with("id", id)
                    .with("tier", tier)
                    .with("capacityBytes", capacityBytes)
                    .with("state", state.name())
                    .with("reason", reason);
        }
    }

    private final Maps maps;
    private final Ownership ownership;
    private final SetAside setAside;
    private volatile Change latest = new Change(0, "", 0, State.DONE, "");
    private volatile boolean closed;
    private volatile boolean shrinking;
    private @Nullable Thread thread;

    public Capacities(Maps maps, Ownership ownership, SetAside setAside) {
        this.maps = maps;
        this.ownership = ownership;
        this.setAside = setAside;
    }

    /**
     * Starts a change, and returns at once.
     *
     * @param parameters {@code tier} and {@code size}
     * @throws IllegalArgumentException if they name none that is possible
     * @throws IllegalStateException if another is under way
     */
    public synchronized void change(Map<String, String> parameters) {
        List<Tier> tiers = maps.store().tiers();
        Tier tier = tiers.stream()
                .filter(one -> one.name().equalsIgnoreCase(parameters.get("tier")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Name one of this member's tiers: "
                        + String.join(", ", tiers.stream().map(Tier::name).toList())));
        long bytes = Sizes.parse(parameters.getOrDefault("size", ""));
        long maxBytes = setAside.maxBytes(tier);
        long minBytes = Math.max(MIN_BYTES, setAside.minBytes(tier));
        if (bytes < minBytes || bytes > maxBytes) {
            throw new IllegalArgumentException("The " + tier.name() + " tier can have from " + Sizes.rounded(minBytes)
                    + " to " + Sizes.rounded(maxBytes) + " while this member runs");
        }
        if (latest.state == State.RUNNING || shrinking || closed) {
            throw new IllegalStateException("The " + latest.tier + " tier is being changed; wait for that to end");
        }
        Change change = new Change(latest.id + 1, tier.name(), bytes, State.RUNNING, "");
        latest = change;
        thread = new Daemons("filbert-resize").start(() -> run(change, tier));
    }

    /** Throws {@link StartupException} unless the entries that may not be evicted fit these capacities. */
    public void requireRoomIn(Map<Tier, Long> capacities) {
        capacities.forEach((tier, bytes) -> {
            try {
                Resize.requireRoom(maps, tier, setAside.usableBytes(tier, bytes));
            } catch (Resize.RefusedException refusal) {
                throw new StartupException("A capacity of " + Sizes.rounded(bytes) + " is too small for the "
                        + tier.name() + " tier of the warm restart's image. " + refusal.getMessage()
                        + ". Raise it. Nothing is lost.");
            }
        });
    }

    /** Starts changing tiers, one after the other, and returns at once. */
    public synchronized void shrinkTo(Map<Tier, Long> capacities) {
        List<Runnable> steps = new ArrayList<>();
        capacities.forEach((tier, bytes) -> steps.add(() -> {
            Change change = new Change(latest.id + 1, tier.name(), bytes, State.RUNNING, "");
            latest = change;
            run(change, tier);
        }));
        if (!steps.isEmpty()) {
            shrinking = true;
            thread = new Daemons("filbert-resize").start(() -> {
                steps.forEach(Runnable::run);
                shrinking = false;
            });
        }
    }

    /** The tiers and the latest change, as JSON. */
    public byte[] report() {
        Change change = latest;
        JsonObject report = new JsonObject()
                .with("tiers", maps.store().tiers().stream().map(this::describe).toList());
        if (change.id > 0) {
            report.put("change", change.toJson());
        }
        return report.toBytes();
    }

    /** Waits for a change to stop, since it uses the store's memory. */
    @Override
    public synchronized void close() {
        closed = true;
        if (thread != null) {
            Daemons.awaitEnd(thread);
        }
    }

    private JsonObject describe(Tier tier) {
        return new JsonObject()
                .with("name", tier.name())
                .with("capacityBytes", setAside.capacityBytes(tier))
                .with("maxCapacityBytes", setAside.maxBytes(tier))
                .with("usedBytes", tier.stats().usedBytes());
    }

    private void run(Change change, Tier tier) {
        Resize resize = null;
        try {
            resize = new Resize(maps, ownership, tier, setAside.usableBytes(tier, change.capacityBytes));
            for (Resize.State state; (state = resize.step()) != Resize.State.DONE; ) {
                if (closed) {
                    throw new Resize.RefusedException("The member is stopping");
                }
                LockSupport.parkNanos(state == Resize.State.BUSY ? BUSY_PAUSE_NANOS : WAITING_PAUSE_NANOS);
            }
            setAside.note(tier, change.capacityBytes);
            LOG.info("The {} tier now has a capacity of {}", tier.name(), Sizes.rounded(change.capacityBytes));
            latest = change.ended(State.DONE, "");
        } catch (RuntimeException failure) {
            if (resize != null) {
                resize.cancel();
            }
            if (failure instanceof Resize.RefusedException) {
                LOG.warn("The {} tier keeps its capacity: {}", tier.name(), failure.getMessage());
            } else {
                LOG.error("Changing the capacity of the {} tier failed", tier.name(), failure);
            }
            latest = change.ended(State.REFUSED, String.valueOf(failure.getMessage()));
        }
    }
}
