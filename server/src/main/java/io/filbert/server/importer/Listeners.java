package io.filbert.server.importer;

import io.filbert.client.internal.map.RawMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Subscription;
import io.filbert.protocol.MessageType;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Turns the source's events into {@link Changes}. Members drop events without a word, so these only make the import
 * prompt. It is the walks that make it right.
 */
final class Listeners {
    /** The bits of added, removed, updated, evicted, expired, all evicted, cleared, merged and loaded. */
    private static final int ALL_CHANGES = 0b10_1111_1111;

    private static final int REMOVED = 0b10;
    private static final int EVICTED = 0b1000;
    private static final int EXPIRED = 0b1_0000;

    private final Side source;
    private final Changes changes;
    private final Map<String, MapPair> watched = new ConcurrentHashMap<>();
    private volatile int ignoredTypes;

    Listeners(Side source, Changes changes) {
        this.source = source;
        this.changes = changes;
    }

    void watchObjects() {
        source.run(() -> source.invoker.subscriptions.add(new OnObjects()));
    }

    void watch(MapPair map) {
        watched.put(map.name, map);
        source.run(() -> {
            source.invoker.subscriptions.add(new OnLoss(map, source, map.source));
            source.invoker.subscriptions.add(new OnEntries(map));
        });
    }

    /** Copies that the target loses would look like its applications' removals. */
    void watchCopies(MapPair map, Side target) {
        target.run(() -> target.invoker.subscriptions.add(new OnLoss(map, target, map.target)));
    }

    /** For the comparison, which takes any other event for a write. */
    void ignoreExpiry() {
        ignoredTypes = EXPIRED;
    }

    private abstract static class OnMap implements Subscription {
        final MapPair map;

        OnMap(MapPair map) {
            this.map = map;
        }
    }

    private final class OnEntries extends OnMap {
        OnEntries(MapPair map) {
            super(map);
        }

        @Override
        public Call toRegister(boolean localOnly) {
            Call call = new Call(MessageType.MAP_ADD_ENTRY_LISTENER);
            call.request.putBoolean(false).putInt(ALL_CHANGES).putBoolean(localOnly);
            return map.source.named(call);
        }

        @Override
        public Call toRemove(UUID registration) {
            return map.source.toRemove(MessageType.MAP_REMOVE_ENTRY_LISTENER, registration);
        }

        @Override
        public void onEvent(Message event) {
            byte[] key = event.nextBytesOrNull();
            int type = event.reader.fixedInt(0);
            if (key == null) {
                changes.add(map);
            } else if ((type & ignoredTypes) == 0) {
                Lead.Origin origin = switch (type) {
                    case REMOVED -> Lead.Origin.REMOVAL_EVENT;
                    case EVICTED -> Lead.Origin.EVICTION_EVENT;
                    default -> Lead.Origin.EVENT;
                };
                changes.add(new Lead(map, key, origin));
            }
        }

        @Override
        public void onCoverage(boolean complete) {
            changes.add(map);
        }
    }

    private final class OnLoss extends OnMap {
        private final Side side;
        private final RawMap ofSide;

        OnLoss(MapPair map, Side side, RawMap ofSide) {
            super(map);
            this.side = side;
            this.ofSide = ofSide;
        }

        @Override
        public Call toRegister(boolean localOnly) {
            Call call = new Call(MessageType.MAP_ADD_PARTITION_LOST_LISTENER);
            call.request.putBoolean(localOnly);
            return ofSide.named(call);
        }

        @Override
        public Call toRemove(UUID registration) {
            return ofSide.toRemove(MessageType.MAP_REMOVE_PARTITION_LOST_LISTENER, registration);
        }

        @Override
        public void onEvent(Message event) {
            side.reportLoss();
            changes.wake();
        }

        @Override
        public void onCoverage(boolean complete) {
            side.reportHearing(this, complete);
        }
    }

    private final class OnObjects implements Subscription {
        @Override
        public Call toRegister(boolean localOnly) {
            Call call = new Call(MessageType.CLIENT_ADD_DISTRIBUTED_OBJECT_LISTENER);
            call.request.putBoolean(localOnly);
            return call;
        }

        @Override
        public Call toRemove(UUID registration) {
            Call call = new Call(MessageType.CLIENT_REMOVE_DISTRIBUTED_OBJECT_LISTENER);
            call.request.putUuid(registration);
            return call;
        }

        @Override
        public void onEvent(Message event) {
            MapPair map = watched.get(event.reader.nextString(Side.MAX_NAME_BYTES));
            if (!event.reader.nextString(Side.MAX_NAME_BYTES).equals(RawMap.SERVICE)) {
                return;
            }
            if (map == null) {
                changes.addObjects();
            } else {
                // Destroying a map removes its listeners. Their return has the map walked.
                source.invoker.subscriptions.renew(listener -> listener instanceof OnMap on && on.map.equals(map));
            }
        }

        @Override
        public void onCoverage(boolean complete) {
            changes.addObjects();
        }
    }
}
