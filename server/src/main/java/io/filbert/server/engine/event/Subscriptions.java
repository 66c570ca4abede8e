package io.filbert.server.engine.event;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.memory.HeapShare;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** All listeners of a member. Changes take its lock, which is never held for long; readers take none. */
final class Subscriptions {
    static final int MAX_LISTENERS = HeapShare.of(65_536);
    static final int MAX_SUBJECTS = 16_384;
    static final long MAX_KEY_BYTES = HeapShare.of(32 << 20);

    private final EventMemory memory;
    private final NearCaches nearCaches;
    private final Map<UUID, Listener> ofClients = new ConcurrentHashMap<>();
    private final Map<ObjectName, Audience> audiences = new ConcurrentHashMap<>();
    private long keyBytes;
    private long wantsVersion;

    /** Changes after a subject has gained its first listener. */
    private volatile int generation;

    /** What this member's clients want of the other members. A higher version is newer. */
    record Wants(long version, Map<ObjectName, Integer> interests) {}

    Subscriptions(EventMemory memory, NearCaches nearCaches) {
        this.memory = memory;
        this.nearCaches = nearCaches;
    }

    @Nullable
    Audience audienceOf(ObjectName subject) {
        return audiences.get(subject);
    }

    /** For an object without listeners, this compares two fields. */
    @Nullable
    Audience audienceOf(StoredObject object) {
        int now = generation;
        if (object.unheardInGeneration == now) {
            return null;
        }
        Audience audience = audiences.get(object.objectName());
        if (audience == null) {
            object.unheardInGeneration = now;
        }
        return audience;
    }

    /** A live view. */
    Collection<Listener> ofClients() {
        return ofClients.values();
    }

    synchronized void addForClient(Listener listener) {
        if (ofClients.size() >= MAX_LISTENERS) {
            throw full(MAX_LISTENERS + " listeners");
        }
        if (audiences.size() >= MAX_SUBJECTS && !audiences.containsKey(listener.subject)) {
            throw full("listeners for " + MAX_SUBJECTS + " objects");
        }
        if (keyBytes + keyBytesOf(listener) > MAX_KEY_BYTES) {
            throw full((MAX_KEY_BYTES >> 20) + " MiB of listeners' keys and predicates");
        }
        keyBytes += keyBytesOf(listener);
        ofClients.put(listener.id, listener);
        add(listener);
    }

    synchronized boolean removeForClient(UUID id) {
        Listener listener = ofClients.remove(id);
        if (listener == null) {
            return false;
        }
        keyBytes -= keyBytesOf(listener);
        nearCaches.remove(listener);
        remove(listener);
        return true;
    }

    /** Another member's listeners need no bound here: that member has applied its own. */
    synchronized void add(Listener listener) {
        Audience audience = audiences.get(listener.subject);
        if (audience == null) {
            audience = new Audience(listener.subject, memory);
            audiences.put(listener.subject, audience);
            generation = generation + 1;
        }
        int before = audience.interestInPeers();
        audience.add(listener);
        wantsVersion += audience.interestInPeers() == before ? 0 : 1;
    }

    synchronized void remove(Listener listener) {
        audiences.computeIfPresent(listener.subject, (subject, audience) -> {
            int before = audience.interestInPeers();
            audience.remove(listener);
            wantsVersion += audience.interestInPeers() == before ? 0 : 1;
            return audience.isEmpty() ? null : audience;
        });
    }

    /** For another member's listener. */
    synchronized void changeInterest(Listener listener, int interest) {
        requireNonNull(audiences.get(listener.subject)).changeInterest(listener, interest);
    }

    synchronized long wantsVersion() {
        return wantsVersion;
    }

    synchronized Wants wants() {
        Map<ObjectName, Integer> interests = new HashMap<>();
        audiences.forEach((subject, audience) -> {
            if (audience.interestInPeers() != 0) {
                interests.put(subject, audience.interestInPeers());
            }
        });
        return new Wants(wantsVersion, interests);
    }

    /** Empties the near caches of this member's clients: all, or those that depend on what peers send here. */
    void markNearCachesStale(boolean localOnlyToo) {
        for (Listener listener : ofClients.values()) {
            if (listener.isNearCache() && (localOnlyToo || !listener.localOnly)) {
                listener.receiver.markStale(listener);
            }
        }
    }

    private static int keyBytesOf(Listener listener) {
        return (listener.key == null ? 0 : listener.key.remaining())
                + (listener.filter == null ? 0 : listener.filter.bytes());
    }

    private static RequestException full(String limit) {
        return new RequestException(ErrorCode.ILLEGAL_STATE, "A member keeps at most " + limit);
    }
}
