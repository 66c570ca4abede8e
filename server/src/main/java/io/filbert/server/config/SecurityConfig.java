package io.filbert.server.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code security} section, with its references to realms resolved.
 *
 * @param clientUsers who may connect as a client or over HTTP; never empty when security is on
 * @param memberIdentity what this member shows its peers; null if the file gives it nothing
 * @param secondMemberPassword another password of that identity, which it shows and accepts too
 * @param memberUsers the peers' identities that it accepts: the member realm's users, or else its own
 * @param priorityGrant whether a grant beats a denial, and what no rule covers is allowed
 */
public record SecurityConfig(
        boolean enabled,
        List<User> clientUsers,
        @Nullable User memberIdentity,
        @Nullable Secret secondMemberPassword,
        List<User> memberUsers,
        List<Permission> permissions,
        boolean priorityGrant) {

    public static final SecurityConfig OFF =
            new SecurityConfig(false, List.of(), null, null, List.of(), List.of(), false);

    /** A name with its password and roles. */
    public record User(String name, Secret password, List<String> roles) {
        public User {
            roles = List.copyOf(roles);
        }
    }

    public SecurityConfig {
        clientUsers = List.copyOf(clientUsers);
        memberUsers = List.copyOf(memberUsers);
        permissions = List.copyOf(permissions);
    }

    /** Whether there is a member password, and no client has it. */
    public boolean hasMemberSecret() {
        return memberIdentity != null
                && clientUsers.stream()
                        .map(User::password)
                        .noneMatch(password -> password.equals(memberIdentity.password())
                                || password.equals(secondMemberPassword)
                                || memberUsers.stream().anyMatch(member -> password.equals(member.password())));
    }
}
