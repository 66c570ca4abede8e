package io.filbert.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Runs a test class against the last release of Hazelcast whose free client has the CP structures. The class and the others in
 * its package are loaded a second time, beside that jar, and each of its methods runs on such a twin. The harness stays outside,
 * so no object of Hazelcast's may be passed to it.
 */
public final class OlderHazelcast implements InvocationInterceptor {
    private static final String VERSION = "5.4.0";
    private static final String PACKAGE = "io.filbert.e2e.cp.";

    private static ClassLoader loader;

    private Object twin;

    /** Fetches it on first use, as {@link OtherLanguage} does its clients. */
    public static synchronized Path jar() {
        Path directory = Checkout.root().resolve("server/target/clients/java");
        Path jar = directory.resolve("hazelcast-" + VERSION + ".jar");
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(directory).resolve("lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            lock.lock();
            if (!Files.exists(jar)) {
                Commands.run(
                        Duration.ofSeconds(150),
                        Map.of(),
                        List.of(
                                "mvn",
                                "-q",
                                "-B",
                                "-N",
                                "-f",
                                Checkout.root().resolve("pom.xml").toString(),
                                "dependency:copy",
                                "-Dartifact=com.hazelcast:hazelcast:" + VERSION,
                                "-DoutputDirectory=" + directory));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jar;
    }

    @Override
    public void interceptBeforeAllMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOnTwin(call, method);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOnTwin(call, method);
    }

    @Override
    public void interceptAfterAllMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOnTwin(call, method);
    }

    private void runOnTwin(Invocation<Void> call, ReflectiveInvocationContext<Method> method) throws Throwable {
        call.skip();
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader());
        try {
            Class<?> type = loader().loadClass(method.getTargetClass().getName());
            if (!type.isInstance(twin)) {
                twin = ReflectionSupport.newInstance(type);
            }
            Method same = ReflectionSupport.findMethod(
                            type,
                            method.getExecutable().getName(),
                            method.getExecutable().getParameterTypes())
                    .orElseThrow();
            ReflectionSupport.invokeMethod(same, twin, method.getArguments().toArray());
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    private static synchronized ClassLoader loader() throws IOException {
        if (loader == null) {
            URL tests =
                    OlderHazelcast.class.getProtectionDomain().getCodeSource().getLocation();
            loader =
                    new URLClassLoader(
                            new URL[] {jar().toUri().toURL(), tests}, OlderHazelcast.class.getClassLoader()) {
                        @Override
                        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                            if (!name.startsWith("com.hazelcast.") && !name.startsWith(PACKAGE)) {
                                return super.loadClass(name, resolve);
                            }
                            synchronized (getClassLoadingLock(name)) {
                                Class<?> loaded = findLoadedClass(name);
                                return loaded != null ? loaded : findClass(name);
                            }
                        }

                        @Override
                        public URL getResource(String name) {
                            return name.contains("hazelcast") ? findResource(name) : super.getResource(name);
                        }

                        @Override
                        public Enumeration<URL> getResources(String name) throws IOException {
                            return name.contains("hazelcast") ? findResources(name) : super.getResources(name);
                        }
                    };
        }
        return loader;
    }
}
