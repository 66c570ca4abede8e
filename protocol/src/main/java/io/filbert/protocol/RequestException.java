package io.filbert.protocol;

/** A request is refused. The client gets this as an error, and its connection stays open. */
public final class RequestException extends RuntimeException {
    private final ErrorCode code;
    private final String text;

    public RequestException(ErrorCode code, String text) {
        super(text, null, false, false);
        this.code = code;
        this.text = text;
    }

    public static RequestException malformed(String problem) {
        return new RequestException(ErrorCode.ILLEGAL_ARGUMENT, "Malformed request: " + problem);
    }

    public static RequestException unsupported(String feature) {
        return new RequestException(ErrorCode.UNSUPPORTED, "Filbert does not support " + feature);
    }

    public ErrorCode code() {
        return code;
    }

    String text() {
        return text;
    }
}
