package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import com.google.common.collect.testing.testers.MapEqualsTester;
import com.google.common.collect.testing.testers.MapHashCodeTester;
import com.google.common.collect.testing.testers.MapToStringTester;
import io.filbert.client.IMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;

/** Guava's tests of a general-purpose {@code ConcurrentMap}, without those of equals, hashCode and toString. */
public final class GuavaSuite {
    private GuavaSuite() {}

    /** Returns the number of tests that have passed. */
    static int run(IMap<String, String> map) {
        TestSuite suite = ConcurrentMapTestSuiteBuilder.using(new TestStringMapGenerator() {
                    @Override
                    protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        map.clear();
                        Arrays.stream(entries).forEach(entry -> map.set(entry.getKey(), entry.getValue()));
                        return map;
                    }
                })
                .named("IMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE, CollectionFeature.SUPPORTS_ITERATOR_REMOVE, CollectionSize.ANY)
                .suppressing(
                        Stream.<Class<?>>of(MapEqualsTester.class, MapHashCodeTester.class, MapToStringTester.class)
                                .flatMap(tester -> Arrays.stream(tester.getDeclaredMethods()))
                                .toList())
                .createTestSuite();
        return run(suite);
    }

    /** Likewise for any of Guava's suites. */
    public static int run(TestSuite suite) {
        List<String> failures = new ArrayList<>();
        run(suite, failures);
        assertThat(failures).isEmpty();
        return suite.countTestCases();
    }

    static void run(junit.framework.Test test, List<String> failures) {
        if (test instanceof TestSuite suite) {
            Collections.list(suite.tests()).forEach(child -> run(child, failures));
            return;
        }
        try {
            ((TestCase) test).runBare();
        } catch (Throwable failure) {
            failures.add(test + ": " + failure + "\n");
        }
    }
}
