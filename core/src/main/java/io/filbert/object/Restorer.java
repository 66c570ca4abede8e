package io.filbert.object;

import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes changes that were saved from any cluster on a partition's owner, each as an ordinary write. So backups, the journal
 * and listeners hear of them. It lasts for one hold of the partition's lock, in which {@link ObjectShard#admit} has come first.
 */
public record Restorer(
        ObjectStore objects,
        StoredObject object,
        int partition,
        @Nullable UUID client) {
    /**
     * Makes a put, a removal or a change of state. Returns false if there is no room. Versions begin anew, since backups
     * take one above 0 to mean that the key has an entry.
     */
    public boolean apply(EffectReader effect) {
        if (effect.hasKey() && effect.key().partition() != partition) {
            throw new IllegalArgumentException("a key of another partition");
        }
        return effect.kind() >= EffectFormat.FIRST_STATE_KIND ? changeState(effect) : changeEntry(effect);
    }

    private boolean changeEntry(EffectReader effect) {
        ObjectShard shard = objects.shardOf(partition);
        Key key = effect.key();
        key.assume(Key.Assumption.UNREADABLE);
        EntryRecord old = object.find(shard.shard(), key);
        // A value that has expired still ends the one before it.
        boolean expired = effect.meta.deadline != SlotWords.NEVER && effect.meta.deadline <= objects.nowMillis();
        if (effect.kind() == EffectFormat.PUT && (!expired || object.removesItsExpired())) {
            Lifetimes.inherit(effect.meta);
            return shard.put(object, Effect.Kind.UPDATED, key, effect.value, effect.meta, old, client);
        }
        if (old != null) {
            shard.remove(object, Effect.Kind.REMOVED, key, old, client);
        }
        return true;
    }

    private boolean changeState(EffectReader effect) {
        if (!object.isLasting(effect.kind())) {
            throw new IllegalArgumentException("state that does not last");
        }
        ObjectShard shard = objects.shardOf(partition);
        ByteBuffer state = effect.state();
        byte[] bytes = new byte[state.remaining()];
        state.get(bytes);
        Reservation reserved = shard.reserveState(
                object, partition, effect.kind(), effect.hasKey() ? effect.key() : null, () -> bytes);
        boolean applied = false;
        try {
            applied = object.applyState(partition, effect);
        } finally {
            reserved.end(applied);
        }
        return applied;
    }
}
