package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.StoredObject;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.file.Configs;
import io.filbert.server.peer.SeedWait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Walks every message type, as users who have nothing, everything, or everything but one action. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PermissionsTest {
    private static final int OVERLOAD = 20;
    private static final int DENIED = 64;
    private static final List<String> ACTIONS = List.of(
            "create",
            "destroy",
            "read",
            "put",
            "remove",
            "lock",
            "listen",
            "index",
            "aggregate",
            "projection",
            "intercept");

    /** By words in a type's name, the first that fits. These are the actions that Hazelcast's members ask for. */
    private static final List<String> RULES = List.of(
            "BACKUP_(READ|CUT|CATALOG)|RESTORE_=read,put,destroy,config",
            "CREATE_PROX|CACHE_CREATE_CONFIG=create",
            "CACHE_GET_CONFIG=read",
            "CACHE_ENTRY_PROCESSOR=read,put,remove",
            "CACHE_GET_AND_REMOVE=read,remove",
            "CACHE_GET_AND_REPLACE=read,put",
            "CACHE_LOAD_ALL=read",
            "CACHE_SET_EXPIRY=remove",
            "DESTROY_PROXY=destroy",
            "TOPIC_PUBLISH=publish",
            "LISTENER=listen",
            "INTERCEPTOR=intercept",
            "DESTROY_CP_OBJECT=destroy",
            "LOCK_OWNERSHIP=read",
            "LOCK=lock",
            "_CONFIG=config",
            "CP_SESSION=",
            "SEMAPHORE_(ACQUIRE|DRAIN)=acquire",
            "SEMAPHORE_(INIT|RELEASE|CHANGE)=release",
            "NEW_ID|PN_COUNTER_ADD|ATOMIC_.*(ALTER|ADD|SET)|LATCH_(COUNT_DOWN|TRY_SET)=modify",
            "RINGBUFFER_ADD=put",
            "QUEUE_(OFFER|PUT|ADD_ALL)|^(SET|LIST)_(ADD|SET)=add",
            "QUEUE_(POLL|TAKE|DRAIN)|COMPARE_AND_(REMOVE|RETAIN)=remove",
            "EXECUTE|SUBMIT=put,remove",
            "ADD_INDEX=index",
            "AGGREGATE=aggregate",
            "PROJECT=projection",
            "MAP_LOAD|REMOVE|DELETE|EVICT|CLEAR|SET_TTL=remove",
            "PUT|MAP_SET|REPLACE|FLUSH|IMPORT_ADD=put",
            ".=read");

    /** They serve the connection itself, and show no key and no value. */
    private static final Pattern FREE = Pattern.compile(
            "CLIENT_(?!CREATE_PROX|DESTROY).*|TRANSACTION_.*|(MAP|CACHE)_FETCH_NEAR_CACHE_INVALIDATION_METADATA"
                    + "|.*(CREATE_CP_GROUP|THREAD_ID|SEMAPHORE_TYPE|REPLICA_COUNT)");

    private final Member member = Member.start(
            Configs.parse("""
            filbert:
              cluster-name: test
              network: {port: 0, max-connections: 20, join: {tcp-ip: {enabled: false}}}
              native-memory: {capacity: 16 MB}
              security:
                realms:
                  - name: apps
                    authentication:
                      simple:
                        users:
                          - {username: nobody, password: pw}
                          - {username: admin, password: pw, roles: admin}
                          - {username: shop, password: pw, roles: "x,shop-1"}
                          - {username: far, password: pw, roles: far}
                          - {username: no-publish, password: pw, roles: [admin, no-publish]}
                          - {username: no-modify, password: pw, roles: [admin, no-modify]}
                          - {username: no-acquire, password: pw, roles: [admin, no-acquire]}
                          - {username: no-release, password: pw, roles: [admin, no-release]}
                          - {username: no-add, password: pw, roles: [admin, no-add]}
                          - {username: no-config, password: pw, roles: [admin, no-config]}
            %s
                client-authentication: {realm: apps}
                client-permissions:
                  all: [{principal: admin}, {principal: far, endpoints: ["10.*.*.*"]}]
                  config: {principal: no-config, deny: true}
                  queue: &items
                    - {principal: no-add, actions: add, deny: true}
                    - {principal: no-remove, actions: remove, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                    - {principal: no-listen, actions: listen, deny: true}
                  set: *items
                  list: *items
                  multimap:
                    - {principal: no-put, actions: put, deny: true}
                    - {principal: no-remove, actions: remove, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                    - {principal: no-listen, actions: listen, deny: true}
                    - {principal: no-lock, actions: lock, deny: true}
                  flake-id-generator: {principal: no-modify, actions: modify, deny: true}
                  pn-counter: &counting
                    - {principal: no-modify, actions: modify, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                  atomic-long: *counting
                  atomic-reference: *counting
                  countdown-latch: *counting
                  lock:
                    - {principal: no-lock, actions: lock, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                    - {principal: no-destroy, name: "no-*OBJECT", actions: destroy, deny: true}
                  semaphore:
                    - {principal: no-acquire, actions: acquire, deny: true}
                    - {principal: no-release, actions: release, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                  ring-buffer:
                    - {principal: no-put, actions: put, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                  cache:
                    - {principal: no-create, actions: create, deny: true}
                    - {principal: no-put, actions: put, deny: true}
                    - {principal: no-remove, actions: remove, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                    - {principal: no-listen, actions: listen, deny: true}
                  replicatedmap:
                    - {principal: no-put, actions: put, deny: true}
                    - {principal: no-remove, actions: remove, deny: true}
                    - {principal: no-read, actions: read, deny: true}
                    - {principal: no-listen, actions: listen, deny: true}
                  topic:

                    - {principal: no-publish, actions: publish, deny: true}
                    - {principal: no-listen, actions: listen, deny: true}
                  map:
                    - {name: "ma*", principal: "shop-*", actions: [read]}
            %s
            """.formatted(
                            lines("              - {username: no-%1$s, password: pw, roles: [admin, no-%1$s]}"),
                            lines("        - {principal: no-%1$s, actions: %1$s, deny: true}"))),
            new SeedWait(),
            false);

    @AfterAll
    void stop() {
        member.close();
    }

    @Test
    void everyTypeIsFreeOrUnsupportedOrNeedsItsAction() throws IOException {
        for (MessageType type : MessageType.values()) {
            if (type.name().startsWith("CLIENT_AUTHENTICATION")) {
                continue;
            }
            Reply toNobody = call("nobody", type);
            // A take or a read that is allowed would wait for ever.
            Reply toAdmin = call(
                    "admin",
                    type == MessageType.QUEUE_TAKE || type == MessageType.RINGBUFFER_READ_ONE
                            ? MessageType.QUEUE_PEEK
                            : type);
            assertThat(toAdmin.errorCode()).as("%s for an admin", type).isNotEqualTo(DENIED);
            if (FREE.matcher(type.name()).matches() || toNobody.errorCode() == Reply.UNSUPPORTED_OPERATION) {
                assertThat(toNobody.errorCode()).as(type.name()).isEqualTo(toAdmin.errorCode());
                continue;
            }
            String actions = RULES.stream()
                    .map(rule -> rule.split("=", -1))
                    .filter(rule ->
                            Pattern.compile(rule[0]).matcher(type.name()).find())
                    .findFirst()
                    .orElseThrow()[1];
            assertThat(toNobody.errorCode()).as("%s for nobody", type).isEqualTo(DENIED);
            for (String action : actions.isEmpty() ? new String[0] : actions.split(",", -1)) {
                assertThat(call("no-" + action, type).errorCode())
                        .as("%s without %s", type, action)
                        .isEqualTo(DENIED);
            }
        }
    }

    @Test
    void aRuleCoversItsNamesRolesAndAddressesAlone() throws IOException {
        try (Connection shop = connect("shop", "pw");
                Connection far = connect("far", "pw")) {
            shop.call(Wire.get(1, "map", Wire.data("k"))).requireSuccess();
            assertThat(shop.call(Wire.set(2, "map", Wire.data("k"), Wire.data("v")))
                            .errorCode())
                    .isEqualTo(DENIED);
            assertThat(shop.call(Wire.get(3, "other", Wire.data("k"))).errorCode())
                    .isEqualTo(DENIED);
            assertThat(far.call(Wire.get(4, "other", Wire.data("k"))).errorCode())
                    .isEqualTo(DENIED);
        }
        assertThat(member.engine().objects().all())
                .extracting(StoredObject::name)
                .doesNotContain("other");
    }

    @Test
    void theCallsOnProxiesDoNotPassACpObjectsRulesBy() throws IOException {
        for (MessageType type : List.of(MessageType.CLIENT_CREATE_PROXY, MessageType.CLIENT_DESTROY_PROXY)) {
            List<Frame> request =
                    Calls.request(type, 1, -1, Frame.of("no-OBJECT@default"), Frame.of("hz:raft:lockService"));
            try (Connection restricted = connect("no-destroy", "pw");
                    Connection admin = connect("admin", "pw")) {
                assertThat(restricted.call(request).errorCode()).as(type.name()).isEqualTo(DENIED);
                admin.call(request).requireSuccess();
            }
        }
    }

    @Test
    void aConnectionGetsThreeGuesses() throws IOException {
        try (Connection guesser = new Connection(member.address(), null)) {
            assertThat(guesser.call(logIn("admin", "wrong")).firstByte()).isOne();
            assertThat(guesser.call(logIn("unknown", "pw")).firstByte()).isOne();
            assertThat(guesser.call(Wire.authentication(TestMember.CLUSTER, "test"))
                            .firstByte())
                    .isOne();
            assertThatThrownBy(() -> guesser.call(logIn("admin", "pw"))).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aClientBeyondTheLimitIsRefusedUntilAnotherLeaves() throws IOException {
        TestMember.await(
                "nobody is connected", () -> member.engine().membership().connectionCount() == 0);
        List<Connection> connections = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            connections.add(connect("admin", "pw"));
        }
        try (Connection late = new Connection(member.address(), null)) {
            assertThat(late.call(logIn("admin", "pw")).errorCode()).isEqualTo(OVERLOAD);
            for (Connection connection : connections) {
                connection.close();
            }
            TestMember.await(
                    "nobody is connected", () -> member.engine().membership().connectionCount() == 0);
            assertThat(late.call(logIn("admin", "pw")).firstByte()).isZero();
        }
    }

    /** The map has a new name each time, and the other parameters need not be right: the check comes first. */
    private Reply call(String user, MessageType type) throws IOException {
        List<Frame> request = Calls.request(type, 1, 0, Frame.of(user + type), Frame.of(Calls.MAP_SERVICE));
        if (type == MessageType.CACHE_CREATE_CONFIG) {
            request.addAll(1, List.of(Frame.marker(Wire.BEGIN_STRUCTURE), Frame.of("fixed part")));
        }
        if (type.name().matches("(FENCED|ATOMIC|SEMAPHORE|COUNT_DOWN|CP)_.*")
                && !FREE.matcher(type.name()).matches()) {
            request = Wire.request(
                    type.id(),
                    1,
                    -1,
                    new byte[48],
                    Frame.marker(Wire.BEGIN_STRUCTURE),
                    Frame.of(new byte[16]),
                    Frame.of("group"),
                    Frame.marker(Wire.END_STRUCTURE),
                    Frame.of(type == MessageType.CP_GROUP_DESTROY_CP_OBJECT ? "hz:raft:lockService" : user + type),
                    Frame.of(user + type));
        }
        if (type == MessageType.CLIENT_CREATE_PROXIES) {
            request.add(1, Frame.marker(Wire.BEGIN_STRUCTURE));
            request.add(Frame.marker(Wire.END_STRUCTURE));
        }
        TestMember.await("there is room", () -> member.engine().membership().connectionCount() < 10);
        try (Connection connection = connect(user, "pw")) {
            Reply reply = connection.call(request);
            while ((reply.frames().get(0).flags() & Frames.EVENT) != 0) {
                reply = connection.receive();
            }
            return reply;
        }
    }

    private Connection connect(String user, String password) throws IOException {
        return new Connection(member.address(), logIn(user, password));
    }

    private static List<Frame> logIn(String user, String password) {
        List<Frame> request = new ArrayList<>(Wire.authentication(TestMember.CLUSTER, "test"));
        request.set(2, Frame.of(user));
        request.set(3, Frame.of(password));
        return request;
    }

    private static String lines(String format) {
        return ACTIONS.stream().map(format::formatted).collect(Collectors.joining("\n"));
    }
}
