package io.filbert.client.internal.structure;

import io.filbert.client.ISet;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;

/** An {@link ISet}. */
public final class RemoteSet<E> extends RemoteCollection<E> implements ISet<E> {
    public static final String SERVICE = "hz:impl:setService";

    public RemoteSet(ObjectCalls calls) {
        super(calls, "SET", MessageType.SET_GET_ALL);
    }

    @Override
    public boolean add(E item) {
        return calls.isTrue(calls.atHome(MessageType.SET_ADD).add(calls.value(item)));
    }
}
