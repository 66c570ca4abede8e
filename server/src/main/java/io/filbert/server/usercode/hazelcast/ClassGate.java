package io.filbert.server.usercode.hazelcast;

import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.usercode.UserErrors;
import java.util.function.Predicate;

/**
 * The loader through which Hazelcast's serializers resolve the names that they find in data, and so the place of the
 * allow-list. Hazelcast's own filter would miss {@code DataSerializable}, enums and the interfaces of proxies.
 */
final class ClassGate extends ClassLoader {
    private final UserCodeConfig.AllowList allowList;
    private final Predicate<String> own;

    /** Until then, names come from the operator's file and jars. */
    private volatile boolean armed;

    ClassGate(UserCodeConfig.AllowList allowList, Predicate<String> own) {
        super(ClassGate.class.getClassLoader());
        this.allowList = allowList;
        this.own = own;
    }

    void arm() {
        armed = true;
    }

    void check(String className) {
        if (armed && !allowList.allows(className, own)) {
            throw UserErrors.notAllowed(className);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        // A class that is not there is reported as missing. Loading one runs none of its code.
        Class<?> found = getParent().loadClass(name);
        check(name);
        return found;
    }
}
