package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.Hazelcast;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** A client's stand-in for an entry processor. The real class, of the same name, exists only on {@link #member}. */
public record Append(String suffix) implements Serializable {
    private static final String SOURCE = """
            package io.filbert.e2e.client;

            public record Append(String suffix) implements com.hazelcast.map.EntryProcessor<Object, String, String>,
                    java.util.function.BiFunction<Object, String, String>, com.hazelcast.map.MapInterceptor {
                public Object interceptGet(Object value) { return null; }
                public Object interceptPut(Object old, Object value) { return null; }
                public Object interceptRemove(Object value) { return null; }
                public void afterGet(Object value) {}
                public void afterPut(Object value) {}
                public void afterRemove(Object value) {}
                public String process(java.util.Map.Entry<Object, String> entry) {
                    String old = entry.getValue();
                    entry.setValue(apply(entry.getKey(), old));
                    return old;
                }

                public String apply(Object key, String value) {
                    return value == null ? suffix : value + suffix;
                }
            }
            """;

    private static MemberProcess member;

    /** A member with the real class as its user code, started on first use. */
    public static synchronized MemberProcess member() throws Exception {
        if (member == null) {
            Path work = Checkout.newWorkDirectory("append");
            Path jars = Files.createDirectory(work.resolve("jars"));
            Path hazelcast = Path.of(Hazelcast.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            Files.createSymbolicLink(jars.resolve("hazelcast.jar"), hazelcast);
            run(
                    "javac",
                    "-proc:none",
                    "-cp",
                    hazelcast,
                    "-d",
                    work,
                    Files.writeString(work.resolve("Append.java"), SOURCE));
            run("jar", "cf", jars.resolve("append.jar"), "-C", work, "io");
            member = MemberSpec.filbert()
                    .settings("user-code: {directory: " + jars + "}")
                    .settings("serialization: {java-serialization-filter: {whitelist: {prefix: [io.filbert.e2e.]}}}")
                    .start();
        }
        return member;
    }

    private static void run(String tool, Object... arguments) {
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
