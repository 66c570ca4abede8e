package io.filbert.server.config;

import io.filbert.catalog.ObjectType;
import java.net.InetAddress;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One rule under {@code client-permissions}.
 *
 * @param name the objects that it covers, with at most one {@code *}
 * @param principals the roles that it applies to, each with at most one {@code *}
 * @param endpoints the client addresses that it applies to; empty for all
 * @param actions empty for the kinds that have none
 * @param deny whether it takes away instead of granting
 */
public record Permission(
        Kind kind, String name, List<String> principals, List<String> endpoints, Set<Action> actions, boolean deny) {

    /** What a rule is about: a structure's objects, or one of the three constants. {@code key} is its name in a file. */
    public record Kind(String key) {
        public static final Kind ALL = new Kind("all");
        public static final Kind CONFIG = new Kind("config");
        public static final Kind MANAGEMENT = new Kind("management");

        public static Kind of(ObjectType type) {
            // Hazelcast's permissions spell it unlike its blocks.
            return new Kind(type.label().equals("ringbuffer") ? "ring-buffer" : type.label());
        }

        @Override
        public String toString() {
            return key;
        }
    }

    /** What may be done to an object. */
    public enum Action {
        ALL,
        CREATE,
        DESTROY,
        READ,
        PUT,
        ADD,
        REMOVE,
        MODIFY,
        LOCK,
        ACQUIRE,
        RELEASE,
        LISTEN,
        PUBLISH,
        INDEX,
        INTERCEPT,
        AGGREGATE,
        PROJECTION;

        /** Its word in a file. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Permission {
        principals = List.copyOf(principals);
        endpoints = List.copyOf(endpoints);
        actions = Set.copyOf(actions);
    }

    /** Whether the rule is about a user with these roles who connects from this address. */
    public boolean appliesTo(Collection<String> roles, InetAddress address) {
        boolean byRole = principals.contains("*")
                || principals.stream().anyMatch(principal -> roles.stream().anyMatch(role -> matches(principal, role)));
        return byRole
                && (endpoints.isEmpty()
                        || endpoints.stream().anyMatch(endpoint -> AddressPattern.matches(endpoint, address)));
    }

    /** {@code objectName} and {@code action} count only for the kinds that have objects. */
    public boolean covers(Kind wanted, String objectName, Action action) {
        if (kind.equals(Kind.ALL)
                || (kind.equals(wanted) && (kind.equals(Kind.CONFIG) || kind.equals(Kind.MANAGEMENT)))) {
            return true;
        }
        return kind.equals(wanted)
                && matches(name, objectName)
                && (actions.contains(Action.ALL) || actions.contains(action));
    }

    /** The pattern has at most one {@code *}. */
    public static boolean matches(String pattern, String text) {
        int star = pattern.indexOf('*');
        return star < 0
                ? pattern.equals(text)
                : text.length() >= pattern.length() - 1
                        && text.startsWith(pattern.substring(0, star))
                        && text.endsWith(pattern.substring(star + 1));
    }
}
