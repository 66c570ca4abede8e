package io.filbert.server.engine;

import io.filbert.catalog.ObjectType;
import io.filbert.server.config.Permission.Action;

/** The permission that a client needs for an operation. It is checked before anything else looks at the request. */
public interface Need {
    /** Also for the operations that only members can send. */
    Need NOTHING = (guard, request) -> {};

    Need CONFIG = (guard, request) -> guard.requireConfig();

    /** For what reads or changes any object. */
    Need ALL = (guard, request) -> guard.requireAll();

    /** Throws {@link RequestException}. It may read the request's frames, which are read again afterwards. */
    void check(Guard guard, Request request);

    /** For an operation whose first frame is the name of an object. */
    static Need on(ObjectType type, Action... actions) {
        return (guard, request) -> guard.require(type, request.nextNameKey(), actions);
    }
}
