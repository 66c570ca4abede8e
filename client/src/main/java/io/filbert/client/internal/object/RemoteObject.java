package io.filbert.client.internal.object;

import io.filbert.client.DistributedObject;
import io.filbert.client.internal.net.Invoker;

/** What the handles of all objects have. */
public abstract class RemoteObject implements DistributedObject {
    protected final ObjectCalls calls;
    protected final Invoker invoker;

    protected RemoteObject(ObjectCalls calls) {
        this.calls = calls;
        invoker = calls.invoker;
    }

    @Override
    public String getName() {
        return calls.name;
    }

    @Override
    public void destroy() {
        invoker.call(calls.toDestroy());
    }

    @Override
    public String toString() {
        return calls.service + " " + calls.name;
    }
}
