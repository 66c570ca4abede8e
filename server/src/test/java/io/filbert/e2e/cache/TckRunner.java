package io.filbert.e2e.cache;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.manipulation.Filter;

/** Runs the JSR 107 TCK, in a JVM of its own because that opens and closes the JVM's one caching provider. */
final class TckRunner {
    /** They look for the member's MBeans in the client's JVM. */
    private static final List<String> NEED_MBEANS = List.of(
            "CacheMBStatisticsBeanTest\\..*",
            "CacheMXBeanTest\\.test(CacheMXBean|CustomConfiguration)",
            "CacheManagerManagementTest\\.test(?!NoEntriesWhenNoCaches).*",
            "CacheExpiryTest\\.testCacheStatisticsRemoveAll(NoneExpired)?");

    private TckRunner() {}

    /** Its argument is the jar of the tests. */
    public static void main(String[] args) throws Exception {
        List<Class<?>> classes = new ArrayList<>();
        try (JarFile jar = new JarFile(args[0])) {
            for (String file : jar.stream().map(JarEntry::getName).sorted().toList()) {
                // The annotations are no part of a provider, but of CDI or Spring.
                if (file.endsWith("Test.class") && !file.contains("/annotation/")) {
                    classes.add(Class.forName(file.replace(".class", "").replace('/', '.')));
                }
            }
        }
        Set<String> excluded = new HashSet<>();
        Result result = new JUnitCore()
                .run(Request.classes(classes.toArray(Class<?>[]::new)).filterWith(new Filter() {
                    @Override
                    public boolean shouldRun(Description test) {
                        String name = test.getClassName().replaceAll(".*\\.", "") + "." + test.getMethodName();
                        if (test.isTest() && NEED_MBEANS.stream().anyMatch(name::matches)) {
                            excluded.add(name);
                            return false;
                        }
                        return true;
                    }

                    @Override
                    public String describe() {
                        return "all that need no MBeans";
                    }
                }));
        result.getFailures()
                .forEach(
                        failure -> System.out.println("FAILED " + failure.getTestHeader() + ": " + failure.getTrace()));
        System.out.printf(
                "TCK: %d passed, %d failed, %d excluded%n",
                result.getRunCount() - result.getFailureCount(), result.getFailureCount(), excluded.size());
        System.exit(0);
    }
}
