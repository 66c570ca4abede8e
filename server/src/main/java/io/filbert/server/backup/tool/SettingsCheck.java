package io.filbert.server.backup.tool;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.NamePatterns;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.catalog.Protection;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Capabilities;
import io.filbert.wire.Decoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Refuses a restore whose blocks of settings would do harm. It comes first, since an added block cannot be taken back. */
final class SettingsCheck {
    private final Capabilities cluster;
    private final Set<ObjectName> existing;
    private final Set<ObjectName> restored;

    /** All blocks that would be in force, and those among them that the restore adds. */
    private final Map<ObjectName, ObjectSettings> blocks = new TreeMap<>();

    private final Set<ObjectName> added;

    /** The objects that have settings of their own, to which no block applies. */
    private final Map<ObjectName, ObjectSettings> defined = new TreeMap<>();

    private final Map<ObjectType, Set<String>> namesBefore;
    private final Map<ObjectType, Set<String>> namesAfter;

    SettingsCheck(Capabilities cluster, CatalogRecords present, CatalogRecords file) {
        this.cluster = cluster;
        existing = present.objects();
        restored = file.objects();
        blocks.putAll(blocksIn(present));
        blocks.putAll(cluster.configuration().blocks());
        namesBefore = namesByType();
        added = new TreeSet<>(blocksIn(file).keySet());
        added.removeAll(blocks.keySet());
        blocksIn(file).forEach(blocks::putIfAbsent);
        namesAfter = namesByType();
    }

    void run(Predicate<ObjectName> hasContents) {
        added.forEach(this::requireMembersFor);
        Set<ObjectName> all = new TreeSet<>(existing);
        all.addAll(restored);
        all.removeAll(defined.keySet());
        defined.forEach((object, settings) -> {
            if (restored.contains(object) && hasContents.test(object)) {
                requireMembersFor(object, settings);
            }
        });
        for (ObjectName object : all) {
            ObjectName block;
            try {
                block = blockOf(object, namesAfter);
            } catch (AmbiguousNameException ambiguous) {
                // One that has become ambiguous through the members' files keeps its settings.
                if (existing.contains(object) && wasAmbiguous(object)) {
                    continue;
                }
                throw refusal(String.valueOf(ambiguous.getMessage()));
            }
            if (!restored.contains(object) && added.contains(block)) {
                throw refusal("the file's settings for " + block + " would also apply to " + object
                        + ", which is not being restored. Give that a block of its own, or give the cluster a block"
                        + " named '" + block.name() + "'");
            }
            if (restored.contains(object) && hasContents.test(object)) {
                requireMembersFor(block);
            }
        }
    }

    private void requireMembersFor(ObjectName block) {
        requireMembersFor(block, blocks.get(block));
    }

    private void requireMembersFor(ObjectName block, @Nullable ObjectSettings settings) {
        Protection saved = settings == null ? null : settings.protection();
        if (saved == null) {
            return;
        }
        Protection rule = cluster.configuration().rules().getOrDefault(saved.name(), saved);
        int needed = Math.max(rule.minMembersToWrite(), added.contains(block) ? rule.minMembersToRead() : 0);
        if (needed > cluster.members()) {
            throw refusal("the settings for " + block + " have the split-brain rule '" + rule.name() + "', which needs "
                    + needed + " members, and this cluster has " + cluster.members()
                    + ". Start more, or put a block named '" + block.name()
                    + "' without that rule in the members' files");
        }
    }

    private boolean wasAmbiguous(ObjectName object) {
        try {
            blockOf(object, namesBefore);
            return false;
        } catch (AmbiguousNameException ambiguous) {
            return true;
        }
    }

    private Map<ObjectType, Set<String>> namesByType() {
        Map<ObjectType, Set<String>> names = new HashMap<>();
        blocks.keySet()
                .forEach(block -> names.computeIfAbsent(block.type(), type -> new TreeSet<>())
                        .add(block.name()));
        return names;
    }

    private static ObjectName blockOf(ObjectName object, Map<ObjectType, Set<String>> names) {
        return object.type().named(NamePatterns.select(names.getOrDefault(object.type(), Set.of()), object));
    }

    /** Notes the other settings as {@link #defined}. */
    private Map<ObjectName, ObjectSettings> blocksIn(CatalogRecords catalog) {
        Map<ObjectName, ObjectSettings> found = new TreeMap<>();
        catalog.blocks().forEach((name, bytes) -> {
            ObjectSettings settings = Decoder.decode(ObjectSettings.class, ByteBuffer.wrap(bytes));
            (settings.own() == null ? found : defined).put(name, settings);
        });
        return found;
    }

    private static BackupException refusal(String reason) {
        return new BackupException("Nothing was restored, because " + reason);
    }
}
