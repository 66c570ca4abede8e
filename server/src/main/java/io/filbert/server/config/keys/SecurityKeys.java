package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.unserved;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.listOf;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.map.Maps;
import io.filbert.server.config.BindAddress;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.config.Secret;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.Structures;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** The keys under {@code security}. {@link SecurityBuilder} gives them their meaning. */
public final class SecurityKeys {
    private static final String REALM = "security/realms/-/";
    private static final String SIMPLE = REALM + "authentication/simple/";
    private static final String PERMISSIONS = "security/client-permissions/";

    // spotless:off
    public final ConfigKey<Void> section = blocks("security");
    public final ConfigKey<Boolean> enabled = key("security/enabled", Values::flag);
    public final ConfigKey<Secret> solePassword = key("security/password", Values::secret);
    final ConfigKey<Secret> memberPassword = key("security/member-password", Values::secret);
    final ConfigKey<Secret> secondMemberPassword = key("security/second-member-password", Values::secret);

    final ConfigKey<Void> realms = blocks("security/realms/-");
    final ConfigKey<String> realmName = key(REALM + "name", Values::text);
    final ConfigKey<String> roleSeparator = key(SIMPLE + "role-separator", Values::text);
    final ConfigKey<Void> users = blocks(SIMPLE + "users/-");
    final ConfigKey<String> username = key(SIMPLE + "users/-/username", Values::text);
    final ConfigKey<Secret> password = key(SIMPLE + "users/-/password", Values::secret);
    final ConfigKey<List<String>> roles = key(SIMPLE + "users/-/roles", SecurityKeys::texts);
    final ConfigKey<String> identityName = key(REALM + "identity/username-password/username", Values::text);
    final ConfigKey<Secret> identityPassword = key(REALM + "identity/username-password/password", Values::secret);

    final ConfigKey<String> clientRealm = key("security/client-authentication/realm", Values::text);
    final ConfigKey<String> memberRealm = key("security/member-authentication/realm", Values::text);

    final ConfigKey<Boolean> priorityGrant = key(PERMISSIONS + "priority-grant", Values::flag);
    final List<Rule> rules = rules();

    SecurityKeys() {
        noEffect("security/", "client-block-unmapped-actions", "a call without a permission of its own is always refused");
        noEffect(PERMISSIONS, "on-join-operation", "each member applies the permissions in its own file");
        unserved(PERMISSIONS, "transaction queue multimap cache list set cardinality-estimator vector-collection");
        unserved(PERMISSIONS, "cpmap executor-service durable-executor-service scheduled-executor");
        unserved(PERMISSIONS, "user-code-deployment user-code-namespace job connector sql");

        unsupported(REALM + "authentication/", "ldap kerberos jaas tls", "list the users under authentication.simple");
        unsupported(SIMPLE, "skip-identity skip-endpoint skip-role", "remove it");
        unsupported(REALM + "identity/", "kerberos token credentials-factory", "use identity.username-password");
        unsupported(REALM, "access-control-service", "remove it");
        unsupported("security/", "client-permission-policy security-interceptors", "write the rules under client-permissions");
    }
    // spotless:on

    /**
     * The keys of one kind of permission.
     *
     * @param name null for the kinds that cover no named things
     * @param actions likewise
     */
    record Rule(
            Kind kind,
            ConfigKey<Void> items,
            @Nullable ConfigKey<String> name,
            ConfigKey<String> principal,
            ConfigKey<List<String>> endpoints,
            @Nullable ConfigKey<List<Action>> actions,
            ConfigKey<Boolean> deny) {

        private static Rule of(Kind kind, Set<Action> actions) {
            String item = PERMISSIONS + kind + "/-";
            return new Rule(
                    kind,
                    blocks(item),
                    actions.isEmpty() ? null : key(item + "/name", Values::text),
                    key(item + "/principal", Values::text),
                    key(item + "/endpoints", listOf(BindAddress::checkPattern)),
                    actions.isEmpty() ? null : key(item + "/actions", actionsOf(actions)),
                    key(item + "/deny", Values::flag));
        }
    }

    private static List<Rule> rules() {
        List<Rule> rules = new ArrayList<>();
        List.of(Kind.ALL, Kind.CONFIG, Kind.MANAGEMENT).forEach(kind -> rules.add(Rule.of(kind, Set.of())));
        EnumSet<Action> notOfMaps =
                EnumSet.of(Action.PUBLISH, Action.ADD, Action.MODIFY, Action.ACQUIRE, Action.RELEASE);
        rules.add(Rule.of(Kind.of(Maps.TYPE), EnumSet.complementOf(notOfMaps)));
        for (StructureType structure : Structures.TYPES) {
            Set<Action> actions = EnumSet.of(Action.ALL, Action.CREATE, Action.DESTROY);
            actions.addAll(structure.actions());
            if (!structure.actions().isEmpty()) {
                rules.add(Rule.of(Kind.of(structure.type()), actions));
            }
        }
        return rules;
    }

    private static Function<Node, List<Action>> actionsOf(Set<Action> known) {
        Function<Node, Action> action = oneOf(List.copyOf(known));
        return node -> itemsOf(node).stream().map(action).toList();
    }

    /** Unlike {@link Values#listOf}, this leaves commas alone: the realm says what separates roles. */
    private static List<String> texts(Node node) {
        List<String> texts = new ArrayList<>();
        itemsOf(node).forEach(item -> texts.add(Values.text(item)));
        return texts;
    }

    private static List<Node> itemsOf(Node node) {
        return node instanceof SequenceNode list ? list.getValue() : List.of(node);
    }
}
