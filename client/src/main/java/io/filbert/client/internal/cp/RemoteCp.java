package io.filbert.client.internal.cp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.client.cp.CPSubsystem;
import io.filbert.client.cp.FencedLock;
import io.filbert.client.cp.IAtomicLong;
import io.filbert.client.cp.IAtomicReference;
import io.filbert.client.cp.ICountDownLatch;
import io.filbert.client.cp.ISemaphore;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.protocol.MessageType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The CP structures of one client. Thread-safe. */
public final class RemoteCp implements CPSubsystem {
    private static final String DEFAULT_GROUP = "@default";

    private final RemoteObjects objects;
    private final Map<Group.Id, Group> groups = new ConcurrentHashMap<>();
    private final Map<RemoteLock.Holder, Long> lockHolders = new ConcurrentHashMap<>();

    public RemoteCp(RemoteObjects objects) {
        this.objects = objects;
    }

    @Override
    public IAtomicLong getAtomicLong(String name) {
        return new RemoteAtomicLong(calls("atomicLong", name), groupOf(name));
    }

    @Override
    public <E> IAtomicReference<E> getAtomicReference(String name) {
        return new RemoteAtomicReference<>(calls("atomicRef", name), groupOf(name));
    }

    @Override
    public FencedLock getLock(String name) {
        return new RemoteLock(calls("lock", name), groupOf(name), lockHolders);
    }

    @Override
    public ISemaphore getSemaphore(String name) {
        Call type = new Call(MessageType.SEMAPHORE_GET_SEMAPHORE_TYPE)
                .add(fullName(name))
                .reading();
        return new RemoteSemaphore(
                calls("semaphore", name),
                groupOf(name),
                !objects.invoker.call(type).isTrue());
    }

    @Override
    public ICountDownLatch getCountDownLatch(String name) {
        return new RemoteLatch(calls("countDownLatch", name), groupOf(name));
    }

    public void close() {
        groups.values().forEach(Group::close);
    }

    private ObjectCalls calls(String kind, String name) {
        String own = name.split("@", -1)[0].strip();
        if (own.isEmpty()) {
            throw new IllegalArgumentException("A name must have something before its @");
        }
        return new ObjectCalls(objects, "hz:raft:" + kind + "Service", own);
    }

    private Group groupOf(String name) {
        Call call = new Call(MessageType.CP_GROUP_CREATE_CP_GROUP)
                .add(fullName(name))
                .reading();
        return groups.computeIfAbsent(Group.Id.read(objects.invoker.call(call)), id -> new Group(objects.invoker, id));
    }

    private static byte[] fullName(String name) {
        String full = name.strip();
        return (full.endsWith(DEFAULT_GROUP) ? full.substring(0, full.length() - DEFAULT_GROUP.length()) : full)
                .getBytes(UTF_8);
    }
}
