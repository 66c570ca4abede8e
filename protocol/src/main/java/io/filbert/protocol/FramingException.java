package io.filbert.protocol;

/** The bytes of a connection cannot be cut into messages any more, so it has to be closed. */
public final class FramingException extends RuntimeException {
    public FramingException(String problem) {
        super(problem, null, false, false);
    }
}
