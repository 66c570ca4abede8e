package io.filbert.embedded;

import io.filbert.failure.Fatal;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.Slf4JLoggerFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Sets up this jar's private copy of Netty, as the launcher does for a process. Netty catches whatever a task throws, logs
 * it and goes on, so only its log learns of a {@link Fatal} error there.
 */
final class LibraryLog extends InternalLoggerFactory {
    private LibraryLog() {}

    static void install() {
        setDefaultFactory(new LibraryLog());
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    @Override
    protected InternalLogger newInstance(String name) {
        InternalLogger log = ((Slf4JLoggerFactory) Slf4JLoggerFactory.INSTANCE).newInstance(name);
        // On a host with only loopback it warns of having no hardware address, which only goes into channel ids.
        boolean muted = name.endsWith(".MacAddressUtil");
        return (InternalLogger) Proxy.newProxyInstance(
                InternalLogger.class.getClassLoader(),
                new Class<?>[] {InternalLogger.class},
                (proxy, method, arguments) -> call(log, muted, method, arguments));
    }

    private static @Nullable Object call(
            InternalLogger log, boolean muted, Method method, Object @Nullable [] arguments)
            throws ReflectiveOperationException {
        if (arguments != null
                && (method.getName().equals("warn") || method.getName().equals("error"))) {
            Object last = arguments[arguments.length - 1];
            if (last instanceof Object[] more && more.length > 0) {
                last = more[more.length - 1];
            }
            if (last instanceof Throwable thrown) {
                Fatal.stopIfFatal(thrown);
            }
            if (muted) {
                return null;
            }
        }
        return method.invoke(log, arguments);
    }
}
