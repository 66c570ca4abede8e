package io.filbert.server.usercode.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.ManagedContext;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Application;
import java.lang.reflect.Proxy;

/**
 * Gives a {@code HazelcastInstanceAware} object the application's instance, or else one whose every call fails by name.
 * With none, the object would fail with a {@code NullPointerException}, or leave a part of its work out in silence.
 */
final class UserContext implements ManagedContext {
    final HazelcastInstance instance;

    private final Application.Beans beans;

    UserContext(Application.Beans beans) {
        this.beans = beans;
        instance = beans.instance() instanceof HazelcastInstance given ? given : absentInstance();
    }

    @Override
    public Object initialize(Object object) {
        if (object instanceof HazelcastInstanceAware aware) {
            aware.setHazelcastInstance(instance);
        }
        return beans.initialize(object);
    }

    private HazelcastInstance absentInstance() {
        return (HazelcastInstance) Proxy.newProxyInstance(
                HazelcastInstance.class.getClassLoader(),
                new Class<?>[] {HazelcastInstance.class},
                (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals") ? isInstance(arguments[0]) : method.invoke(this);
                    }
                    throw RequestException.unsupported("HazelcastInstance." + method.getName() + " in user code");
                });
    }

    @SuppressWarnings("ReferenceEquality") // It is what equals means for the proxy.
    private boolean isInstance(Object other) {
        return other == instance;
    }
}
