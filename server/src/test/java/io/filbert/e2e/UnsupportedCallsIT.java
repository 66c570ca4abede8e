package io.filbert.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.SharedMembers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A call that Filbert lacks fails with an error that names it. The time-outs catch errors that a client retries. */
@EndToEnd
final class UnsupportedCallsIT {

    private final List<LifecycleEvent> connectionEvents = new CopyOnWriteArrayList<>();
    private Client client;
    private IMap<String, String> map;

    @BeforeAll
    void connect() {
        client = Client.connect(Client.config(SharedMembers.filbert(), RoutingMode.ALL_MEMBERS));
        map = client.map("unsupported");
        map.set("k", "v");
        client.instance().getLifecycleService().addLifecycleListener(event -> {
            if (event.getState() == LifecycleEvent.LifecycleState.CLIENT_DISCONNECTED) {
                connectionEvents.add(event);
            }
        });
    }

    @AfterEach
    void nothingChangedAndTheConnectionLives() {
        assertThat(new HashMap<>(map)).isEqualTo(Map.of("k", "v"));
        assertThat(connectionEvents).isEmpty();
    }

    @AfterAll
    void disconnect() {
        map.destroy();
        client.close();
    }

    Stream<Arguments> unsupportedCalls() {
        HazelcastInstance instance = client.instance();
        return Stream.of(
                call("removeInterceptor", "interceptor", () -> map.removeInterceptor("x")),
                call(
                        "a write in a transaction",
                        "TransactionalMap",
                        () -> instance.executeTransaction(
                                context -> context.getMap(map.getName()).put("k", "w"))),
                call(
                        "a read in a transaction",
                        "TransactionalMap",
                        () -> instance.executeTransaction(
                                context -> context.getMap(map.getName()).size())),
                call("SQL", "sql", () -> instance.getSql().execute("SELECT 1").close()));
    }

    @ParameterizedTest
    @MethodSource("unsupportedCalls")
    @Timeout(20)
    void failsAndNamesTheCall(String name, ThrowingCallable call) {
        assertThatThrownBy(call).satisfies(thrown -> assertFailure(thrown, UnsupportedOperationException.class, name));
    }

    @Test
    @Timeout(20)
    void anEmptyTransactionIsServed() {
        String result = client.instance().executeTransaction(context -> "committed");
        assertThat(result).isEqualTo("committed");
        var context = client.instance().newTransactionContext();
        context.beginTransaction();
        assertThat(context.getTxnId()).isNotNull();
        context.rollbackTransaction();
    }

    Stream<Arguments> entryProcessors() {
        EntryProcessor<String, String, String> processor = entry -> entry.setValue("x");
        String name = "UnsupportedCallsIT.*user-code.directory";
        return Stream.of(
                call("executeOnKey", name, () -> map.executeOnKey("k", processor)),
                call("executeOnKeys", name, () -> map.executeOnKeys(Set.of("k"), processor)),
                call("executeOnEntries", name, () -> map.executeOnEntries(processor)),
                call("with a predicate", name, () -> map.executeOnEntries(processor, Predicates.alwaysTrue())),
                call(
                        "submitToKey",
                        name,
                        () -> map.submitToKey("k", processor)
                                .toCompletableFuture()
                                .join()));
    }

    /** Frameworks take this error to mean that the member lacks their classes, and do the work themselves. */
    @ParameterizedTest
    @MethodSource("entryProcessors")
    @Timeout(20)
    void entryProcessorsGetASerializationError(String name, ThrowingCallable call) {
        assertThatThrownBy(call)
                .satisfies(thrown -> assertFailure(thrown, HazelcastSerializationException.class, name));
    }

    @Test
    @Timeout(20)
    void aQueryOnValuesOfAnUnknownClassNamesIt() {
        IMap<String, Object> objects = client.map("unsupported-objects");
        objects.set("k", new AtomicLong());
        assertThatThrownBy(() -> objects.keySet(Predicates.equal("value", 0)))
                .satisfies(thrown -> assertFailure(
                        thrown, HazelcastSerializationException.class, "AtomicLong.*user-code.directory"));
        objects.destroy();
    }

    /** The client wraps some errors, so this looks through the causes. */
    private static void assertFailure(Throwable thrown, Class<? extends Throwable> type, String name) {
        Throwable cause = thrown;
        while (!type.isInstance(cause) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        assertThat(cause).isInstanceOf(type);
        assertThat(cause.getMessage()).containsPattern(Pattern.compile(name, Pattern.CASE_INSENSITIVE));
    }

    private static Arguments call(String title, String namePattern, ThrowingCallable call) {
        return argumentSet(title, namePattern, call);
    }
}
