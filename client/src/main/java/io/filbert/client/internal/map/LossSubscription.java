package io.filbert.client.internal.map;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Subscription;
import io.filbert.client.listener.MapPartitionLostEvent;
import io.filbert.client.listener.MapPartitionLostListener;
import io.filbert.protocol.MessageType;
import java.util.UUID;

/** A user's listener for a map's lost partitions. */
record LossSubscription(MapCalls calls, MapPartitionLostListener listener) implements Subscription {
    private record Loss(String getName, int getPartitionId) implements MapPartitionLostEvent {}

    @Override
    public Call toRegister(boolean localOnly) {
        Call call = new Call(MessageType.MAP_ADD_PARTITION_LOST_LISTENER);
        call.request.putBoolean(localOnly);
        return calls.named(call);
    }

    @Override
    public Call toRemove(UUID registration) {
        return calls.toRemove(MessageType.MAP_REMOVE_PARTITION_LOST_LISTENER, registration);
    }

    @Override
    public void onEvent(Message event) {
        calls.invoker.threads.deliver(
                event, () -> listener.partitionLost(new Loss(calls.name, event.reader.fixedInt(0))));
    }
}
