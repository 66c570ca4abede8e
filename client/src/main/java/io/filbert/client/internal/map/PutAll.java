package io.filbert.client.internal.map;

import io.filbert.client.FilbertException;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.UnavailableException;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Stores many entries, in requests of about 1 MiB for one partition each. */
final class PutAll {
    private static final int REQUEST_BYTES = 1 << 20;

    private PutAll() {}

    /** Serializes everything first, so that a null or a wrong class among the entries stores none. */
    static CompletableFuture<Void> start(ObjectCalls calls, Reads<?, ?> reads, Map<?, ?> entries, boolean loadFirst) {
        Map<Integer, Deque<byte[]>> byPartition = new HashMap<>();
        entries.forEach((key, value) -> {
            byte[] data = calls.key(key);
            Deque<byte[]> items = byPartition.computeIfAbsent(calls.partitionOf(data), partition -> new ArrayDeque<>());
            Collections.addAll(items, data, calls.value(value));
        });
        List<CompletableFuture<Message>> parts = new ArrayList<>();
        try {
            byPartition.forEach((partition, items) -> {
                while (!items.isEmpty()) {
                    parts.add(calls.invoker.start(nextPart(calls, reads, partition, items, loadFirst)));
                }
            });
        } catch (FilbertException e) {
            parts.add(CompletableFuture.failedFuture(e));
        }
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .exceptionally(first -> {
                    throw failureOf(parts);
                });
    }

    private static Call nextPart(
            ObjectCalls calls, Reads<?, ?> reads, int partition, Deque<byte[]> items, boolean loadFirst) {
        Call call = new Call(MessageType.MAP_PUT_ALL, partition, 0);
        call.request.putBoolean(loadFirst);
        calls.named(call).request.begin();
        List<byte[]> keys = new ArrayList<>();
        while (!items.isEmpty() && call.request.position() < REQUEST_BYTES) {
            keys.add(items.element());
            call.request.bytes(items.remove()).bytes(items.remove());
        }
        call.request.end();
        return reads.changingAll(keys, call);
    }

    /** One part's failure must not claim that nothing has changed, if that is not true of the others. */
    private static RuntimeException failureOf(List<CompletableFuture<Message>> parts) {
        List<Throwable> failures = parts.stream()
                .map(part -> part.handle((reply, failure) -> failure).join())
                .filter(Objects::nonNull)
                .toList();
        RuntimeException first = (RuntimeException) failures.get(0);
        boolean nothingStored =
                failures.size() == parts.size() && failures.stream().allMatch(UnavailableException.class::isInstance);
        return failures.stream().anyMatch(OutcomeUnknownException.class::isInstance)
                        || (first instanceof UnavailableException && !nothingStored)
                ? new OutcomeUnknownException("Some of the entries may be stored. " + first.getMessage())
                : first;
    }
}
