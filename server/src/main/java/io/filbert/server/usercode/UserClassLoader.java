package io.filbert.server.usercode;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads the operator's jars. They see the JDK and none of the member's libraries, so no versions can clash. The classes
 * of the adapter are in the member's jar but are defined here, where Hazelcast's are visible to them.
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

    UserClassLoader(URL[] jars) {
        super("user-code", jars, getPlatformClassLoader());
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
