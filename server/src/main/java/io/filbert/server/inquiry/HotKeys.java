package io.filbert.server.inquiry;

import io.filbert.catalog.ObjectName;
import io.filbert.object.StoredObject;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.RequestObserver;
import io.filbert.server.engine.Session;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how often each object and key is used, from a sample of the requests. Thread-safe.
 *
 * <p>Each worker begins with every request, and halves its share after each {@value #SAMPLES_PER_STRIDE} samples. A sample counts
 * for as many requests as it stands for. So a light load is counted exactly, and ten million requests cost some 13,000
 * samples. The gaps are random, since a load that goes round its keys would fall in step with fixed ones.
 */
final class HotKeys {
    private static final int SAMPLES_PER_STRIDE = 1024;

    /** Under an even load, a key that chance has picked once or twice would pass for a hot one. */
    private static final int MIN_SAMPLES = 4;

    // At either bound, the less used half of the keys is forgotten.
    private static final int MAX_KEYS = 2048;
    private static final int MAX_BYTES = 1 << 20;

    /** Requests for one key, or for all of an object. */
    static final class Count {
        final ObjectName object;
        final TopKeys.KeyName key;
        long reads;
        long writes;
        private int samples;

        Count(ObjectName object, TopKeys.KeyName key) {
            this.object = object;
            this.key = key;
        }

        long total() {
            return reads + writes;
        }

        private void add(boolean isWrite, long weight) {
            samples++;
            reads += isWrite ? 0 : weight;
            writes += isWrite ? weight : 0;
        }
    }

    private record Id(ObjectName object, long keyHash) {}

    private final Question question;
    private final Map<Id, Count> keys = new HashMap<>();
    private final Map<ObjectName, Count> objects = new HashMap<>();
    private long keyBytes;

    HotKeys(Question question) {
        this.question = question;
    }

    /** For one worker. */
    RequestObserver newSampler() {
        return new RequestObserver() {
            private long stride = 1;
            private long untilSample = 1;
            private int samples;

            @Override
            public void see(@Nullable Session session, Request request) {
                StoredObject object = request.namedObject();
                if (object == null || --untilSample > 0) {
                    return;
                }
                if (question.includes(object.name())) {
                    add(object, request, stride);
                }
                if (++samples % SAMPLES_PER_STRIDE == 0) {
                    stride *= 2;
                }
                untilSample = ThreadLocalRandom.current().nextLong(1, 2 * stride);
            }
        };
    }

    synchronized List<Count> topKeys(int limit) {
        return top(
                keys.values().stream()
                        .filter(count -> count.samples >= MIN_SAMPLES)
                        .toList(),
                limit);
    }

    synchronized List<Count> topObjects(int limit) {
        return top(objects.values(), limit);
    }

    private static List<Count> top(Collection<Count> counts, int limit) {
        return counts.stream()
                .sorted(Comparator.comparingLong(Count::total).reversed())
                .limit(limit)
                .toList();
    }

    private synchronized void add(StoredObject object, Request request, long weight) {
        ObjectName name = object.objectName();
        boolean isWrite = request.operation().isWrite();
        objects.computeIfAbsent(name, absent -> new Count(name, TopKeys.KeyName.NONE))
                .add(isWrite, weight);
        if (!request.hasOnlyKey()) {
            return;
        }
        Id id = new Id(name, request.keyHash());
        Count count = keys.get(id);
        if (count == null) {
            if (keys.size() >= MAX_KEYS || keyBytes >= MAX_BYTES) {
                forgetHalf();
            }
            count = new Count(
                    name, TopKeys.KeyName.of(id.keyHash, request.key.length(), () -> Entries.of(request.key)));
            keyBytes += count.key.data().remaining();
            keys.put(id, count);
        }
        count.add(isWrite, weight);
    }

    private void forgetHalf() {
        long median = keys.values().stream().mapToLong(Count::total).sorted().toArray()[keys.size() / 2];
        keys.values().removeIf(count -> count.total() <= median);
        keyBytes = keys.values().stream()
                .mapToLong(count -> count.key.data().remaining())
                .sum();
    }
}
