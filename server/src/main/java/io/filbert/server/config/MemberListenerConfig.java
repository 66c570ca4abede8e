package io.filbert.server.config;

/**
 * One of a map's {@code entry-listeners}, which runs on the members.
 *
 * @param source the name of a class, or an object that a client has serialized, in Base64
 * @param local whether each member's instance hears only of the entries that its member owns
 */
public record MemberListenerConfig(String source, boolean isSerialized, boolean includeValue, boolean local) {
    @Override
    public String toString() {
        return isSerialized ? "a serialized listener" : source;
    }

    public String describe() {
        return this + (local ? " (local)" : "") + (includeValue ? "" : " (without values)");
    }
}
