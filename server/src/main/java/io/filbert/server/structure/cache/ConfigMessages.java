package io.filbert.server.structure.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectName;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.structure.shared.AddedBlock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The two forms in which a client describes a cache, and the one in which it is told of one. */
final class ConfigMessages {
    /** Every member keeps each cache's configuration on its Java heap. */
    static final int MAX_BYTES = 64 << 10;

    private static final int MAX_TEXT_BYTES = 4096;
    private static final int MAX_LISTENERS = 64;
    private static final String MERGE_PACKAGE = "com.hazelcast.spi.merge.";

    /** {@code name} is the one that users know. The cluster's has the {@code prefix} of a cache manager before that. */
    record Described(String prefix, String name, BlockConfig block) {}

    private final Session session;
    private final MessageReader in;
    private final AddedBlock common;

    /** What the client has asked for by name. */
    private @Nullable Durability durability;

    private ConfigMessages(Session session, Request request, String method) {
        this.session = session;
        in = request.message;
        common = new AddedBlock(session, request, CacheStructure.TYPE, method);
    }

    /** Reads as much of a {@code createConfig} as its permission depends on. */
    static ObjectName peekName(Request request) {
        request.message.begin();
        request.message.nextBytes();
        String name = request.nextName();
        return CacheStructure.TYPE.named((request.message.skipNull() ? "" : request.nextName()) + name);
    }

    /**
     * <pre>
     * | backups: 4 | async backups: 4 | read-through: 1 | write-through: 1 | by value: 1 | management: 1 | statistics: 1 | ...
     * | name | [prefix] | [URI] | format | eviction | [WAN] | key type | value type | [loader] | [writer] | expiry |
     * | [hot restart] | [journal] | [rule] | [listeners] | merge policy | [loss listeners] | [Merkle] | persistence | [namespace] |
     * </pre>
     */
    static Described readHolder(Session session, Request request) {
        if (request.message.length() > MAX_BYTES) {
            throw new RequestException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "A cache's configuration can have at most " + MAX_BYTES
                            + " bytes, with its factories and listeners");
        }
        request.message.begin();
        ByteBuffer fixed = nextFixed(request.message, 13);
        return new ConfigMessages(session, request, "createCache").readHolder(fixed);
    }

    /**
     * <pre>
     * | statistics: 1 | management: 1 | read-through: 1 | write-through: 1 | backups: 4 | async backups: 4 | ...
     * | name | [key type] | [value type] | [loader factory] | [writer factory] | [loader] | [writer] | format | [rule] |
     * | [merge policy] | [loss listeners] | [expiry factory] | [timed expiry] | [listeners] | [eviction] | [WAN] | [journal] |
     * | [hot restart] | [Merkle] | persistence | [namespace] |
     * </pre>
     */
    static Described readBlock(Session session, Request request) {
        return new ConfigMessages(session, request, "addCacheConfig").readBlock();
    }

    /** Writes what {@link #readHolder} reads. {@code serialized} gives the bytes of each of the cache's sources. */
    static void writeHolder(Cache cache, Map<Source, byte[]> serialized, MessageWriter out) {
        BlockConfig block = cache.block();
        CacheConfig config = cache.config();
        out.begin().frame().putInt(block.backupCount()).putInt(block.asyncBackupCount());
        out.putBoolean(config.readThrough()).putBoolean(config.writeThrough()).putBoolean(true);
        out.putBoolean(config.managementEnabled())
                .putBoolean(block.statisticsEnabled())
                .putBoolean(false);
        out.string(cache.ownName()).string(cache.prefix());
        writeOrNull(config.uri().isEmpty() ? null : config.uri().getBytes(UTF_8), out);
        out.string(config.objectFormat() ? "OBJECT" : "BINARY");

        Eviction.Policy policy = config.eviction().policy();
        out.begin().frame().putInt(config.eviction().size()).string(config.sizePolicy());
        out.string((policy == Eviction.Policy.TINY_LFU ? Eviction.Policy.LFU : policy).name())
                .nullFrame()
                .nullFrame()
                .end();

        out.nullFrame().string(config.keyType()).string(config.valueType());
        for (Source source : Arrays.asList(config.loader(), config.writer(), config.expiry())) {
            writeOrNull(source == null ? null : serialized.get(source), out);
        }
        writeSwitchedOff(out);
        out.begin().frame().putBoolean(false).putInt(10_000).putInt(0).end();
        SplitBrainProtection rule = block.splitBrainProtection();
        writeOrNull(rule == null ? null : rule.name().getBytes(UTF_8), out);
        out.begin();
        config.listeners().forEach(listener -> writeOrNull(serialized.get(listener), out));
        out.end()
                .begin()
                .frame()
                .putInt(100)
                .string(MERGE_PACKAGE + config.mergePolicy().className())
                .end();
        out.nullFrame()
                .begin()
                .frame()
                .putBoolean(false)
                .putInt(10)
                .putBoolean(false)
                .end();
        writeSwitchedOff(out);
        out.nullFrame().end();
    }

    /** The client may send this to another cluster, where "on" would be refused without persistence. */
    private static void writeSwitchedOff(MessageWriter out) {
        out.begin().frame().putBoolean(false).putBoolean(false).end();
    }

    private static void writeOrNull(byte @Nullable [] bytes, MessageWriter out) {
        if (bytes == null) {
            out.nullFrame();
        } else {
            out.bytes(bytes);
        }
    }

    private Described readHolder(ByteBuffer fixed) {
        common.backups(fixed.getInt(0), fixed.getInt(4));
        String prefix = nextText("");
        String uri = nextText("");
        boolean objectFormat = nextText("").equals("OBJECT");
        Eviction eviction = nextEviction();
        common.refuseNext("WAN replication");
        String keyType = nextText(CacheConfig.ANY_TYPE);
        String valueType = nextText(CacheConfig.ANY_TYPE);
        Source loader = in.skipNull() ? null : nextSerialized();
        Source writer = in.skipNull() ? null : nextSerialized();
        Source expiry = nextSerialized();
        nextPersistence();
        common.refuseNextStore("an event journal").nextRule();
        List<Source> listeners = nextListeners(this::nextSerialized);
        in.begin();
        in.nextBytes();
        MergePolicy mergePolicy = nextMergePolicy();
        in.skipToEnd();
        common.refuseNextList("partition-lost listeners on the member");
        readNewerFields(() -> !in.skipEnd());
        return describe(
                prefix,
                fixed.get(12) != 0,
                new CacheConfig(
                        keyType,
                        valueType,
                        uri,
                        eviction,
                        mergePolicy,
                        objectFormat,
                        fixed.get(11) != 0,
                        fixed.get(8) != 0,
                        fixed.get(9) != 0,
                        loader,
                        writer,
                        expiry,
                        listeners));
    }

    private Described readBlock() {
        common.requirePattern().backups(in.fixedInt(4), in.fixedInt(8));
        String keyType = nextText(CacheConfig.ANY_TYPE);
        String valueType = nextText(CacheConfig.ANY_TYPE);
        String loaderFactory = nextText("");
        String writerFactory = nextText("");
        Source loader = sourceOf(loaderFactory, nextText(""));
        Source writer = sourceOf(writerFactory, nextText(""));
        boolean objectFormat = nextText("").equals("OBJECT");
        common.nextRule();
        MergePolicy mergePolicy = nextMergePolicy();
        common.refuseNextList("partition-lost listeners on the member");
        Source expiryFactory = sourceOf(nextText(""), "");
        Source timed = nextTimed();
        List<Source> listeners = nextListeners(this::nextListenerClasses);
        Eviction eviction = nextEviction();
        common.refuseNext("WAN replication").refuseNextStore("an event journal");
        nextPersistence();
        readNewerFields(in::hasNext);
        return describe(
                "",
                in.fixedByte(0) != 0,
                new CacheConfig(
                        keyType,
                        valueType,
                        "",
                        eviction,
                        mergePolicy,
                        objectFormat,
                        in.fixedByte(1) != 0,
                        in.fixedByte(2) != 0,
                        in.fixedByte(3) != 0,
                        loader,
                        writer,
                        requireNonNullElse(expiryFactory, timed),
                        listeners));
    }

    private Described describe(String prefix, boolean statisticsEnabled, CacheConfig config) {
        BlockConfig block = common.build(statisticsEnabled).withCache(config);
        return new Described(
                prefix, common.name().name(), durability == null ? block : block.withDurability(durability));
    }

    /** Those that an older client does not send. A Merkle tree only speeds up what Filbert does another way. */
    private void readNewerFields(BooleanSupplier hasNext) {
        if (!hasNext.getAsBoolean()) {
            return;
        }
        if (!in.skipNull()) {
            in.begin();
            in.skipToEnd();
        }
        if (hasNext.getAsBoolean()) {
            nextPersistence();
            common.refuseIf(hasNext.getAsBoolean() && !in.skipNull(), "a user code namespace");
        }
    }

    /** Clients say "off" unless they are told otherwise, so that leaves the choice to the members. */
    private void nextPersistence() {
        if (in.skipNull()) {
            return;
        }
        in.begin();
        ByteBuffer fixed = nextFixed(in, 2);
        in.skipToEnd();
        if (fixed.get(0) != 0) {
            if (session.engine.objects().persistenceDirectory() == null) {
                throw common.invalid("this member stores nothing; turn its 'persistence' on, or the cache's off");
            }
            durability = fixed.get(1) != 0 ? Durability.SYNCED : Durability.WRITTEN;
        }
    }

    private Eviction nextEviction() {
        if (in.skipNull()) {
            return CacheConfig.DEFAULT.eviction();
        }
        in.begin();
        int size = in.nextInt();
        String sizePolicy = nextText("");
        String policyName = nextText("");
        common.refuseNext("an eviction comparator").refuseNext("an eviction comparator");
        in.skipToEnd();
        if (!CacheConfig.SIZE_POLICIES.contains(sizePolicy)) {
            throw common.invalid("a cache's size policy is one of " + String.join(", ", CacheConfig.SIZE_POLICIES));
        }
        Eviction.Limit limit = CacheConfig.limitOf(sizePolicy);
        if (size < 0 || size > limit.maxSize()) {
            throw common.invalid("with " + sizePolicy + " the size cannot be " + size);
        }
        Eviction.Policy policy = Arrays.stream(Eviction.Policy.values())
                .filter(each -> each.name().equals(policyName))
                .findAny()
                .orElseThrow(() -> RequestException.malformed("no such eviction policy"));
        return new Eviction(policy, limit, size);
    }

    private MergePolicy nextMergePolicy() {
        String name = nextText(CacheConfig.DEFAULT.mergePolicy().className());
        return Arrays.stream(MergePolicy.values())
                .filter(policy -> name.equals(policy.className()) || name.equals(MERGE_PACKAGE + policy.className()))
                .findAny()
                .orElseThrow(() -> RequestException.unsupported("the merge policy " + name));
    }

    private Source nextTimed() {
        if (in.skipNull()) {
            return CacheConfig.DEFAULT.expiry();
        }
        in.begin();
        int type = in.nextInt();
        in.begin();
        ByteBuffer duration = nextFixed(in, Long.BYTES + Integer.BYTES);
        in.skipToEnd();
        in.skipToEnd();
        PolicyType[] types = PolicyType.values();
        if (type < 0 || type >= types.length) {
            throw RequestException.malformed("no such expiry policy");
        }
        try {
            return types[type] == PolicyType.ETERNAL
                    ? CacheConfig.DEFAULT.expiry()
                    : new Source.Timed(
                            types[type], duration.getLong(0), StandardPolicies.unitOf(duration.getInt(Long.BYTES)));
        } catch (IllegalArgumentException mistake) {
            throw common.invalid(String.valueOf(mistake.getMessage()));
        }
    }

    private List<Source> nextListeners(Supplier<Source> next) {
        List<Source> listeners = new ArrayList<>();
        if (!in.skipNull()) {
            for (in.begin(); !in.skipEnd(); listeners.add(next.get())) {
                if (listeners.size() == MAX_LISTENERS) {
                    throw common.invalid("a cache's configuration can have at most " + MAX_LISTENERS + " listeners");
                }
            }
        }
        return listeners;
    }

    private Source nextListenerClasses() {
        in.begin();
        ByteBuffer fixed = nextFixed(in, 2);
        Source.ListenerClasses listener =
                new Source.ListenerClasses(nextText(""), nextText(""), fixed.get(0) != 0, fixed.get(1) != 0);
        in.skipToEnd();
        if (listener.factory().isEmpty()) {
            throw common.invalid("a listener names no factory");
        }
        return listener;
    }

    private Source nextSerialized() {
        return new Source.Serialized(ByteBuffer.wrap(Entries.nextData(in)));
    }

    private String nextText(String ifNull) {
        return in.skipNull() ? ifNull : in.nextString(MAX_TEXT_BYTES);
    }

    private static @Nullable Source sourceOf(String factoryClass, String instanceClass) {
        if (!instanceClass.isEmpty()) {
            return new Source.InstanceClass(instanceClass);
        }
        return factoryClass.isEmpty() ? null : new Source.FactoryClass(factoryClass);
    }

    private static ByteBuffer nextFixed(MessageReader in, int bytes) {
        ByteBuffer fixed = in.nextSlice().order(ByteOrder.LITTLE_ENDIAN);
        if (fixed.remaining() < bytes) {
            throw RequestException.malformed("a structure is too short");
        }
        return fixed;
    }
}
