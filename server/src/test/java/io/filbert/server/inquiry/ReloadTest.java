package io.filbert.server.inquiry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.config.Permission;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.SecurityConfig.User;
import io.filbert.server.security.Access;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReloadTest {
    private static final User MEMBER = user("member", "m");

    @Test
    void whatWouldSplitTheClusterOrOpenItIsRefused() {
        SecurityConfig old = security(MEMBER, user("shop", "a"));

        Reload.requireCompatible(old, security(user("member", "n"), user("shop", "b")), true);
        Reload.requireCompatible(security(null, user("shop", "a")), security(null, user("shop", "b")), false);
        assertThatThrownBy(() -> Reload.requireCompatible(old, SecurityConfig.OFF, true))
                .hasMessageContaining("on or off");
        assertThatThrownBy(() -> Reload.requireCompatible(old, security(user("member", "n"), user("shop", "m")), true))
                .hasMessageContaining("the member password that is in force");
        assertThatThrownBy(() -> Reload.requireCompatible(
                        security(null, user("shop", "a")), security(null, user("shop", "b")), true))
                .hasMessageContaining("know each other by the clients' passwords");
    }

    @Test
    void aUserKeepsItsConnectionsOnlyIfItLosesNothing() {
        Permission read = rule("cart.*", false, Action.READ);
        Permission denial = rule("cart.secret", true, Action.READ);

        assertThat(access(read, denial).includes(access(denial, read))).isTrue();
        assertThat(access(rule("c*", false, Action.READ, Action.PUT)).includes(access(read, denial)))
                .isTrue();
        assertThat(access(new Permission(Kind.ALL, "*", List.of("*"), List.of(), Set.of(), false))
                        .includes(access(read)))
                .isTrue();
        assertThat(access(read, denial).includes(access(read))).isFalse();
        assertThat(access(rule("cart.a*", false, Action.READ)).includes(access(read)))
                .isFalse();
        assertThat(access(read).includes(access(rule("cart.*", false, Action.ALL))))
                .isFalse();
        assertThat(access(read).includes(new Access(MEMBER, List.of(read), true)))
                .isFalse();
    }

    private static User user(String name, String password) {
        return new User(name, new Secret(password), List.of());
    }

    private static SecurityConfig security(User member, User client) {
        return new SecurityConfig(
                true, List.of(client), member, null, member == null ? List.of() : List.of(member), List.of(), false);
    }

    private static Permission rule(String name, boolean deny, Action... actions) {
        return new Permission(new Kind("map"), name, List.of("*"), List.of(), Set.of(actions), deny);
    }

    private static Access access(Permission... rules) {
        return new Access(MEMBER, List.of(rules), false);
    }
}
