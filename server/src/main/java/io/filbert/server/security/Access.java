package io.filbert.server.security;

import io.filbert.server.config.Permission;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.config.SecurityConfig;
import java.util.List;
import java.util.Set;

/** What one user may do from one address. */
public record Access(SecurityConfig.User account, List<Permission> rules, boolean priorityGrant) {
    public String user() {
        return account.name();
    }

    /** Whether it surely allows all that another does. It compares rule with rule, and so may deny that wrongly. */
    public boolean includes(Access other) {
        return priorityGrant == other.priorityGrant && covers(other, false) && other.covers(this, true);
    }

    public boolean allows(Kind kind, String name, Action action) {
        boolean granted = false;
        boolean denied = false;
        for (Permission rule : rules) {
            if (rule.covers(kind, name, action)) {
                granted |= !rule.deny();
                denied |= rule.deny();
            }
        }
        return priorityGrant ? granted || !denied : granted && !denied;
    }

    /** Whether there may be any object of a kind that the user can do something with. */
    public boolean allowsSome(Kind kind) {
        return priorityGrant
                || rules.stream()
                        .anyMatch(rule -> !rule.deny()
                                && (rule.kind().equals(kind) || rule.kind().equals(Kind.ALL)));
    }

    /** Whether a rule grants the user everything. Being left undenied under priority-grant is not enough. */
    public boolean isAdministrator() {
        return allows(Kind.ALL) && rules.stream().anyMatch(rule -> rule.kind().equals(Kind.ALL) && !rule.deny());
    }

    /** Whether the user is an administrator from whom no rule takes any object or action. */
    public boolean isUnrestricted() {
        return isAdministrator() && (priorityGrant || rules.stream().noneMatch(Permission::deny));
    }

    /** For the kinds that have no names and no actions. */
    public boolean allows(Kind kind) {
        return allows(kind, "", Action.ALL);
    }

    /** Whether each of the other's grants, or each of its denials, lies within one of these. */
    private boolean covers(Access other, boolean denials) {
        return other.rules.stream()
                .filter(theirs -> theirs.deny() == denials)
                .allMatch(theirs -> rules.stream().anyMatch(own -> own.deny() == denials && covers(own, theirs)));
    }

    /** A pattern that matches another's text, star and all, matches every name that the other does. */
    private static boolean covers(Permission wide, Permission narrow) {
        Set<Action> actions = narrow.actions().isEmpty() ? Set.of(Action.ALL) : narrow.actions();
        return wide.equals(narrow)
                || actions.stream().allMatch(action -> wide.covers(narrow.kind(), narrow.name(), action));
    }
}
