package io.filbert.client.listener;

import io.filbert.client.Member;

/** Hears of the members that come and go, on one of the client's event threads. It hears nothing while no member is in reach. */
public interface MembershipListener {
    /** A member has joined. */
    void memberAdded(Member member);

    /** A member has left or died. */
    void memberRemoved(Member member);
}
