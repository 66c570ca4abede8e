package io.filbert.server.config.keys;

import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.Permission;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.SecurityConfig.User;
import io.filbert.server.config.keys.Problems.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the {@code security} section into a {@link SecurityConfig}. No message quotes a user's name: a slip in the
 * indentation can make the password a part of it.
 */
public final class SecurityBuilder {
    private static final SecurityKeys KEYS = Keys.SECURITY;

    private static final String SOLE_USER = "filbert";
    private static final String MEMBER_USER = "member";

    private final Block root;
    private final Map<String, Realm> realms = new HashMap<>();

    private record Realm(List<User> users, @Nullable User identity) {
        static final Realm NONE = new Realm(List.of(), null);
    }

    private SecurityBuilder(Block root) {
        this.root = root;
    }

    static SecurityConfig build(Block root) {
        if (root.has(KEYS.solePassword) && !root.get(KEYS.enabled, true)) {
            root.error(KEYS.solePassword, "would protect nothing, as security.enabled is false; remove one");
        }
        boolean implied = root.has(KEYS.clientRealm)
                || root.has(KEYS.solePassword)
                || root.has(KEYS.memberPassword)
                || root.has(KEYS.secondMemberPassword)
                || root.has(KEYS.memberRealm)
                || !root.blocks(KEYS.realms).isEmpty();
        return root.get(KEYS.enabled, implied) ? new SecurityBuilder(root).build() : SecurityConfig.OFF;
    }

    /** No permission binds a member, so a member has peers only if it can tell them from its clients. */
    static NetworkConfig guardPeers(NetworkConfig network, SecurityConfig security, Block root) {
        if (!security.enabled() || security.hasMemberSecret() || network.needsCertificates()) {
            return network;
        }
        if (network.hasJoin() && !root.problems.hasErrorUnder("security")) {
            root.error(
                    root.has(KEYS.memberPassword)
                            ? KEYS.memberPassword
                            : root.has(KEYS.solePassword) ? KEYS.solePassword : KEYS.enabled,
                    security.memberIdentity() == null
                            ? "a client could join as a member, whom no permission binds; set security.member-password, or require mutual TLS"
                            : "a client has the members' password, and could join as one; give clients and members different passwords");
        }
        return network.alone();
    }

    /** For the image, which listens on every address. */
    public static void requireDecision(MemberConfig config, Block root) {
        if (!config.security().enabled()
                && !root.has(KEYS.enabled)
                && !config.network().needsCertificates()) {
            root.problems.error(
                    new Place("", 0, "security"),
                    "this container would let anybody read and change its data; set FILBERT_SECURITY_PASSWORD, or allow that with"
                            + " FILBERT_SECURITY_ENABLED=false. In a file, the keys are security.password and security.enabled");
        }
    }

    private SecurityConfig build() {
        root.blocks(KEYS.realms).forEach(this::readRealm);
        Realm members = realm(KEYS.memberRealm);
        User identity = members.identity();
        // Hazelcast's default authentication: where no users are listed, the member's own identity is the only one.
        List<User> fallback = identity == null ? List.of() : List.of(identity);
        List<User> listed = realm(KEYS.clientRealm).users();
        List<User> clients = listed.isEmpty() ? fallback : listed;
        List<Permission> permissions = new ArrayList<>();
        Secret solePassword = inPlaceOf(KEYS.clientRealm, KEYS.solePassword);
        if (solePassword != null) {
            clients = List.of(new User(SOLE_USER, solePassword, List.of(SOLE_USER)));
            permissions.add(new Permission(Permission.Kind.ALL, "*", List.of(SOLE_USER), List.of(), Set.of(), false));
        }
        Secret memberPassword = inPlaceOf(KEYS.memberRealm, KEYS.memberPassword);
        if (memberPassword != null) {
            identity = new User(MEMBER_USER, memberPassword, List.of());
        }
        if (identity == null && root.has(KEYS.secondMemberPassword) && !root.has(KEYS.memberPassword)) {
            root.error(KEYS.secondMemberPassword, "needs a first one; set security.member-password");
        }
        if (clients.isEmpty() && !root.problems.hasErrorUnder("security")) {
            root.error(
                    root.has(KEYS.clientRealm) ? KEYS.clientRealm : KEYS.enabled,
                    "security is on, but no client has a password; set security.password, or under"
                            + " security.client-authentication name a realm with authentication.simple.users");
        }
        if (identity == null && !members.users().isEmpty()) {
            root.error(
                    KEYS.memberRealm,
                    "that realm gives this member no password of its own; add identity.username-password to it");
        }
        for (SecurityKeys.Rule rule : KEYS.rules) {
            root.blocks(rule.items()).forEach(block -> permissions.add(permission(rule, block)));
        }
        boolean priorityGrant = root.get(KEYS.priorityGrant, false);
        if (permissions.isEmpty() && !priorityGrant) {
            root.warn(
                    KEYS.enabled, "security is on, but client-permissions grants nothing, so clients can only connect");
        }
        return new SecurityConfig(
                true,
                clients,
                identity,
                root.find(KEYS.secondMemberPassword),
                members.users().isEmpty() ? Stream.ofNullable(identity).toList() : members.users(),
                permissions,
                priorityGrant);
    }

    private @Nullable Secret inPlaceOf(ConfigKey<String> realm, ConfigKey<Secret> password) {
        if (root.has(realm) && root.has(password)) {
            root.error(password, "stands in place of " + realm.dottedPath() + "; keep one");
        }
        return root.find(password);
    }

    private void readRealm(Block block) {
        Map<String, User> users = new LinkedHashMap<>();
        Pattern separator = Pattern.compile(block.get(KEYS.roleSeparator, ","), Pattern.LITERAL);
        for (Block item : block.blocks(KEYS.users)) {
            List<String> roles = item.get(KEYS.roles, List.of()).stream()
                    .flatMap(separator::splitAsStream)
                    .toList();
            User user = user(item, KEYS.username, KEYS.password, roles);
            if (user != null && users.put(user.name(), user) != null) {
                item.error(KEYS.username, "this realm has that user already; remove one");
            }
        }
        User identity = null;
        if (block.has(KEYS.identityName) || block.has(KEYS.identityPassword)) {
            // As in Hazelcast, an identity's only role is its name.
            identity = user(block, KEYS.identityName, KEYS.identityPassword, List.of(block.get(KEYS.identityName, "")));
        }
        String name = block.find(KEYS.realmName);
        if (!block.has(KEYS.realmName)) {
            block.error("has no name; add one, as in 'name: apps'");
        } else if (name != null && realms.put(name, new Realm(List.copyOf(users.values()), identity)) != null) {
            block.error(KEYS.realmName, "there is a realm of that name already; merge the two");
        }
    }

    private @Nullable User user(
            Block block, ConfigKey<String> nameKey, ConfigKey<Secret> passwordKey, List<String> roles) {
        if (!block.has(nameKey) || !block.has(passwordKey)) {
            block.error("needs both a username and a password");
        }
        String name = block.find(nameKey);
        Secret password = block.find(passwordKey);
        return name == null || password == null ? null : new User(name, password, roles);
    }

    private Realm realm(ConfigKey<String> reference) {
        String name = root.find(reference);
        if (name != null && !realms.containsKey(name)) {
            String closest = Spelling.closest(name, realms.keySet());
            root.error(
                    reference,
                    "there is no realm '" + name + "'; "
                            + (closest == null ? "add it under security.realms" : "did you mean '" + closest + "'?"));
        }
        return realms.getOrDefault(name, Realm.NONE);
    }

    private Permission permission(SecurityKeys.Rule rule, Block block) {
        List<String> principals = List.of(block.get(rule.principal(), "*").split(",", -1));
        for (String principal : principals) {
            checkPattern(principal, block, rule.principal());
            if (!principal.equals(principal.strip())) {
                block.warn(
                        rule.principal(),
                        "as in Hazelcast, the space in '" + principal + "' is part of the role's name");
            }
        }
        String name = "*";
        if (rule.name() != null) {
            name = block.get(rule.name(), name);
            checkPattern(name, block, rule.name());
        }
        List<Action> actions = List.of();
        if (rule.actions() != null) {
            actions = block.get(rule.actions(), actions);
            if (!block.has(rule.actions()) || List.of().equals(block.find(rule.actions()))) {
                root.problems.warn(block.place, "has no effect without actions, such as [all]");
            }
        }
        return new Permission(
                rule.kind(),
                name,
                principals,
                block.get(rule.endpoints(), List.of()),
                Set.copyOf(actions),
                block.get(rule.deny(), false));
    }

    private void checkPattern(String pattern, Block block, ConfigKey<?> key) {
        if (pattern.indexOf('*') != pattern.lastIndexOf('*')) {
            block.error(key, "a pattern can have only one *; write a rule for each case");
        }
    }
}
