package io.filbert.server.usercode;

import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the member asks of classes that were written against JCache. Like the {@link Adapter}, it is for threads of user
 * code only, and whatever that throws passes through. Thread-safe.
 */
public interface CacheCode {
    /** A policy's answer that leaves an entry's deadline as it is. */
    long UNCHANGED = -1;

    /** What an expiry policy is asked about. */
    enum Moment {
        CREATION,
        ACCESS,
        UPDATE
    }

    /** What a processor has done to its entry, all in all. */
    enum Change {
        NONE,
        READ,
        LOADED,
        STORED,
        REMOVED
    }

    /** {@code value} is set if it has loaded or stored one. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Invoked(Change change, byte @Nullable [] value, byte @Nullable [] result) {}

    /** One cache's loader, writer and expiry policy. Each is made by its first use. */
    interface Parts {
        byte @Nullable [] load(byte[] key);

        /** Returns the values in the order of their keys. */
        List<byte @Nullable []> loadAll(List<byte[]> keys);

        void write(byte[] key, byte[] value);

        void delete(byte[] key);

        /**
         * Returns milliseconds, {@link Long#MAX_VALUE} for ever, or {@link #UNCHANGED}.
         *
         * @param policy null for the cache's own
         */
        long duration(byte @Nullable [] policy, Moment moment);

        /** {@code value} is null if the key has no entry. */
        Invoked invoke(
                byte[] processor, List<byte[]> arguments, byte[] key, byte @Nullable [] value, boolean readsThrough);

        /** Closes those that were made and are {@code Closeable}, and returns what that has thrown. */
        List<Exception> close();
    }

    /** Throws unless this member has the classes of a source, and may use them. */
    void check(Source source);

    /** What a client is sent for a source that {@linkplain Source#namesClasses names classes}. */
    byte[] serialize(Source source);

    /** Runs no user code yet. */
    Parts open(CacheConfig config);
}
