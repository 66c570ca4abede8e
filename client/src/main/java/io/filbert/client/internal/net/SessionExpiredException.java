package io.filbert.client.internal.net;

import io.filbert.client.FilbertException;

/** The cluster has ended a CP session, and released what that held. */
public final class SessionExpiredException extends FilbertException {
    SessionExpiredException(String message) {
        super(message);
    }
}
