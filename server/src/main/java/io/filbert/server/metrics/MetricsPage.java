package io.filbert.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmInfoMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The text of {@code /metrics}: the JVM's figures and the member's. Micrometer is loaded by the first scrape, to keep
 * it out of start-up. Thread-safe.
 */
public final class MetricsPage implements Supplier<byte[]>, AutoCloseable {
    private final Consumer<Samples> source;
    private @Nullable Meters meters;

    /** The source adds the member's figures, once for each scrape. */
    public MetricsPage(Consumer<Samples> source) {
        this.source = source;
    }

    @Override
    public synchronized byte[] get() {
        if (meters == null) {
            meters = new Meters(source);
        }
        return meters.registry.scrape().getBytes(UTF_8);
    }

    @Override
    public synchronized void close() {
        if (meters != null) {
            meters.collections.close();
            meters.registry.close();
        }
    }

    private static final class Meters {
        final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        final JvmGcMetrics collections = new JvmGcMetrics();

        Meters(Consumer<Samples> source) {
            collections.bindTo(registry);
            new JvmMemoryMetrics().bindTo(registry);
            new JvmThreadMetrics().bindTo(registry);
            new JvmInfoMetrics().bindTo(registry);
            new ClassLoaderMetrics().bindTo(registry);
            new ProcessorMetrics().bindTo(registry);
            new FileDescriptorMetrics().bindTo(registry);
            new UptimeMetrics().bindTo(registry);
            MultiCollector member = () -> {
                Samples samples = new Samples();
                source.accept(samples);
                return samples.snapshots();
            };
            registry.getPrometheusRegistry().register(member);
        }
    }
}
