package io.filbert.client.internal.object;

import static java.util.Objects.requireNonNull;

import io.filbert.client.DistributedObject;
import io.filbert.client.ObjectInfo;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.internal.serial.Serialization;
import io.filbert.protocol.MessageType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The objects that one client has asked for, and what they share. Thread-safe. */
public final class RemoteObjects {
    private static final int MAX_NAME_BYTES = 1 << 20;

    public final Invoker invoker;
    final Serialization serialization;

    /** Lets a member tell a repeated lock call from a new one. */
    public final AtomicLong lockReferences = new AtomicLong();

    private final Map<ObjectInfo, DistributedObject> handles = new ConcurrentHashMap<>();

    public RemoteObjects(Invoker invoker, SerialSettings serial) {
        this.invoker = invoker;
        serialization = new Serialization(serial, invoker.schemas);
    }

    /** Returns the object's handle. The first call creates the object in the cluster. */
    @SuppressWarnings("unchecked") // A service has one kind of handle, and only the caller knows what that holds.
    public <T extends DistributedObject> T get(String service, String name, Function<ObjectCalls, T> handle) {
        invoker.checkOpen();
        ObjectInfo object = new ObjectInfo(service, requireNonNull(name, "name"));
        DistributedObject known = handles.get(object);
        if (known == null) {
            ObjectCalls calls = new ObjectCalls(this, service, name);
            invoker.call(calls.onProxy(MessageType.CLIENT_CREATE_PROXY));
            T made = handle.apply(calls);
            known = handles.computeIfAbsent(object, absent -> made);
        }
        return (T) known;
    }

    /** Asks for all that the cluster has. */
    public List<ObjectInfo> list() {
        return invoker.call(new Call(MessageType.CLIENT_GET_DISTRIBUTED_OBJECTS).reading())
                .nextList(list -> {
                    list.reader.begin();
                    var object = new ObjectInfo(
                            list.reader.nextString(MAX_NAME_BYTES), list.reader.nextString(MAX_NAME_BYTES));
                    list.reader.skipToEnd();
                    return object;
                });
    }

    void forget(String service, String name) {
        handles.remove(new ObjectInfo(service, name));
    }
}
