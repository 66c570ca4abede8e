package io.filbert.catalog;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's copy of the catalog. One thread applies updates and takes snapshots; any thread may use the other
 * methods, and sees each entry whole. An update costs by its own size, not the catalog's, unless it adds a block.
 */
public final class Catalog {
    private final Map<ObjectName, CatalogEntry> entries = new ConcurrentSkipListMap<>();
    private final Map<ObjectType, Integer> counts = new ConcurrentHashMap<>();
    private final Set<ByteBuffer> schemas = new LinkedHashSet<>();

    /** So that the many objects of one block share its settings. */
    private final Map<ObjectSettings, ObjectSettings> interned = new HashMap<>();

    private volatile Agreement agreement;
    private volatile Blocks blocks;
    private volatile long mark;
    private long lastId;

    /** It follows {@link #lastId} once the entries are in place. */
    private volatile long appliedId;

    private int backupsVersion;

    /** The catalog of a member that has not joined yet. */
    public Catalog(MemberOffer own) {
        agreement = new Agreement(own, Map.of());
        blocks = new Blocks(own.configuration(), Map.of());
    }

    /** The catalog that a snapshot describes. */
    public static Catalog of(CatalogUpdate snapshot) {
        Agreement agreement = snapshot.agreement();
        if (agreement == null) {
            throw new IllegalArgumentException("An update is no snapshot");
        }
        Catalog catalog = new Catalog(agreement.inForce());
        catalog.apply(snapshot);
        return catalog;
    }

    public Agreement agreement() {
        return agreement;
    }

    /**
     * A number that never falls while the cluster lasts. A structure raises it before it gives out higher ones, and so can
     * go on above them whatever it has lost.
     */
    public long mark() {
        return mark;
    }

    public @Nullable CatalogEntry find(ObjectName name) {
        return entries.get(name);
    }

    /** Whether this copy has come as far as the creation of that entry. If it then lacks the entry, that has been removed. */
    public boolean hasHeardOf(long id) {
        return id <= appliedId;
    }

    /** A live view, in the order of types and names. */
    public Collection<CatalogEntry> entries() {
        return Collections.unmodifiableCollection(entries.values());
    }

    /** The blocks that clients have added. It never changes. */
    public Map<ObjectName, ObjectSettings> addedBlocks() {
        return Collections.unmodifiableMap(blocks.added);
    }

    /**
     * The block of this name or with a pattern that matches it. Unlike in {@link #settingsOf}, no default stands in.
     *
     * @throws AmbiguousNameException if two match equally well
     */
    public @Nullable ObjectSettings blockFor(ObjectName name) {
        return blocks.matching(name);
    }

    /** The block in force that has just this name. */
    public @Nullable ObjectSettings block(ObjectName name) {
        return blocks.named(name);
    }

    /**
     * An object's settings, or those that it would get.
     *
     * @throws AmbiguousNameException if there is no such object and can be none
     */
    public ObjectSettings settingsOf(ObjectName name) {
        CatalogEntry entry = entries.get(name);
        return entry != null ? entry.settings() : blocks.resolve(name);
    }

    /**
     * The durability of an added block that says nothing about it. It is what the name has now, so that adding a setting
     * changes no other. A new pattern may take over any objects, and so is synced.
     */
    public Durability durabilityOfAdded(ObjectName block) {
        ObjectSettings present = blocks.named(block);
        if (present != null) {
            return present.durability();
        }
        if (block.name().contains("*") || block.name().equals(NamePatterns.DEFAULT)) {
            return Durability.SYNCED;
        }
        try {
            return settingsOf(block).durability();
        } catch (AmbiguousNameException ambiguous) {
            return Durability.SYNCED;
        }
    }

    /** Why there is no room for this object, or null if there is. */
    public @Nullable String refusalToCreate(ObjectName name) {
        return entries.containsKey(name) ? null : refusalToCreate(name, 0);
    }

    /** The fewest backups that any object with contents can have in a partition that follows this version. */
    public int fewestBackups(int version) {
        Set<ObjectType> stored = blocks.configuration.defaults().keySet();
        IntStream ofEntries = entries.values().stream()
                .filter(entry -> stored.contains(entry.name().type()))
                .mapToInt(entry -> entry.backups().at(version, version).totalBackups());
        return IntStream.concat(ofEntries, blocks.all().mapToInt(ObjectSettings::totalBackups))
                .min()
                .orElse(0);
    }

    public CatalogChanges apply(CatalogUpdate update) {
        Agreement agreementBefore = agreement;
        Blocks blocksBefore = blocks;
        List<ObjectName> removed = update.removed();
        Agreement next = update.agreement();
        if (next != null) {
            agreement = next;
            blocks = new Blocks(next.inForce().configuration(), update.addedBlocks());
            interned.clear();
            Set<ObjectName> kept = new HashSet<>();
            update.entries().forEach(entry -> kept.add(entry.name()));
            removed = entries.keySet().stream()
                    .filter(name -> !kept.contains(name))
                    .toList();
        } else if (!update.addedBlocks().isEmpty()) {
            blocks = blocksBefore.plus(update.addedBlocks());
        }
        lastId = update.lastId();
        mark = update.mark();
        backupsVersion = update.backupsVersion();
        List<ObjectName> changed = new ArrayList<>(removed);
        removed.forEach(this::remove);
        update.entries().stream().filter(this::put).forEach(entry -> changed.add(entry.name()));
        appliedId = lastId;
        return new CatalogChanges(
                !agreement.equals(agreementBefore),
                next != null || !update.addedBlocks().isEmpty(),
                changed,
                update.schemas().stream().filter(schemas::add).toList());
    }

    public CatalogUpdate snapshot() {
        return new CatalogUpdate(
                agreement,
                lastId,
                backupsVersion,
                blocks.added,
                List.copyOf(entries.values()),
                List.of(),
                List.copyOf(schemas),
                mark);
    }

    /** As {@link #refusalToCreate(ObjectName)} for a new object, if so many other places are taken too. */
    @Nullable
    String refusalToCreate(ObjectName name, int taken) {
        int limit = agreement.inForce().limit(name.type());
        Configuration configuration = blocks.configuration;
        int count = configuration.countedWith(name.type()).stream()
                .mapToInt(type -> counts.getOrDefault(type, 0))
                .sum();
        return count + taken < limit
                ? null
                : "Cannot create " + name + ": this cluster holds at most " + limit + " "
                        + configuration.labelsCountedWith(name.type()) + ", as its smallest member does; destroy some";
    }

    Blocks blocks() {
        return blocks;
    }

    void setBlocks(Blocks newBlocks) {
        blocks = newBlocks;
    }

    void setAgreement(Agreement newAgreement) {
        agreement = newAgreement;
    }

    /** Returns whether that has changed it. */
    boolean raiseMark(long wanted) {
        long before = mark;
        mark = Math.max(before, wanted);
        return wanted > before;
    }

    long lastId() {
        return lastId;
    }

    long nextId() {
        return ++lastId;
    }

    int backupsVersion() {
        return backupsVersion;
    }

    void setBackupsVersion(int version) {
        backupsVersion = version;
    }

    boolean addSchema(ByteBuffer schema) {
        return schemas.add(schema);
    }

    /** Returns whether that has changed anything. */
    boolean put(CatalogEntry entry) {
        ObjectSettings shared = entry.settings().own() != null
                ? entry.settings()
                : interned.computeIfAbsent(entry.settings(), settings -> settings);
        CatalogEntry before = entries.put(entry.name(), entry.withSettings(shared, entry.backups()));
        if (before == null) {
            counts.merge(entry.name().type(), 1, Integer::sum);
        }
        return !entry.equals(before);
    }

    void remove(ObjectName name) {
        if (entries.remove(name) != null) {
            counts.merge(name.type(), -1, Integer::sum);
        }
    }
}
