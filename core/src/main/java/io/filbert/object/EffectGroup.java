package io.filbert.object;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Changes to the entries of one object and its companion, made in one hold of the lock, that reach its backups as one record. So a member that
 * takes over has all of them or none. A journal needs no help for that, since it never parts what one hold has written.
 */
public final class EffectGroup {
    private final List<byte[]> effects = new ArrayList<>();
    private final List<Runnable> followers = new ArrayList<>();
    private Consumer<byte[]> backups = record -> {};
    private int bytes;

    /** Keeps an encoded effect. In the end, {@code toBackups} gets them all. */
    public void add(byte[] effect, Consumer<byte[]> toBackups) {
        effects.add(effect);
        bytes += effect.length;
        backups = toBackups;
    }

    /** Puts off what has to follow the record, such as an event that waits for its commit. */
    public void afterwards(Runnable follower) {
        followers.add(follower);
    }

    void publish() {
        if (effects.size() == 1) {
            backups.accept(effects.get(0));
        } else if (bytes > 0) {
            ByteBuffer record = ByteBuffer.allocate(bytes);
            effects.forEach(record::put);
            backups.accept(record.array());
        }
        followers.forEach(Runnable::run);
    }
}
