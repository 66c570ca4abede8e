package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageReader;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a call ended.
 *
 * @param response null unless the call succeeded
 * @param error the class and the text of its error, if it had one
 */
record Answer(Operation.Outcome outcome, MessageReader response, String error) {
    static final Answer DISCONNECTED = new Answer(Operation.Outcome.UNKNOWN, null, "The connection was closed");

    private static final int MAX_TEXT_BYTES = 4096;

    /** Fails on an error that no fault explains. */
    static Answer of(MessageReader reply) {
        if (!reply.isError()) {
            return new Answer(Operation.Outcome.OK, reply, "");
        }
        reply.begin();
        reply.begin();
        reply.nextBytes();
        String error = reply.nextString(MAX_TEXT_BYTES) + ": " + reply.nextString(MAX_TEXT_BYTES);
        if (error.contains("may or may not have run")) {
            return new Answer(Operation.Outcome.UNKNOWN, null, error);
        }
        assertThat(error)
                .containsAnyOf(
                        "SplitBrainProtection",
                        "NativeOutOfMemory",
                        SimDatabase.REFUSAL,
                        "IllegalMonitorState",
                        "SessionExpired",
                        "ConsistencyLost",
                        " was lost",
                        " is full on the member");
        return new Answer(Operation.Outcome.REFUSED, null, error);
    }

    boolean isOk() {
        return outcome == Operation.Outcome.OK;
    }

    boolean isNotTheLocksHolder() {
        return error.contains("IllegalMonitorState");
    }

    boolean isTrue() {
        return response.fixedByte(0) != 0;
    }

    /** Reads the number that the response carries, or 0 if that is null. */
    int nextValue() {
        if (response.skipNull()) {
            return 0;
        }
        response.nextData();
        return Numbers.in(response.buffer(), response.frameOffset());
    }

    /** Reads a list of numbers. */
    List<Integer> nextValues() {
        return IntStream.range(0, response.beginDataList())
                .mapToObj(i -> nextValue())
                .toList();
    }
}
