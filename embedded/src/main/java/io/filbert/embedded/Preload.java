package io.filbert.embedded;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.epoll.Epoll;
import io.netty.util.internal.PlatformDependent;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What is done once in a JVM. A first start is mostly the loading of classes, so this runs while the settings are read. */
final class Preload {
    private static @Nullable CompletableFuture<Void> done;

    private Preload() {}

    /** Returns at once. No member may start before the result is there. */
    static synchronized CompletableFuture<Void> begin() {
        if (done == null) {
            LibraryLog.install();
            done = CompletableFuture.runAsync(Preload::run, steps -> new Thread(steps, "filbert-preload").start());
        }
        return done;
    }

    @SuppressWarnings({"ReturnValueIgnored", "CheckReturnValue", "unused"
    }) // The calls are made for the classes that they load.
    private static void run() {
        // Reading the settings needs this class too. With it first, the two threads cannot wait for each other's
        // classes.
        PlatformDependent.maxDirectMemory();
        Epoll.isAvailable();
        PooledByteBufAllocator.defaultPageSize();
        DefaultChannelId.newInstance();
        new ServerBootstrap().config();
        new SecureRandom().nextLong();
        // The JDK starts its one thread for time-outs when that is first needed, and it must not become a member's.
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, 0, TimeUnit.SECONDS)
                .join();
    }
}
