package io.filbert.map;

/** A map cannot be made, or cannot take an entry or an index. The message is for the user who asked. */
public final class MapRefusedException extends RuntimeException {
    public MapRefusedException(String reason) {
        super(reason, null, false, false);
    }
}
