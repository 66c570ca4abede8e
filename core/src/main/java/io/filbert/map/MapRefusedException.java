package io.filbert.map;

/** No map of this name can be made. The message is for the user who asked. */
public final class MapRefusedException extends RuntimeException {
    public MapRefusedException(String reason) {
        super(reason, null, false, false);
    }
}
