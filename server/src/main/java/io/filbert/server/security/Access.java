package io.filbert.server.security;

import io.filbert.server.config.Permission;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import java.util.List;

/** What one user may do from one address. */
public record Access(String user, List<Permission> rules, boolean priorityGrant) {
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
}
