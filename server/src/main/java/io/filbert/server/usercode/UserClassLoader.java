package io.filbert.server.usercode;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads the operator's jars. They see the JDK and none of the member's libraries, so no versions can clash. The classes
 * of the adapter are in the member's jar but are defined here, where Hazelcast's are visible to them.
 *
 * <p>In an application, that application's loader is the parent, and so supplies Hazelcast's classes and the user code.
 */
final class UserClassLoader extends URLClassLoader {
    static final String ADAPTER_PACKAGE = "io.filbert.server.usercode.hazelcast.";

    /** What the adapter shares with the member. */
    private static final List<String> SHARED =
            List.of("io.filbert.server.", "io.filbert.protocol.", "io.filbert.query.");

    private static final ClassLoader MEMBER = UserClassLoader.class.getClassLoader();

    static {
        registerAsParallelCapable();
    }

    UserClassLoader(URL[] jars, ClassLoader parent) {
        super("user-code", jars, parent);
    }

    /** An application's loader has the adapter too, but a copy from there might not see all that this loader sees. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(ADAPTER_PACKAGE)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!name.startsWith(ADAPTER_PACKAGE)) {
            return SHARED.stream().anyMatch(name::startsWith) ? MEMBER.loadClass(name) : super.findClass(name);
        }
        try (InputStream in = MEMBER.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] code = in.readAllBytes();
            return defineClass(name, code, 0, code.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
