package io.filbert.client.listener;

/** Hears of the client's state, on one of its event threads. It hears of the shutdown on the thread that closes the client. */
@FunctionalInterface
public interface LifecycleListener {
    /** The state has changed. */
    void stateChanged(LifecycleState state);
}
