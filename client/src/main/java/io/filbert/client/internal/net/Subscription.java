package io.filbert.client.internal.net;

import java.util.UUID;

/** A listener as the connections see it. The I/O thread calls every method, so none may run users' code. */
public interface Subscription {
    /** With {@code localOnly}, the member is to send only the events of its own partitions. */
    Call toRegister(boolean localOnly);

    Call toRemove(UUID registration);

    void onEvent(Message event);

    /** Says whether events come from all members now. Some may have been missed at each call. */
    default void onCoverage(boolean complete) {}
}
