package io.filbert.e2e.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;

/**
 * Makes calls on a map and checks, as they return, that each key is linearizable.
 *
 * <p>A key has one writer, who puts the versions 1, 2, 3... one after the other; no entry is version 0. A put must
 * return the version before it, which exposes a lost or repeated write even though the key is being overwritten. A read
 * must return at least the newest version that was acknowledged or read before it began, and at most the newest one
 * sent. A failed put may still take effect at any later time, so its key is never written again. That keeps the check
 * exact without a search.
 *
 * <p>This object's monitor guards all state, and is not held during a call.
 */
final class History {
    private static final int RECENT_KEYS = 64;
    private static final int MAX_VIOLATIONS = 20;

    private static final class Key {
        long sent;
        long visible;
        boolean writable = true;
    }

    private final List<Key> keys = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();
    private long failedCalls;

    synchronized int newKey() {
        keys.add(new Key());
        return keys.size() - 1;
    }

    /** Favours keys that are being written. At least one key must exist. */
    synchronized int anyKey(RandomGenerator random) {
        int oldest = random.nextBoolean() ? 0 : Math.max(0, keys.size() - RECENT_KEYS);
        return random.nextInt(oldest, keys.size());
    }

    /** Puts the key's next version. After {@code false} the outcome is unknown, and the writer needs a new key. */
    boolean write(Map<Integer, Long> map, int id) {
        long version = beginWrite(id);
        long previous;
        try {
            previous = versionOf(map.put(id, version));
        } catch (RuntimeException e) {
            countFailure();
            return false;
        }
        endWrite(id, version, previous);
        return true;
    }

    /** Returns whether the read got an answer. */
    boolean read(Map<Integer, Long> map, int id) {
        long atLeast = visible(id);
        long version;
        try {
            version = versionOf(map.get(id));
        } catch (RuntimeException e) {
            countFailure();
            return false;
        }
        endRead(id, atLeast, version);
        return true;
    }

    /** Returns the keys that a copy of the map has wrong. The copy must have been made after the last call ended. */
    synchronized List<String> differences(Map<Integer, Long> copy) {
        var wrong = new ArrayList<String>();
        for (int id = 0; id < keys.size() && wrong.size() < MAX_VIOLATIONS; id++) {
            Key key = keys.get(id);
            long version = versionOf(copy.get(id));
            if (version < key.visible || version > key.sent) {
                wrong.add("key %d ended at version %d, not %d to %d".formatted(id, version, key.visible, key.sent));
            }
        }
        return wrong;
    }

    synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    synchronized long failedCalls() {
        return failedCalls;
    }

    private synchronized long beginWrite(int id) {
        Key key = keys.get(id);
        if (!key.writable) {
            throw new IllegalStateException("key " + id + " has a write of unknown outcome");
        }
        key.writable = false;
        return ++key.sent;
    }

    private synchronized void endWrite(int id, long version, long previous) {
        if (previous != version - 1) {
            String kind = previous < version ? "lost write" : "repeated write";
            report("%s: version %d of key %d replaced version %d".formatted(kind, version, id, previous));
        }
        keys.get(id).visible = version;
        keys.get(id).writable = true;
    }

    private synchronized long visible(int id) {
        return keys.get(id).visible;
    }

    private synchronized void endRead(int id, long atLeast, long version) {
        Key key = keys.get(id);
        if (version < atLeast) {
            report("stale read: version %d of key %d after version %d".formatted(version, id, atLeast));
        } else if (version > key.sent) {
            report("invented value: version %d of key %d was never sent".formatted(version, id));
        } else {
            key.visible = Math.max(key.visible, version);
        }
    }

    private synchronized void countFailure() {
        failedCalls++;
    }

    private void report(String violation) {
        if (violations.size() < MAX_VIOLATIONS) {
            violations.add(violation);
        }
    }

    private static long versionOf(Long value) {
        return Objects.requireNonNullElse(value, 0L);
    }
}
