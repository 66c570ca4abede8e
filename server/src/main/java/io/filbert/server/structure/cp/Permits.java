package io.filbert.server.structure.cp;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import java.util.Arrays;

/**
 * One call's copy of a semaphore's state. What ended sessions had held is available again.
 *
 * <pre>
 * | receipt | is initialized | available | session | held by it | ... |
 * </pre>
 *
 * A session that holds nothing keeps its two words until another needs them, so that a release never needs memory.
 */
final class Permits {
    /** Of a semaphore that is compatible with the JDK's, whose permits belong to nobody. */
    static final long NO_SESSION = -1;

    private static final int INITIALIZED = Visit.OWN;
    private static final int AVAILABLE = INITIALIZED + 1;
    private static final int HOLDERS = INITIALIZED + 2;

    /** Every call looks at each of them. */
    private static final int MAX_HOLDERS = 4096;

    long[] state;

    Permits(Visit visit) {
        state = visit.state();
        Group group = visit.group();
        for (int at = HOLDERS; at < state.length; at += 2) {
            if (state[at + 1] > 0 && !group.isOpen(state[at], visit.words)) {
                state[AVAILABLE] += state[at + 1];
                state[at + 1] = 0;
            }
        }
    }

    static long[] firstState(int permits) {
        long[] state = new long[HOLDERS];
        state[INITIALIZED] = permits > 0 ? 1 : 0;
        state[AVAILABLE] = permits;
        return state;
    }

    int available() {
        return (int) Math.min(state[AVAILABLE], Integer.MAX_VALUE);
    }

    boolean isUntouched() {
        return state[INITIALIZED] == 0 && state[AVAILABLE] == 0;
    }

    /** Makes permits, or with a negative number ends them. Either counts as initializing. */
    void change(int permits) {
        state[INITIALIZED] = 1;
        add(permits);
    }

    /** A negative number, which a drain can find, is taken by nobody. */
    void take(long session, int permits) {
        if (session != NO_SESSION && permits > 0) {
            int at = placeFor(session);
            state[at] = session;
            state[at + 1] += permits;
        }
        state[AVAILABLE] -= permits;
    }

    /** Returns false if the session holds fewer. */
    boolean giveBack(long session, int permits) {
        if (session != NO_SESSION) {
            int at = placeOf(session);
            if (at < 0 || state[at + 1] < permits) {
                return false;
            }
            state[at + 1] -= permits;
        }
        add(permits);
        return true;
    }

    private void add(int permits) {
        long sum = state[AVAILABLE] + permits;
        if (sum != (int) sum) {
            throw new RequestException(ErrorCode.ILLEGAL_STATE, "A semaphore's count of permits must fit into an int");
        }
        state[AVAILABLE] = sum;
    }

    private int placeOf(long session) {
        for (int at = HOLDERS; at < state.length; at += 2) {
            if (state[at] == session && state[at + 1] > 0) {
                return at;
            }
        }
        return -1;
    }

    private int placeFor(long session) {
        int at = placeOf(session);
        if (at >= 0) {
            return at;
        }
        at = HOLDERS;
        while (at < state.length && state[at + 1] > 0) {
            at += 2;
        }
        if (at == HOLDERS + 2 * MAX_HOLDERS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD, "At most " + MAX_HOLDERS + " clients can hold permits of one semaphore");
        }
        state = Arrays.copyOf(state, Math.max(state.length, at + 2));
        return at;
    }
}
