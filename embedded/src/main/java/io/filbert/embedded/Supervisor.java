package io.filbert.embedded;

import io.filbert.failure.Fatal;
import io.filbert.server.KillSwitch;
import io.filbert.server.Member;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.http.Health;
import io.filbert.server.peer.SeedWait;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Is to a member what its process would be. One thread starts the member, waits, and closes it. So all the member's
 * threads descend from that one and share its {@link MemberThreads group}, and no interrupt of the application's can close
 * one of its files.
 */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Filbert.class);

    private final MemberConfig config;
    private final SeedWait seedWait = new SeedWait();
    private final KillSwitch killSwitch = new KillSwitch();
    private final MemberThreads threads = new MemberThreads(this::fail);
    private final Thread thread = new Thread(threads, this::run, "filbert-member", 0, false);

    private final CompletableFuture<InetSocketAddress> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> stopping = new CompletableFuture<>();

    /** Null after the end, so that a closed member holds no heap. */
    private volatile @Nullable Member member;

    Supervisor(MemberConfig config) {
        this.config = config;
    }

    /** Returns once the member serves. */
    InetSocketAddress start() {
        thread.setDaemon(false);
        thread.setContextClassLoader(Supervisor.class.getClassLoader());
        thread.start();
        try {
            return started.get();
        } catch (ExecutionException e) {
            stop();
            throw new StartException(e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException e) {
            stop();
            Thread.currentThread().interrupt();
            throw new StartException("Interrupted while the member was starting");
        }
    }

    boolean isRunning() {
        return !stopping.isDone();
    }

    @Nullable
    Health health() {
        Member current = member;
        return current == null || !isRunning() ? null : current.health();
    }

    void kill() {
        killSwitch.pull();
        stop();
    }

    /** Waits for the end, unless user code calls it, for which that end waits. */
    void stop() {
        askToStop();
        boolean interrupted = false;
        while (thread.isAlive() && !threads.isOfMember(Thread.currentThread())) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    void askToStop() {
        seedWait.abandon();
        stopping.complete(true);
    }

    /** What {@link Fatal} means here. The failing thread may hold a shard's lock, so the switch comes first. */
    private void fail(Throwable cause) {
        boolean first = !killSwitch.isPulled();
        killSwitch.pull();
        started.completeExceptionally(cause);
        askToStop();
        if (first) {
            LOG.error("The member stops, because an error may have left its state half changed", cause);
        }
    }

    private void run() {
        try {
            serve();
        } catch (RuntimeException | Error failure) {
            if (!started.completeExceptionally(failure)) {
                LOG.error("The member could not stop cleanly", failure);
            }
        } finally {
            member = null;
            stopping.complete(true);
            threads.awaitOthers();
        }
    }

    private void serve() {
        try (Member running = Member.start(config, seedWait, false, killSwitch)) {
            member = running;
            running.end().thenAccept(refusal -> {
                refusal.ifPresent(reason -> LOG.error("The member stops: {}", reason));
                askToStop();
            });
            LOG.info("{}", running.summary());
            started.complete(running.address());
            stopping.join();
        }
    }
}
