package io.filbert.server.usercode.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.Member;
import com.hazelcast.cluster.impl.MemberImpl;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.EntryEventType;
import com.hazelcast.internal.serialization.InternalSerializationService;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.map.MapEvent;
import com.hazelcast.map.MapInterceptor;
import com.hazelcast.map.impl.DataAwareEntryEvent;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryEvictedListener;
import com.hazelcast.map.listener.EntryExpiredListener;
import com.hazelcast.map.listener.EntryLoadedListener;
import com.hazelcast.map.listener.EntryMergedListener;
import com.hazelcast.map.listener.EntryRemovedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import com.hazelcast.map.listener.MapClearedListener;
import com.hazelcast.map.listener.MapEvictedListener;
import com.hazelcast.map.listener.MapListener;
import com.hazelcast.version.MemberVersion;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.usercode.Callbacks;
import java.lang.reflect.Constructor;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls interceptors and entry listeners that were written against Hazelcast's API. */
record HazelcastCallbacks(HazelcastAdapter adapter, InternalSerializationService serialization, ClassLoader jars)
        implements Callbacks {
    @Override
    public Object readInterceptor(byte[] serialized) {
        return adapter.asCode(adapter.read(serialized), MapInterceptor.class);
    }

    @Override
    public byte @Nullable [] intercept(
            Hook hook, List<Object> interceptors, byte @Nullable [] old, byte @Nullable [] value) {
        Object before = old == null ? null : adapter.read(old);
        Object current = value == null ? null : adapter.read(value);
        for (Object each : interceptors) {
            MapInterceptor interceptor = (MapInterceptor) each;
            Object made = null;
            switch (hook) {
                case GET -> made = interceptor.interceptGet(current);
                case PUT -> made = interceptor.interceptPut(before, current);
                case REMOVE -> made = interceptor.interceptRemove(current);
                case AFTER_GET -> interceptor.afterGet(current);
                case AFTER_PUT -> interceptor.afterPut(current);
                case AFTER_REMOVE -> interceptor.afterRemove(current);
            }
            current = made != null ? made : current;
        }
        // One that returns null may still have changed the object that it was given.
        return hook == Hook.GET || hook == Hook.PUT || hook == Hook.REMOVE ? adapter.write(current) : value;
    }

    @Override
    public void checkListener(MemberListenerConfig config) {
        if (!config.isSerialized()) {
            classOf(config);
        }
    }

    @Override
    public Consumer<Notice> newListener(MemberListenerConfig config) {
        MapListener listener;
        try {
            listener = config.isSerialized()
                    ? adapter.asCode(adapter.read(Base64.getDecoder().decode(config.source())), MapListener.class)
                    : instantiate(classOf(config));
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    config + " cannot be made: " + (e.getCause() != null ? e.getCause() : e), e);
        }
        return notice -> tell(listener, notice);
    }

    private MapListener instantiate(Class<? extends MapListener> type) throws ReflectiveOperationException {
        Constructor<? extends MapListener> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return (MapListener) serialization.getManagedContext().initialize(constructor.newInstance());
    }

    private Class<? extends MapListener> classOf(MemberListenerConfig config) {
        try {
            Class<?> type = Class.forName(config.source(), false, jars);
            if (!MapListener.class.isAssignableFrom(type)) {
                throw new IllegalArgumentException(config + " is no MapListener");
            }
            return type.asSubclass(MapListener.class);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @SuppressWarnings("unchecked") // A wrong type fails in the listener, as it would in Hazelcast.
    private void tell(MapListener listener, Notice notice) {
        Origin origin = notice.origin();
        Member member = new MemberImpl.Builder(Address.createUnresolvedAddress(origin.host(), origin.port()))
                .uuid(origin.id())
                .localMember(origin.isLocal())
                .version(MemberVersion.UNKNOWN)
                .build();
        EntryEventType type = EntryEventType.getByType(notice.type());
        if (notice.key() == null) {
            MapEvent event = new MapEvent(notice.map(), member, notice.type(), notice.entries());
            if (type == EntryEventType.CLEAR_ALL && listener instanceof MapClearedListener heard) {
                heard.mapCleared(event);
            } else if (type == EntryEventType.EVICT_ALL && listener instanceof MapEvictedListener heard) {
                heard.mapEvicted(event);
            }
            return;
        }
        EntryEvent<Object, Object> event = new DataAwareEntryEvent<>(
                member,
                notice.type(),
                notice.map(),
                dataOf(notice.key()),
                dataOf(notice.value()),
                dataOf(notice.oldValue()),
                type == EntryEventType.MERGED ? dataOf(notice.value()) : null,
                serialization);
        if (type == EntryEventType.ADDED && listener instanceof EntryAddedListener) {
            ((EntryAddedListener<Object, Object>) listener).entryAdded(event);
        } else if (type == EntryEventType.UPDATED && listener instanceof EntryUpdatedListener) {
            ((EntryUpdatedListener<Object, Object>) listener).entryUpdated(event);
        } else if (type == EntryEventType.REMOVED && listener instanceof EntryRemovedListener) {
            ((EntryRemovedListener<Object, Object>) listener).entryRemoved(event);
        } else if (type == EntryEventType.EVICTED && listener instanceof EntryEvictedListener) {
            ((EntryEvictedListener<Object, Object>) listener).entryEvicted(event);
        } else if (type == EntryEventType.EXPIRED && listener instanceof EntryExpiredListener) {
            ((EntryExpiredListener<Object, Object>) listener).entryExpired(event);
        } else if (type == EntryEventType.MERGED && listener instanceof EntryMergedListener) {
            ((EntryMergedListener<Object, Object>) listener).entryMerged(event);
        } else if (type == EntryEventType.LOADED && listener instanceof EntryLoadedListener) {
            ((EntryLoadedListener<Object, Object>) listener).entryLoaded(event);
        }
    }

    private static @Nullable HeapData dataOf(byte @Nullable [] bytes) {
        return bytes == null ? null : new HeapData(bytes);
    }
}
