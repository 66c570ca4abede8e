package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.config.UserCodeConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys that a {@code cache} block has beside the {@link BlockKeys}, and their meaning. */
final class CacheKeys {
    private static final String TIMED = "cache/*/expiry-policy-factory/timed-expiry-policy-factory/";
    private static final String LISTENER = "cache/*/cache-entry-listeners/-";

    // spotless:off
    private final ConfigKey<String> keyType = className("cache/*/key-type");
    private final ConfigKey<String> valueType = className("cache/*/value-type");
    private final ConfigKey<Eviction.Policy> evictionPolicy = key("cache/*/eviction/eviction-policy", oneOf(List.of(Eviction.Policy.values())));
    private final ConfigKey<String> sizePolicy = key("cache/*/eviction/max-size-policy", oneOf(CacheConfig.SIZE_POLICIES));
    private final ConfigKey<Integer> size = key("cache/*/eviction/size", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<MergePolicy> mergePolicy = shorthand("cache/*/merge-policy/class-name", Values::mergePolicy);
    private final ConfigKey<String> format = key("cache/*/in-memory-format", oneOf(List.of("BINARY", "OBJECT", "NATIVE")));
    private final ConfigKey<Boolean> management = key("cache/*/management-enabled", Values::flag);
    private final ConfigKey<Boolean> readThrough = key("cache/*/read-through", Values::flag);
    private final ConfigKey<Boolean> writeThrough = key("cache/*/write-through", Values::flag);
    private final Part loader = new Part(className("cache/*/cache-loader-factory"), className("cache/*/cache-loader"));
    private final Part writer = new Part(className("cache/*/cache-writer-factory"), className("cache/*/cache-writer"));
    private final ConfigKey<String> expiryFactory = className("cache/*/expiry-policy-factory");
    private final ConfigKey<PolicyType> expiryType = key(TIMED + "expiry-policy-type", oneOf(List.of(PolicyType.values())));
    private final ConfigKey<Long> expiryAmount = key(TIMED + "duration-amount", CacheKeys::amount);
    private final ConfigKey<TimeUnit> expiryUnit = key(TIMED + "time-unit", oneOf(Source.Timed.UNITS));
    private final ConfigKey<Void> listeners = blocks(LISTENER);
    private final ConfigKey<String> listenerFactory = className(LISTENER + "/cache-entry-listener-factory");
    private final ConfigKey<String> filterFactory = className(LISTENER + "/cache-entry-event-filter-factory");
    private final ConfigKey<Boolean> oldValueRequired = key(LISTENER + "/old-value-required", Values::flag);
    private final ConfigKey<Boolean> synchronous = key(LISTENER + "/synchronous", Values::flag);

    CacheKeys() {
        noEffect("cache/*/merge-policy/", "batch-size", "");
        unsupported("cache/*/eviction/", "comparator-class-name", "use eviction-policy");
    }
    // spotless:on

    /** The two ways to name a loader or a writer. */
    private record Part(ConfigKey<String> factory, ConfigKey<String> instance) {
        @Nullable
        Source read(Block block) {
            if (block.has(factory) && block.has(instance)) {
                block.error(instance, "the block names a factory too; keep one of them");
            }
            String ofFactory = block.find(factory);
            String ofInstance = block.find(instance);
            if (ofFactory != null) {
                return new Source.FactoryClass(ofFactory);
            }
            return ofInstance == null ? null : new Source.InstanceClass(ofInstance);
        }

        void write(String name, @Nullable Source source, ConfigWriter out) {
            if (source instanceof Source.FactoryClass given) {
                out.put(factory, name, given.name());
            } else if (source instanceof Source.InstanceClass given) {
                out.put(instance, name, given.name());
            }
        }
    }

    CacheConfig read(Block block, Block root) {
        CacheConfig usual = CacheConfig.DEFAULT;
        CacheConfig config = new CacheConfig(
                block.get(keyType, usual.keyType()),
                block.get(valueType, usual.valueType()),
                usual.uri(),
                evictionOf(block),
                block.get(mergePolicy, usual.mergePolicy()),
                block.get(format, "BINARY").equals("OBJECT"),
                block.get(management, false),
                block.get(readThrough, false),
                block.get(writeThrough, false),
                loader.read(block),
                writer.read(block),
                expiryOf(block),
                block.blocks(listeners).stream().map(this::listenerOf).toList());
        if (config.sources().anyMatch(Source::namesClasses) && !Keys.USER_CODE.isOn(root)) {
            block.error("a loader, a writer, a listener or an expiry policy of your own needs its class; set "
                    + UserCodeConfig.DIRECTORY_KEY);
        }
        return config;
    }

    void write(String name, CacheConfig config, ConfigWriter out) {
        out.put(keyType, name, config.keyType());
        out.put(valueType, name, config.valueType());
        out.put(evictionPolicy, name, config.eviction().policy());
        out.put(sizePolicy, name, config.sizePolicy());
        out.put(size, name, config.eviction().size());
        out.put(mergePolicy, name, config.mergePolicy().className());
        out.put(format, name, config.objectFormat() ? "OBJECT" : "BINARY");
        out.put(management, name, config.managementEnabled());
        out.put(readThrough, name, config.readThrough());
        out.put(writeThrough, name, config.writeThrough());
        loader.write(name, config.loader(), out);
        writer.write(name, config.writer(), out);
        if (config.expiry() instanceof Source.FactoryClass factory) {
            out.put(expiryFactory, name, factory.name());
        } else if (config.expiry() instanceof Source.Timed timed && timed.type() != PolicyType.ETERNAL) {
            out.put(expiryType, name, timed.type());
            out.put(expiryAmount, name, timed.amount());
            out.put(expiryUnit, name, timed.unit());
        }
        out.put(
                listeners,
                name,
                config.listeners().stream()
                        .map(listener -> itemOf((Source.ListenerClasses) listener))
                        .toList());
    }

    private static ConfigKey<String> className(String section) {
        return shorthand(section + "/class-name", Values::text);
    }

    private static long amount(Node node) {
        String text = Values.text(node);
        if (!text.matches("\\d{1,18}")) {
            throw new BadValue("'" + text + "' is not allowed; write a whole number from 0 on");
        }
        return Long.parseLong(text);
    }

    private Eviction evictionOf(Block block) {
        Eviction usual = CacheConfig.DEFAULT.eviction();
        Eviction eviction = new Eviction(
                block.get(evictionPolicy, usual.policy()),
                CacheConfig.limitOf(block.get(sizePolicy, CacheConfig.ENTRY_COUNT)),
                block.get(size, usual.size()));
        if (eviction.size() > eviction.limit().maxSize()) {
            block.error(size, "with " + eviction.limit() + " it can be at most 100");
        }
        return eviction;
    }

    private Source expiryOf(Block block) {
        String factory = block.find(expiryFactory);
        boolean isTimed = block.has(expiryType) || block.has(expiryAmount) || block.has(expiryUnit);
        PolicyType type = block.get(expiryType, PolicyType.ETERNAL);
        if (factory != null && isTimed) {
            block.error(expiryFactory, "the block has a timed-expiry-policy-factory too; keep one of them");
        } else if (isTimed
                && !(block.has(expiryType)
                        && (type == PolicyType.ETERNAL || (block.has(expiryAmount) && block.has(expiryUnit))))) {
            block.error(expiryType, "a timed policy needs expiry-policy-type, duration-amount and time-unit");
        }
        if (factory != null) {
            return new Source.FactoryClass(factory);
        }
        return type == PolicyType.ETERNAL
                ? CacheConfig.DEFAULT.expiry()
                : new Source.Timed(type, block.get(expiryAmount, 0L), block.get(expiryUnit, TimeUnit.SECONDS));
    }

    private Source listenerOf(Block item) {
        if (!item.has(listenerFactory)) {
            item.error("names no class; add cache-entry-listener-factory");
        }
        return new Source.ListenerClasses(
                item.get(listenerFactory, ""),
                item.get(filterFactory, ""),
                item.get(oldValueRequired, false),
                item.get(synchronous, false));
    }

    private Map<String, Object> itemOf(Source.ListenerClasses listener) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put("cache-entry-listener-factory", listener.factory());
        if (!listener.filterFactory().isEmpty()) {
            item.put("cache-entry-event-filter-factory", listener.filterFactory());
        }
        item.put(oldValueRequired.name(), listener.oldValueRequired());
        item.put(synchronous.name(), listener.synchronous());
        return item;
    }
}
