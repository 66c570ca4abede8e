package io.filbert.server.config.keys;

import io.filbert.server.config.Permission;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.SecurityConfig.User;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code security} section as {@code check-config} prints it: the realms in use, with their passwords masked. */
final class SecurityWriter {
    private SecurityWriter() {}

    static Map<String, Object> section(SecurityConfig config) {
        Map<String, Object> section = new LinkedHashMap<>();
        section.put("enabled", config.enabled());
        if (!config.enabled()) {
            return section;
        }
        List<Object> realms = new ArrayList<>(List.of(realm("clients", config.clientUsers())));
        section.put("realms", realms);
        section.put("client-authentication", Map.of("realm", "clients"));
        User identity = config.memberIdentity();
        if (identity != null) {
            Map<String, Object> members = realm("members", config.memberUsers());
            members.put("identity", Map.of("username-password", credentials(identity)));
            realms.add(members);
            section.put("member-authentication", Map.of("realm", "members"));
            if (config.secondMemberPassword() != null) {
                section.put("second-member-password", Secret.MASK);
            }
        }
        Map<String, Object> permissions = new LinkedHashMap<>();
        permissions.put("priority-grant", config.priorityGrant());
        Map<String, List<Object>> rules = new LinkedHashMap<>();
        for (Permission permission : config.permissions()) {
            rules.computeIfAbsent(permission.kind().key(), kind -> new ArrayList<>())
                    .add(rule(permission));
        }
        permissions.putAll(rules);
        section.put("client-permissions", permissions);
        return section;
    }

    private static Map<String, Object> realm(String name, List<User> users) {
        List<Object> items = new ArrayList<>();
        for (User user : users) {
            Map<String, Object> item = credentials(user);
            // A copy, because the writer would turn a list that it meets twice into an alias.
            item.put("roles", new ArrayList<>(user.roles()));
            items.add(item);
        }
        Map<String, Object> realm = new LinkedHashMap<>();
        realm.put("name", name);
        realm.put("authentication", Map.of("simple", Map.of("users", items)));
        return realm;
    }

    private static Map<String, Object> credentials(User user) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put("username", user.name());
        item.put("password", Secret.MASK);
        return item;
    }

    private static Map<String, Object> rule(Permission permission) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put("principal", String.join(",", permission.principals()));
        if (!permission.actions().isEmpty()) {
            item.put("name", permission.name());
            item.put(
                    "actions",
                    permission.actions().stream().sorted().map(String::valueOf).toList());
        }
        if (!permission.endpoints().isEmpty()) {
            item.put("endpoints", permission.endpoints());
        }
        if (permission.deny()) {
            item.put("deny", true);
        }
        return item;
    }
}
