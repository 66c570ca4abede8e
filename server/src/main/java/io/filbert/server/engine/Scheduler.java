package io.filbert.server.engine;

/** Runs one worker's tasks, one at a time. Callable from any thread. Once it has stopped, it drops them. */
public interface Scheduler {
    void execute(Runnable task);

    /** Runs a task after the time has passed and the sockets have had their turn. The result cancels it. */
    Runnable schedule(long millis, Runnable task);
}
