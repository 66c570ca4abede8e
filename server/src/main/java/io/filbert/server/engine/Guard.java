package io.filbert.server.engine;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.object.NameKey;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.security.Access;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks one connection's requests against its user's permissions. Its methods throw {@link RequestException}. */
public final class Guard {
    final Access access;

    // The last object, and the actions that were allowed on it, so that a run of calls makes no garbage.
    private @Nullable ObjectType lastType;
    private @Nullable NameKey lastName;
    private final Set<Action> allowedOnLast = EnumSet.noneOf(Action.class);

    Guard(Access access) {
        this.access = access;
    }

    void require(ObjectType type, NameKey name, Action[] actions) {
        if (!type.equals(lastType) || !name.equals(lastName)) {
            allowedOnLast.clear();
            lastType = type;
            lastName = name.freeze();
        }
        for (Action action : actions) {
            if (!allowedOnLast.contains(action)) {
                require(type.named(name.decode()), action);
                allowedOnLast.add(action);
            }
        }
    }

    public void require(ObjectName object, Action action) {
        if (!allows(object, action)) {
            throw denied("'" + action + "' on the " + object);
        }
    }

    /** For a call that names no object, and is of use only with one of these types. */
    public void requireAny(ObjectType... types) {
        if (Stream.of(types).noneMatch(type -> access.allowsSome(Kind.of(type)))) {
            throw denied("for any " + Stream.of(types).map(ObjectType::label).collect(Collectors.joining(" or ")));
        }
    }

    boolean allows(ObjectName object, Action action) {
        return access.allows(Kind.of(object.type()), object.name(), action);
    }

    void requireConfig() {
        if (!access.allows(Kind.CONFIG)) {
            throw denied("'config'");
        }
    }

    void requireAll() {
        if (!access.isUnrestricted()) {
            throw denied(access.isAdministrator() ? "'all' without a rule that denies anything" : "'all'");
        }
    }

    private RequestException denied(String permission) {
        return new RequestException(
                ErrorCode.ACCESS_CONTROL, "The user '" + access.user() + "' lacks the permission " + permission);
    }
}
