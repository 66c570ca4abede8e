package io.filbert.server.inquiry;

import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Permission;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import io.filbert.server.security.Access;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has each member take the users and permissions from its own file again. One whose file is unusable keeps what it has. */
final class Reload implements Topic<Reload.Part> {
    private static final Logger LOG = LoggerFactory.getLogger(Reload.class);
    private static final Route ROUTE = new Route("/reload", true);

    private final Engine engine;
    private final MemberConfig atStart;
    private final Team team;
    private volatile @Nullable Supplier<SecurityConfig> file;

    /** {@code needsRestart} is about the members' own credentials, which are read only at start-up. */
    record Part(int users, int rules, int closedConnections, boolean needsRestart) {}

    Reload(Engine engine, MemberConfig atStart, Team team) {
        this.engine = engine;
        this.atStart = atStart;
        this.team = team;
    }

    void readFrom(Supplier<SecurityConfig> source) {
        file = source;
    }

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public Class<Part> answerType() {
        return Part.class;
    }

    @Override
    public CompletableFuture<Part> answer(Question question) {
        SecurityConfig now = read();
        SecurityConfig old = atStart.security();
        requireCompatible(old, now, atStart.network().seeksPeers());
        requireAdministrator(now);
        engine.parts.users().replace(now);
        boolean needsRestart = !Objects.equals(old.memberIdentity(), now.memberIdentity())
                || !Objects.equals(old.secondMemberPassword(), now.secondMemberPassword())
                || !old.memberUsers().equals(now.memberUsers());
        // A login runs on its worker from start to end, so none slips by with the old rules.
        return team.onEach(worker -> engine.membership().sessionsOf(worker).stream()
                        .mapToInt(session -> session.followUsers() ? 1 : 0)
                        .sum())
                .thenApply(closed -> {
                    Part part = new Part(
                            now.clientUsers().size(),
                            now.permissions().size(),
                            closed.stream().mapToInt(count -> count).sum(),
                            needsRestart);
                    LOG.info(
                            "Reloaded {} users and {} permissions, and closed {} connections",
                            part.users,
                            part.rules,
                            part.closedConnections);
                    return part;
                });
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        return new JsonObject()
                .with(
                        "members",
                        round.answers().entrySet().stream()
                                .map(answer -> new JsonObject()
                                        .with("member", answer.getKey())
                                        .with("users", answer.getValue().users)
                                        .with("permissions", answer.getValue().rules)
                                        .with("closedConnections", answer.getValue().closedConnections)
                                        .with("memberCredentialsNeedRestart", answer.getValue().needsRestart))
                                .toList());
    }

    static void requireCompatible(SecurityConfig old, SecurityConfig now, boolean seeksPeers) {
        if (!old.enabled() || !now.enabled()) {
            throw new IllegalStateException(
                    old.enabled() == now.enabled()
                            ? "its security is off"
                            : "turning security on or off needs a restart of the whole cluster");
        }
        SecurityConfig inForce = new SecurityConfig(
                true,
                now.clientUsers(),
                old.memberIdentity(),
                old.secondMemberPassword(),
                old.memberUsers(),
                now.permissions(),
                now.priorityGrant());
        if (old.hasMemberSecret() && !inForce.hasMemberSecret()) {
            throw new IllegalStateException("a client would have the member password that is in force");
        }
        if (seeksPeers && old.memberIdentity() == null && !passwordsOf(old).equals(passwordsOf(now))) {
            throw new IllegalStateException(
                    "without a member password, members know each other by the clients' passwords, so changing those needs a restart of the whole cluster");
        }
    }

    /** A file that is cut short can be valid, and only an administrator could ask for the reload that mends it. */
    static void requireAdministrator(SecurityConfig now) {
        if (now.clientUsers().stream()
                .noneMatch(user -> new Access(user, rulesOf(user, now), now.priorityGrant()).isAdministrator())) {
            throw new IllegalStateException("no user would have the permission 'all', so nobody could reload again");
        }
    }

    /** At the user's best address, which is taken to have every grant, and only the denials that hold everywhere. */
    private static List<Permission> rulesOf(SecurityConfig.User user, SecurityConfig security) {
        return security.permissions().stream()
                .filter(rule -> !rule.deny() || rule.endpoints().isEmpty())
                .map(rule -> new Permission(
                        rule.kind(), rule.name(), rule.principals(), List.of(), rule.actions(), rule.deny()))
                .filter(rule -> rule.appliesTo(user.roles(), InetAddress.getLoopbackAddress()))
                .toList();
    }

    private static Set<Map.Entry<String, Secret>> passwordsOf(SecurityConfig security) {
        return security.clientUsers().stream()
                .map(user -> Map.entry(user.name(), user.password()))
                .collect(Collectors.toSet());
    }

    private SecurityConfig read() {
        Supplier<SecurityConfig> source = file;
        if (source == null) {
            throw new IllegalStateException("it has no file to read again");
        }
        try {
            return source.get();
        } catch (ConfigException e) {
            throw new IllegalStateException(String.valueOf(e.getMessage()), e);
        }
    }
}
