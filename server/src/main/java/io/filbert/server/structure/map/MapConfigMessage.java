package io.filbert.server.structure.map;

import io.filbert.catalog.Durability;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Entries;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client's {@code addMapConfig}, as the block that a file would have for it.
 *
 * @param keys a YAML mapping on one line
 */
record MapConfigMessage(String name, String keys) {
    private static final int MAX_TEXT_BYTES = 1024;
    private static final int MAX_LIST_CHARS = 16 << 10;
    private static final int MAX_INDEX_ATTRIBUTES = 255;
    private static final int SORTED_INDEX = 0;

    // The fixed part: four ints, read-backup-data, the merge's batch size, statistics, the metadata policy, and this.
    private static final int STATISTICS_POSITION = 21;
    private static final int PER_ENTRY_STATS_POSITION = 26;

    /**
     * A client sends "not stored" for a configuration that nobody has touched, so that counts as saying nothing.
     *
     * @param unsaid by the block's name, its durability in that case
     */
    static MapConfigMessage read(MessageReader message, Function<String, Durability> unsaid) {
        StringJoiner keys = new StringJoiner(", ", "{", "}");
        String name = message.nextString(MAX_TEXT_BYTES);
        keys.add("backup-count: " + message.fixedInt(0));
        keys.add("async-backup-count: " + message.fixedInt(4));
        keys.add("time-to-live-seconds: " + message.fixedInt(8));
        keys.add("max-idle-seconds: " + message.fixedInt(12));
        keys.add("statistics-enabled: " + (message.fixedByte(STATISTICS_POSITION) != 0));
        keys.add("per-entry-stats-enabled: " + (message.fixedByte(PER_ENTRY_STATS_POSITION) != 0));
        if (!message.skipNull()) {
            keys.add("eviction: " + eviction(message));
        }
        // Whether to cache deserialized values, and further down a member's near cache, change no answer.
        message.nextBytes();
        keys.add("merge-policy: " + text(message));
        keys.add("in-memory-format: " + text(message));
        keys.add("entry-listeners: " + items(message, new StringJoiner(", ", "[", "]"), MapConfigMessage::listener));
        refuseItems(message, "partition-lost listeners on the member");
        if (!message.skipNull()) {
            keys.add("split-brain-protection-ref: " + text(message));
        }
        if (!message.skipNull()) {
            keys.add("map-store: " + mapStore(message));
        }
        if (!message.skipNull()) {
            message.begin();
            message.skipToEnd();
        }
        refuseSet(message, "WAN replication");
        keys.add("indexes: " + items(message, new StringJoiner(", ", "[", "]"), MapConfigMessage::index));
        keys.add("attributes: " + items(message, new StringJoiner(", ", "{", "}"), MapConfigMessage::attribute));
        refuseItems(message, "query caches");
        refuseSet(message, "a partitioning strategy");
        refuseSet(message, "a partitioning strategy");
        String persistence = persistence(message, null);
        refuseEnabled(message, "an event journal");
        // Merkle trees only speed up what Filbert does another way.
        if (!message.skipNull()) {
            message.begin();
            message.skipToEnd();
        }
        if (message.hasNext()) {
            persistence = persistence(message, persistence);
            refuseEnabled(message, "a tiered store");
        }
        if (message.hasNext()) {
            refuseItems(message, "partitioning attributes");
        }
        keys.add("data-persistence: " + (persistence != null ? persistence : keysOf(unsaid.apply(name))));
        return new MapConfigMessage(name, keys.toString());
    }

    /** Reads an index's configuration. Its name and its options for bitmaps and B-trees change no answer. */
    static IndexConfig readIndex(MessageReader message) {
        message.begin();
        boolean sorted = message.nextInt() == SORTED_INDEX;
        if (!message.skipNull()) {
            message.nextBytes();
        }
        IndexConfig index = new IndexConfig(sorted, readAttributes(message));
        message.skipToEnd();
        return index;
    }

    private static List<String> readAttributes(MessageReader message) {
        List<String> attributes = new ArrayList<>();
        for (message.begin(); !message.skipEnd(); ) {
            if (attributes.size() == MAX_INDEX_ATTRIBUTES) {
                throw RequestException.malformed("an index of more than " + MAX_INDEX_ATTRIBUTES + " attributes");
            }
            attributes.add(message.nextString(MAX_TEXT_BYTES));
        }
        return attributes;
    }

    private static StringJoiner items(MessageReader message, StringJoiner items, Function<MessageReader, String> item) {
        if (!message.skipNull()) {
            for (message.begin(); !message.skipEnd(); ) {
                if (items.add(item.apply(message)).length() > MAX_LIST_CHARS) {
                    throw RequestException.malformed("too many indexes, attributes, listeners or properties");
                }
            }
        }
        return items;
    }

    private static String index(MessageReader message) {
        IndexConfig index = readIndex(message);
        return "{type: " + (index.sorted() ? "SORTED" : "HASH") + ", attributes: "
                + index.attributes().stream().map(MapBlocks::quote).toList() + "}";
    }

    /** Its fixed part is the kind of listener, "include value" and "local". */
    private static String listener(MessageReader message) {
        message.begin();
        ByteBuffer fixed = message.nextSlice();
        if (fixed.remaining() < Integer.BYTES + 2) {
            throw RequestException.malformed("a structure is too short");
        }
        String source;
        if (message.skipNull()) {
            source = "class-name: " + text(message);
        } else {
            message.nextData();
            if (message.frameLength() > MAX_LIST_CHARS / 2) {
                throw RequestException.malformed("a serialized listener of more than " + MAX_LIST_CHARS / 2 + " bytes");
            }
            source = "implementation: " + MapBlocks.quote(Base64.getEncoder().encodeToString(Entries.ofFrame(message)));
        }
        message.skipToEnd();
        return "{" + source + ", include-value: " + (fixed.get(Integer.BYTES) != 0) + ", local: "
                + (fixed.get(Integer.BYTES + 1) != 0) + "}";
    }

    private static String attribute(MessageReader message) {
        message.begin();
        String keys = "? " + text(message) + " : {extractor-class-name: " + text(message) + "}";
        message.skipToEnd();
        return keys;
    }

    /** Its fixed part is "enabled", "coalescing", the delay and the batch size. */
    private static String mapStore(MessageReader message) {
        message.begin();
        ByteBuffer fixed = message.nextSlice().order(ByteOrder.LITTLE_ENDIAN);
        if (fixed.remaining() < 2 + 2 * Integer.BYTES) {
            throw RequestException.malformed("a structure is too short");
        }
        StringJoiner keys = new StringJoiner(", ", "{", "}");
        keys.add("enabled: " + (fixed.get() != 0)).add("write-coalescing: " + (fixed.get() != 0));
        keys.add("write-delay-seconds: " + fixed.getInt()).add("write-batch-size: " + fixed.getInt());
        for (String prefix : List.of("", "factory-")) {
            String className = message.skipNull() ? "" : message.nextString(MAX_TEXT_BYTES);
            if (!className.isBlank()) {
                keys.add(prefix + "class-name: " + MapBlocks.quote(className));
            }
            if (!message.skipNull()) {
                message.nextData();
                if (message.frameLength() > MAX_LIST_CHARS) {
                    throw RequestException.malformed(
                            "a serialized map store of more than " + MAX_LIST_CHARS + " bytes");
                }
                keys.add(prefix + "implementation: "
                        + MapBlocks.quote(Base64.getEncoder().encodeToString(Entries.ofFrame(message))));
            }
        }
        keys.add("properties: " + items(message, new StringJoiner(", ", "{", "}"), MapConfigMessage::property));
        keys.add("initial-mode: " + text(message));
        message.skipToEnd();
        return keys.toString();
    }

    private static String property(MessageReader message) {
        return "? " + text(message) + " : " + MapBlocks.quote(message.nextString(MAX_LIST_CHARS));
    }

    private static String eviction(MessageReader message) {
        message.begin();
        int size = message.nextInt();
        String keys = "{size: " + size + ", max-size-policy: " + text(message) + ", eviction-policy: " + text(message);
        refuseSet(message, "an eviction comparator");
        refuseSet(message, "an eviction comparator");
        message.skipToEnd();
        return keys + "}";
    }

    /** Reads data persistence or hot restart, whose fixed part is "enabled" and "fsync". */
    private static @Nullable String persistence(MessageReader message, @Nullable String ifOff) {
        if (message.skipNull()) {
            return ifOff;
        }
        message.begin();
        message.nextBytes();
        boolean enabled = message.frameLength() > 1 && message.buffer().get(message.frameOffset()) != 0;
        String keys = enabled
                ? "{enabled: true, fsync: " + (message.buffer().get(message.frameOffset() + 1) != 0) + "}"
                : ifOff;
        message.skipToEnd();
        return keys;
    }

    private static String keysOf(Durability durability) {
        return switch (durability) {
            case SYNCED -> "{}";
            case WRITTEN -> "{fsync: false}";
            case NONE -> "{enabled: false}";
        };
    }

    private static String text(MessageReader message) {
        return MapBlocks.quote(message.nextString(MAX_TEXT_BYTES));
    }

    private static void refuseSet(MessageReader message, String feature) {
        if (!message.skipNull()) {
            throw unsupported(feature);
        }
    }

    private static void refuseItems(MessageReader message, String feature) {
        if (!message.skipNull()) {
            message.begin();
            if (!message.skipEnd()) {
                throw unsupported(feature);
            }
        }
    }

    /** For a structure whose fixed part begins with "enabled". */
    private static void refuseEnabled(MessageReader message, String feature) {
        if (!message.skipNull()) {
            message.begin();
            message.nextBytes();
            if (message.frameLength() > 0 && message.buffer().get(message.frameOffset()) != 0) {
                throw unsupported(feature);
            }
            message.skipToEnd();
        }
    }

    private static RequestException unsupported(String feature) {
        return RequestException.unsupported(feature + ", given to addMapConfig");
    }
}
