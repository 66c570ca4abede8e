package io.filbert.client.internal.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.OutcomeUnknownException;
import io.filbert.protocol.MessageType;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The client's metrics. Several clients on one registry share the counters, and each has gauges of its own. */
public final class MicrometerObserver implements Observer {
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    private record Series(String subject, String outcome) {}

    private final MeterRegistry registry;
    private final Counter retries;
    private final Counter droppedEvents;
    private final List<Meter> gauges = new CopyOnWriteArrayList<>();
    private final Map<MessageType, String> labels = new ConcurrentHashMap<>();
    private final Map<Series, Timer> calls = new ConcurrentHashMap<>();
    private final Map<Series, Counter> nearReads = new ConcurrentHashMap<>();

    private MicrometerObserver(MeterRegistry registry) {
        this.registry = registry;
        retries = registry.counter("filbert.client.retries");
        droppedEvents = registry.counter("filbert.client.events.dropped");
    }

    public static Supplier<Observer> of(MeterRegistry registry) {
        return () -> new MicrometerObserver(registry);
    }

    @Override
    public void started(IntSupplier connections, IntSupplier callsInFlight) {
        String client = Integer.toString(CLIENTS.incrementAndGet());
        Map.of("filbert.client.connections", connections, "filbert.client.in.flight", callsInFlight)
                .forEach((name, value) -> gauges.add(Gauge.builder(name, value::getAsInt)
                        .tag("client", client)
                        .register(registry)));
    }

    @Override
    public void callEnded(Call call, @Nullable RuntimeException failure) {
        String outcome = failure == null ? "ok" : failure instanceof OutcomeUnknownException ? "unknown" : "failed";
        calls.computeIfAbsent(
                        new Series(labels.computeIfAbsent(call.type, MessageType::label), outcome),
                        series -> registry.timer(
                                "filbert.client.calls", "call", series.subject, "outcome", series.outcome))
                .record(System.nanoTime() - call.startNanos, NANOSECONDS);
    }

    @Override
    public void retried() {
        retries.increment();
    }

    @Override
    public void eventDropped() {
        droppedEvents.increment();
    }

    @Override
    public void nearCacheRead(String map, boolean hit) {
        nearReads
                .computeIfAbsent(
                        new Series(map, hit ? "hit" : "miss"),
                        series -> registry.counter(
                                "filbert.client.near.cache.reads", "map", map, "outcome", series.outcome))
                .increment();
    }

    @Override
    public void closed() {
        gauges.forEach(registry::remove);
    }
}
