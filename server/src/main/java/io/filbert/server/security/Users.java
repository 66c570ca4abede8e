package io.filbert.server.security;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.SecurityConfig.User;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the passwords of clients and of HTTP requests. Thread-safe. */
public final class Users {
    private static final Logger LOG = LoggerFactory.getLogger(Users.class);
    private static final Secret NOBODYS = new Secret(UUID.randomUUID().toString());

    /** Users and permissions change together. */
    private record Rules(SecurityConfig config, Map<String, User> byName) {
        static Rules of(SecurityConfig config) {
            Map<String, User> byName = new HashMap<>();
            config.clientUsers().forEach(user -> byName.put(user.name(), user));
            return new Rules(config, byName);
        }

        Access accessOf(User user, InetAddress from) {
            return new Access(
                    user,
                    config.permissions().stream()
                            .filter(rule -> rule.appliesTo(user.roles(), from))
                            .toList(),
                    config.priorityGrant());
        }
    }

    private volatile Rules rules;
    private final RareWarning refusals = new RareWarning(LOG);
    private final RareWarning throttled = new RareWarning(LOG);
    private final LoginThrottle throttle = new LoginThrottle(System::nanoTime);

    public Users(SecurityConfig config) {
        rules = Rules.of(config);
    }

    public boolean areChecked() {
        return rules.config.enabled();
    }

    /** Takes other users and permissions for the logins from now on. Open connections have to {@link #renew} theirs. */
    public void replace(SecurityConfig config) {
        rules = Rules.of(config);
    }

    /** What a user who has logged in before may do now. Null if the user is gone, or has another password. */
    public @Nullable Access renew(Access before, InetAddress from) {
        Rules now = rules;
        User user = now.byName.get(before.user());
        return user == null || !user.password().equals(before.account().password()) ? null : now.accessOf(user, from);
    }

    /**
     * Returns null for a wrong name or password. The log has neither, since people type one for the other.
     *
     * @throws RequestException if the address has failed too often; clients try again after that
     */
    public @Nullable Access logIn(String name, String password, InetAddress from) {
        Rules now = rules;
        User user = now.byName.get(name);
        boolean right = new Secret(password).equals(user == null ? NOBODYS : user.password());
        if (!throttle.admit(from, name, right)) {
            throttled.warn("Turning away logins from " + from.getHostAddress() + ", which has failed too often");
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "Too many failed logins from this address; try again in " + LoginThrottle.PAUSE_SECONDS + " s");
        }
        if (user == null || !right) {
            refusals.warn("Refusing a wrong user name or password from " + from.getHostAddress());
            return null;
        }
        return now.accessOf(user, from);
    }
}
