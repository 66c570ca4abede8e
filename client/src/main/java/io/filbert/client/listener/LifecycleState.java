package io.filbert.client.listener;

/** What a {@link LifecycleListener} hears. */
public enum LifecycleState {
    /** The last connection has gone. The client keeps trying. */
    CLIENT_DISCONNECTED,
    /** There is a connection again. */
    CLIENT_CONNECTED,
    /** That connection leads to another cluster than before, which may have none of the data. */
    CLIENT_CHANGED_CLUSTER,
    /** The client has been closed. */
    SHUTDOWN
}
