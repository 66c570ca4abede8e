package io.filbert.e2e;

import static com.google.common.collect.testing.features.CollectionFeature.KNOWN_ORDER;
import static com.google.common.collect.testing.features.CollectionFeature.NON_STANDARD_TOSTRING;
import static com.google.common.collect.testing.features.CollectionFeature.SUPPORTS_ADD;
import static com.google.common.collect.testing.features.CollectionFeature.SUPPORTS_REMOVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ListTestSuiteBuilder;
import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.SetTestSuiteBuilder;
import com.google.common.collect.testing.TestStringListGenerator;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.TestStringSetGenerator;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.ListFeature;
import com.google.common.collect.testing.testers.CollectionAddAllTester;
import com.google.common.collect.testing.testers.CollectionRetainAllTester;
import com.google.common.collect.testing.testers.CollectionToArrayTester;
import com.google.common.collect.testing.testers.ListEqualsTester;
import com.google.common.collect.testing.testers.ListHashCodeTester;
import com.google.common.collect.testing.testers.ListListIteratorTester;
import com.google.common.collect.testing.testers.ListReplaceAllTester;
import com.google.common.collect.testing.testers.ListSubListTester;
import com.google.common.collect.testing.testers.SetEqualsTester;
import com.google.common.collect.testing.testers.SetHashCodeTester;
import io.filbert.e2e.client.GuavaSuite;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.SharedMembers;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Guava's suites for Queue, List and Set, through Hazelcast's client. Left out is what that client decides by itself: it
 * refuses nulls, compares collections by name, and returns iterators and sublists that are read-only copies.
 */
@EndToEnd
final class CollectionSuitesIT {
    private static final List<Method> WITH_NULLS = methods("nullSingleton", CollectionRetainAllTester.class);

    private Client client;

    @BeforeAll
    void connect() {
        client = Client.smart(SharedMembers.filbert());
    }

    @AfterAll
    void disconnect() {
        client.close();
    }

    @Test
    void queue() {
        Queue<String> queue = client.instance().getQueue("guava");
        assertThat(GuavaSuite.run(QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
                            @Override
                            protected Queue<String> create(String[] items) {
                                return fill(queue, items);
                            }
                        })
                        .named("IQueue")
                        .withFeatures(
                                SUPPORTS_ADD, SUPPORTS_REMOVE, KNOWN_ORDER, NON_STANDARD_TOSTRING, CollectionSize.ANY)
                        .suppressing(WITH_NULLS)
                        // The client's queue does not end its items with a null, and Hazelcast's member answers true
                        // here.
                        .suppressing(methods("oversizedArray", CollectionToArrayTester.class))
                        .suppressing(methods("supportedNothing", CollectionAddAllTester.class))
                        .createTestSuite()))
                .isGreaterThan(150);
    }

    @Test
    void set() {
        Set<String> set = client.instance().getSet("guava");
        assertThat(GuavaSuite.run(SetTestSuiteBuilder.using(new TestStringSetGenerator() {
                            @Override
                            protected Set<String> create(String[] items) {
                                return fill(set, items);
                            }
                        })
                        .named("ISet")
                        .withFeatures(SUPPORTS_ADD, SUPPORTS_REMOVE, NON_STANDARD_TOSTRING, CollectionSize.ANY)
                        .suppressing(WITH_NULLS)
                        .suppressing(methods("", SetEqualsTester.class, SetHashCodeTester.class))
                        .createTestSuite()))
                .isGreaterThan(150);
    }

    @Test
    void list() {
        List<String> list = client.instance().getList("guava");
        assertThat(GuavaSuite.run(ListTestSuiteBuilder.using(new TestStringListGenerator() {
                            @Override
                            protected List<String> create(String[] items) {
                                return fill(list, items);
                            }
                        })
                        .named("IList")
                        .withFeatures(
                                SUPPORTS_ADD,
                                SUPPORTS_REMOVE,
                                ListFeature.SUPPORTS_SET,
                                ListFeature.SUPPORTS_ADD_WITH_INDEX,
                                ListFeature.SUPPORTS_REMOVE_WITH_INDEX,
                                NON_STANDARD_TOSTRING,
                                CollectionSize.ANY)
                        .suppressing(WITH_NULLS)
                        .suppressing(methods(
                                "", ListEqualsTester.class, ListHashCodeTester.class, ListReplaceAllTester.class))
                        .suppressing(methods("fullyModifiable", ListListIteratorTester.class))
                        .suppressing(methods("Affects|entireList", ListSubListTester.class))
                        .createTestSuite()))
                .isGreaterThan(250);
    }

    private static <C extends Collection<String>> C fill(C collection, String[] items) {
        collection.clear();
        collection.addAll(Arrays.asList(items));
        return collection;
    }

    /** Those whose names have a match of the expression. */
    private static List<Method> methods(String names, Class<?>... testers) {
        return Arrays.stream(testers)
                .flatMap(tester -> Arrays.stream(tester.getDeclaredMethods()))
                .filter(method ->
                        Pattern.compile(names).matcher(method.getName()).find())
                .toList();
    }
}
