package io.filbert.server.usercode;

import io.filbert.server.config.MemberListenerConfig;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operator's interceptors and entry listeners. It is for the threads of user code, and whatever they throw passes through. */
public interface Callbacks {
    /** The methods of a {@code MapInterceptor}. */
    enum Hook {
        GET,
        AFTER_GET,
        PUT,
        AFTER_PUT,
        REMOVE,
        AFTER_REMOVE
    }

    /**
     * What a listener is told.
     *
     * @param type one of the protocol's
     * @param key null if it is about the whole map, of which it affects {@code entries}
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Notice(
            String map,
            int type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] oldValue,
            int entries,
            Origin origin) {}

    /** The member on which something has happened. */
    record Origin(UUID id, String host, int port, boolean isLocal) {}

    /** Throws unless it is a {@code MapInterceptor}. */
    Object readInterceptor(byte[] serialized);

    /**
     * Passes a value through interceptors, and returns what they have made of it.
     *
     * @param old what a put replaces
     */
    byte @Nullable [] intercept(Hook hook, List<Object> interceptors, byte @Nullable [] old, byte @Nullable [] value);

    /** Throws unless the class is there and a {@code MapListener}. It runs none of its code, and so suits any thread. */
    void checkListener(MemberListenerConfig config);

    Consumer<Notice> newListener(MemberListenerConfig config);
}
