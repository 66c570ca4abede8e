package io.filbert.catalog;

import io.filbert.catalog.CatalogRequest.AddBlock;
import io.filbert.catalog.CatalogRequest.AddSchema;
import io.filbert.catalog.CatalogRequest.Close;
import io.filbert.catalog.CatalogRequest.Define;
import io.filbert.catalog.CatalogRequest.Open;
import io.filbert.catalog.CatalogRequest.Remove;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the catalog for a coordinator. It changes a copy of its own, and gathers the changes for the members' copies
 * until they are taken. Confined to one thread.
 */
public final class CatalogEditor {
    public static final int MAX_ADDED_BLOCKS = 4096;

    private final Catalog catalog;
    private int oldestBackupsVersion;
    private int mostBackups;

    // What the next update is to carry.
    private final Map<ObjectName, ObjectSettings> addedBlocks = new TreeMap<>();
    private final Map<ObjectName, CatalogEntry> changed = new TreeMap<>();
    private final Set<ObjectName> removed = new TreeSet<>();
    private final List<ByteBuffer> schemas = new ArrayList<>();
    private boolean markIsNew;
    private boolean snapshotIsDue = true;

    /**
     * Goes on from a snapshot, with new members. If their files all say the same, that comes into force.
     *
     * @param offers by member address; at least one
     * @param others the members' own snapshots, whose blocks and schemas are kept because their entries may need them
     * @param oldestBackupsVersion see {@link #setOldestBackupsVersion}
     */
    public CatalogEditor(
            CatalogUpdate base,
            Map<String, MemberOffer> offers,
            Collection<CatalogUpdate> others,
            int oldestBackupsVersion) {
        this.oldestBackupsVersion = oldestBackupsVersion;
        catalog = Catalog.of(base);
        Agreement agreement = agree(catalog.agreement().inForce().configuration(), offers);
        Configuration configuration = agreement.inForce().configuration();
        Map<ObjectName, ObjectSettings> added = new TreeMap<>(base.addedBlocks());
        for (CatalogUpdate other : others) {
            other.addedBlocks().forEach(added::putIfAbsent);
            other.schemas().forEach(catalog::addSchema);
            catalog.raiseMark(other.mark());
        }
        added.replaceAll((name, settings) -> settings.under(configuration.rules()));
        catalog.setAgreement(agreement);
        if (configuration.equals(catalog.blocks().configuration) && added.equals(base.addedBlocks())) {
            countBackups();
            return;
        }
        Blocks blocks = new Blocks(configuration, added);
        Map<CatalogEntry, ObjectSettings> resolved = new LinkedHashMap<>();
        for (CatalogEntry entry : catalog.entries()) {
            try {
                resolved.put(entry, blocks.resolve(entry.name(), entry.settings()));
            } catch (AmbiguousNameException ambiguous) {
                // It has entries to serve, so it keeps the settings that it has.
                resolved.put(entry, entry.settings());
            }
        }
        reconfigure(blocks, resolved);
    }

    private static Agreement agree(Configuration before, Map<String, MemberOffer> offers) {
        List<Configuration> files = offers.values().stream()
                .map(MemberOffer::configuration)
                .distinct()
                .toList();
        Configuration inForce = files.size() == 1 ? files.get(0) : before;
        Map<ObjectType, Integer> limits = new TreeMap<>();
        Map<String, Configuration> pending = new TreeMap<>();
        offers.forEach((member, offer) -> {
            offer.limits().forEach((type, limit) -> limits.merge(type, limit, Math::min));
            if (!offer.configuration().equals(inForce)) {
                pending.put(member, offer.configuration());
            }
        });
        int maxValueBytes = offers.values().stream()
                .mapToInt(MemberOffer::maxValueBytes)
                .min()
                .orElse(Integer.MAX_VALUE);
        return new Agreement(new MemberOffer(inForce, limits, maxValueBytes), pending);
    }

    /**
     * Takes over the objects of a side that is to merge with this one, as far as there is room.
     *
     * @param declares whether those that it has declared count as declared here
     */
    public void adoptObjects(CatalogUpdate snapshot, boolean declares) {
        for (CatalogEntry entry : snapshot.entries()) {
            boolean isNew = catalog.find(entry.name()) == null;
            if (entry.isDefined()) {
                define(entry.name(), entry.settings(), false);
            }
            open(entry.name(), declares && entry.declared(), null);
            if (isNew) {
                entry.attachments().forEach(attachment -> attach(entry.name(), attachment));
            }
        }
    }

    /** The version of the backup counts that every partition should come to follow. */
    public int backupsVersion() {
        return catalog.backupsVersion();
    }

    /** The most backups that any object can have under that version. */
    public int mostBackups() {
        return mostBackups;
    }

    /** The fewest synchronous backups among the objects that have any under this version, or 1 if none has. */
    public int fewestSyncBackups(int version) {
        return catalog.entries().stream()
                .mapToInt(entry -> entry.backups().at(version, version).syncBackups())
                .filter(count -> count > 0)
                .min()
                .orElse(1);
    }

    /**
     * The fewest synchronous backups, under this version, of any object that persistence keeps. {@link
     * Integer#MAX_VALUE} if there is none.
     */
    public int fewestStoredSyncBackups(int version) {
        return catalog.entries().stream()
                .filter(entry -> entry.settings().durability() != Durability.NONE)
                .mapToInt(entry -> entry.backups().at(version, version).syncBackups())
                .min()
                .orElse(Integer.MAX_VALUE);
    }

    /** The most synchronous backups, under this version, of any object of such a durability. */
    public int mostSyncBackups(int version, Durability durability) {
        return catalog.entries().stream()
                .filter(entry -> entry.settings().durability() == durability)
                .mapToInt(entry -> entry.backups().at(version, version).syncBackups())
                .max()
                .orElse(0);
    }

    /** Says that no partition follows an earlier version than this. */
    public void setOldestBackupsVersion(int version) {
        oldestBackupsVersion = version;
    }

    public CatalogAnswer execute(CatalogRequest request) {
        if (request instanceof Open open) {
            return open(open.name(), open.declare(), null);
        } else if (request instanceof Define define) {
            return define(define.name(), define.settings(), define.replaces());
        } else if (request instanceof CatalogRequest.Attach attach) {
            return attach(attach.name(), attach.attachment());
        } else if (request instanceof CatalogRequest.Detach detach) {
            return detach(detach.name(), detach.id());
        } else if (request instanceof Close close) {
            return close(close.name());
        } else if (request instanceof AddBlock block) {
            return addBlock(
                    block.name(),
                    block.settings().under(catalog.blocks().configuration.rules()));
        } else if (request instanceof CatalogRequest.Confirm confirm) {
            confirm(confirm.name(), confirm.id());
        } else if (request instanceof CatalogRequest.Raise raise) {
            markIsNew |= catalog.raiseMark(raise.mark());
        } else if (request instanceof Remove remove) {
            remove(remove.name(), remove.closeToken());
        } else if (request instanceof AddSchema schema && catalog.addSchema(schema.schema())) {
            schemas.add(schema.schema());
        }
        return CatalogAnswer.DONE;
    }

    public boolean hasUpdate() {
        return snapshotIsDue || markIsNew || addedBlocks.size() + changed.size() + removed.size() + schemas.size() > 0;
    }

    /** All that has changed since the last call. The first call gives a snapshot. */
    public CatalogUpdate takeUpdate() {
        CatalogUpdate update = snapshotIsDue
                ? catalog.snapshot()
                : new CatalogUpdate(
                        null,
                        catalog.lastId(),
                        catalog.backupsVersion(),
                        new TreeMap<>(addedBlocks),
                        List.copyOf(changed.values()),
                        List.copyOf(removed),
                        List.copyOf(schemas),
                        catalog.mark());
        snapshotIsDue = false;
        markIsNew = false;
        addedBlocks.clear();
        changed.clear();
        removed.clear();
        schemas.clear();
        return update;
    }

    private CatalogAnswer define(ObjectName name, ObjectSettings given, boolean replaces) {
        CatalogEntry entry = catalog.find(name);
        if (replaces != (entry != null && entry.isDefined())) {
            return CatalogAnswer.DONE;
        }
        ObjectSettings settings = given.under(catalog.blocks().configuration.rules());
        try {
            settings = replaces ? settings : catalog.blocks().resolve(name, settings);
        } catch (AmbiguousNameException ambiguous) {
            return CatalogAnswer.refused(String.valueOf(ambiguous.getMessage()));
        }
        if (entry == null) {
            return open(name, false, settings);
        }
        reconfigure(catalog.blocks(), Map.of(entry.withState(entry.declared(), 0), settings));
        return CatalogAnswer.DONE;
    }

    /** {@code own} is null unless the object is being defined. */
    private CatalogAnswer open(ObjectName name, boolean declare, @Nullable ObjectSettings own) {
        CatalogEntry entry = catalog.find(name);
        if (entry != null) {
            put(entry.withState(entry.declared() || declare, 0));
            return CatalogAnswer.done(declare && !entry.declared(), 0);
        }
        // A member that has not applied this update yet still has what it removes, and may be sent what it adds.
        Set<ObjectType> counted = catalog.blocks().configuration.countedWith(name.type());
        long leaving = removed.stream()
                .filter(other -> counted.contains(other.type()) && !other.equals(name))
                .count();
        String refusal = catalog.refusalToCreate(name, (int) leaving);
        if (refusal != null) {
            return CatalogAnswer.refused(refusal);
        }
        try {
            ObjectSettings settings = own != null ? own : catalog.blocks().resolve(name);
            BackupHistory backups = BackupHistory.of(settings.syncBackups(), settings.asyncBackups());
            put(new CatalogEntry(catalog.nextId(), name, declare, 0, settings, backups));
            removed.remove(name);
            mostBackups = Math.max(mostBackups, settings.totalBackups());
            return CatalogAnswer.done(declare, 0);
        } catch (AmbiguousNameException ambiguous) {
            return CatalogAnswer.refused(String.valueOf(ambiguous.getMessage()));
        }
    }

    private CatalogAnswer attach(ObjectName name, Attachment attachment) {
        CatalogAnswer opened = open(name, false, null);
        CatalogEntry entry = catalog.find(name);
        if (entry == null
                || entry.attachments().stream().anyMatch(other -> other.id().equals(attachment.id()))) {
            return opened;
        }
        long totalBytes = catalog.entries().stream()
                .flatMap(each -> each.attachments().stream())
                .mapToLong(Attachment::cost)
                .sum();
        if (entry.attachments().size() >= Attachment.MAX_PER_OBJECT
                || attachment.bytes().remaining() > Attachment.MAX_BYTES
                || totalBytes + attachment.cost() > Attachment.MAX_TOTAL_BYTES) {
            return CatalogAnswer.refused("The " + name + " can be given at most " + Attachment.MAX_PER_OBJECT
                    + " such objects of " + (Attachment.MAX_BYTES >> 10) + " KiB each, and the cluster keeps "
                    + (Attachment.MAX_TOTAL_BYTES >> 20) + " MiB of them; remove some");
        }
        put(entry.withAttachments(Stream.concat(entry.attachments().stream(), Stream.of(attachment))
                .toList()));
        return CatalogAnswer.DONE;
    }

    private CatalogAnswer detach(ObjectName name, String id) {
        CatalogEntry entry = catalog.find(name);
        if (entry == null) {
            return CatalogAnswer.DONE;
        }
        List<Attachment> left = entry.attachments().stream()
                .filter(each -> !each.id().equals(id))
                .toList();
        put(entry.withAttachments(left));
        return CatalogAnswer.done(left.size() < entry.attachments().size(), 0);
    }

    private void confirm(ObjectName name, long id) {
        CatalogEntry entry = catalog.find(name);
        if (entry != null && entry.id() == id && entry.isOpen()) {
            put(entry.withState(true, 0));
        }
    }

    private CatalogAnswer close(ObjectName name) {
        CatalogEntry entry = catalog.find(name);
        if (entry == null) {
            return CatalogAnswer.DONE;
        }
        long token = entry.isOpen() ? catalog.nextId() : entry.closeToken();
        put(entry.withState(entry.declared(), token));
        return CatalogAnswer.done(false, token);
    }

    private void remove(ObjectName name, long closeToken) {
        CatalogEntry entry = catalog.find(name);
        if (entry != null && !entry.isOpen() && entry.closeToken() == closeToken) {
            catalog.remove(name);
            changed.remove(name);
            removed.add(name);
        }
    }

    private CatalogAnswer addBlock(ObjectName name, ObjectSettings settings) {
        ObjectSettings present = catalog.blocks().named(name);
        if (present != null) {
            return present.equals(settings)
                    ? CatalogAnswer.DONE
                    : CatalogAnswer.refused("There is another configuration named '" + name.name() + "' already");
        }
        if (catalog.blocks().added.size() >= MAX_ADDED_BLOCKS) {
            return CatalogAnswer.refused("Clients can add at most " + MAX_ADDED_BLOCKS + " configurations");
        }
        Blocks blocks = catalog.blocks().plus(Map.of(name, settings));
        Map<CatalogEntry, ObjectSettings> resolved = new LinkedHashMap<>();
        try {
            for (CatalogEntry entry : catalog.entries()) {
                ObjectSettings.Own own = entry.settings().own();
                if (NamePatterns.mayApply(
                        name, own == null ? entry.name() : entry.name().type().named(own.name()))) {
                    resolved.put(entry, blocks.resolve(entry.name(), entry.settings()));
                }
            }
        } catch (AmbiguousNameException ambiguous) {
            return CatalogAnswer.refused("With this configuration, " + ambiguous.getMessage());
        }
        addedBlocks.put(name, settings);
        reconfigure(blocks, resolved);
        return CatalogAnswer.DONE;
    }

    private void reconfigure(Blocks blocks, Map<CatalogEntry, ObjectSettings> resolved) {
        catalog.setBlocks(blocks);
        int nextVersion = catalog.backupsVersion() + 1;
        resolved.forEach((entry, settings) -> {
            Replication wanted = Replication.of(settings.syncBackups(), settings.asyncBackups());
            BackupHistory backups = entry.backups();
            if (!wanted.equals(backups.newest())) {
                backups = backups.plus(nextVersion, wanted, oldestBackupsVersion);
                catalog.setBackupsVersion(nextVersion);
            }
            put(entry.withSettings(settings, backups));
        });
        countBackups();
    }

    private void countBackups() {
        mostBackups = Stream.concat(
                        catalog.blocks().all(), catalog.entries().stream().map(CatalogEntry::settings))
                .mapToInt(ObjectSettings::totalBackups)
                .max()
                .orElse(0);
    }

    private void put(CatalogEntry entry) {
        if (catalog.put(entry)) {
            changed.put(entry.name(), entry);
        }
    }
}
