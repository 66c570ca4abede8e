package io.filbert.server.engine;

import io.filbert.protocol.MessageType;
import java.util.concurrent.TimeUnit;

/**
 * A kind of call that has taken long. Only a call that waits or walks can be one, so the others are never looked at.
 * The time is that of {@link Worker#nowNanos}, which costs no reading of the clock, but lags by up to 0.1 s while a
 * worker is idle.
 *
 * @param object empty if it is not known
 */
public record SlowCall(MessageType type, String object, ClientProfile client, Cause cause) {
    public static final long MIN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What the time went into. Waiting for another client, as {@code lock} and {@code take} do, is not being slow. */
    public enum Cause {
        OTHER_MEMBER("another member"),
        OWNER("a migration or a failover"),
        COMMIT("backups or the log"),
        CATCHING_UP("backups, the log or the catalog to catch up"),
        MEMORY("free memory"),
        BUFFERS("network buffers"),
        DISK("the disk tier"),
        CLIENT("the client to read its replies"),
        USER_CODE("user code"),
        STEPS("its steps through a long collection"),
        WALK("a walk over the partitions");

        /** It follows "waited for". */
        public final String text;

        Cause(String text) {
            this.text = text;
        }
    }
}
