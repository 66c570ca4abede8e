package io.filbert.catalog;

import io.filbert.catalog.CatalogRequest.AddBlock;
import io.filbert.catalog.CatalogRequest.AddSchema;
import io.filbert.catalog.CatalogRequest.Close;
import io.filbert.catalog.CatalogRequest.Open;
import io.filbert.catalog.CatalogRequest.Remove;
import io.filbert.wire.WireReader;
import io.filbert.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The bytes of the catalog's records: their fields in order. Equal settings are written once for each writer, and from
 * then on named by their number, since thousands of objects can share one block.
 */
public final class CatalogCodec {
    private static final int OPEN = 1;
    private static final int CLOSE = 2;
    private static final int REMOVE = 3;
    private static final int ADD_BLOCK = 4;
    private static final int ADD_SCHEMA = 5;

    private CatalogCodec() {}

    /** Adds records to one message. */
    public static final class Encoder {
        private final WireWriter out;
        private final Map<ObjectSettings, Integer> numbers = new HashMap<>();

        public Encoder(WireWriter out) {
            this.out = out;
        }

        public void putUpdate(CatalogUpdate update) {
            out.putOptional(update.agreement(), agreement -> {
                putOffer(agreement.inForce());
                putMap(agreement.pending(), out::putString, this::putConfiguration);
            });
            out.putLong(update.lastId()).putInt(update.backupsVersion());
            putMap(update.addedBlocks(), this::putName, this::putSettings);
            out.putAll(update.entries(), this::putEntry);
            out.putAll(update.removed(), this::putName).putAll(update.schemas(), out::putBytes);
        }

        public void putOffer(MemberOffer offer) {
            putConfiguration(offer.configuration());
            putMap(offer.limits(), this::putType, out::putInt);
            out.putInt(offer.maxValueBytes());
        }

        public void putRequest(CatalogRequest request) {
            if (request instanceof Open open) {
                out.putByte(OPEN);
                putName(open.name());
                out.putBoolean(open.declare());
            } else if (request instanceof Close close) {
                out.putByte(CLOSE);
                putName(close.name());
            } else if (request instanceof Remove remove) {
                out.putByte(REMOVE);
                putName(remove.name());
                out.putLong(remove.closeToken());
            } else if (request instanceof AddBlock block) {
                out.putByte(ADD_BLOCK);
                putName(block.name());
                putSettings(block.settings());
            } else {
                out.putByte(ADD_SCHEMA).putBytes(((AddSchema) request).schema());
            }
        }

        public void putAnswer(CatalogAnswer answer) {
            out.putBoolean(answer.declared()).putLong(answer.closeToken());
            out.putOptional(answer.refusal(), out::putString).putBoolean(answer.isCutOff());
        }

        private void putConfiguration(Configuration configuration) {
            putMap(configuration.defaults(), this::putType, this::putSettings);
            putMap(configuration.blocks(), this::putName, this::putSettings);
            putMap(configuration.rules(), out::putString, this::putProtection);
        }

        private void putEntry(CatalogEntry entry) {
            out.putLong(entry.id());
            putName(entry.name());
            out.putBoolean(entry.declared()).putLong(entry.closeToken());
            putSettings(entry.settings());
            out.putAll(
                    entry.backups().steps(),
                    step -> out.putInt(step.version())
                            .putByte(step.replication().syncBackups())
                            .putByte(step.replication().asyncBackups()));
        }

        private void putSettings(ObjectSettings settings) {
            int next = numbers.size();
            int number = numbers.computeIfAbsent(settings, first -> next);
            out.putInt(number);
            if (number == next) {
                out.putByte(settings.syncBackups()).putByte(settings.asyncBackups());
                out.putOptional(settings.protection(), this::putProtection).putBytes(settings.details());
            }
        }

        private void putProtection(Protection rule) {
            out.putString(rule.name()).putInt(rule.minMembersToRead()).putInt(rule.minMembersToWrite());
        }

        private void putName(ObjectName name) {
            putType(name.type());
            out.putString(name.name());
        }

        private void putType(ObjectType type) {
            out.putString(type.label());
        }

        private <K, V> void putMap(Map<K, V> map, Consumer<K> putKey, Consumer<V> putValue) {
            out.putAll(map.entrySet(), pair -> {
                putKey.accept(pair.getKey());
                putValue.accept(pair.getValue());
            });
        }
    }

    /** Reads what one {@link Encoder} wrote. */
    public static final class Decoder {
        private final WireReader in;
        private final List<ObjectSettings> numbered = new ArrayList<>();

        public Decoder(WireReader in) {
            this.in = in;
        }

        public CatalogUpdate getUpdate() {
            return new CatalogUpdate(
                    in.getOptional(() -> new Agreement(getOffer(), getMap(in::getString, this::getConfiguration))),
                    in.getLong(),
                    in.getInt(),
                    getMap(this::getName, this::getSettings),
                    in.getAll(this::getEntry),
                    in.getAll(this::getName),
                    in.getAll(in::getBytes));
        }

        public MemberOffer getOffer() {
            return new MemberOffer(getConfiguration(), getMap(this::getType, in::getInt), in.getInt());
        }

        public CatalogRequest getRequest() {
            int type = in.getByte();
            return switch (type) {
                case OPEN -> new Open(getName(), in.getBoolean());
                case CLOSE -> new Close(getName());
                case REMOVE -> new Remove(getName(), in.getLong());
                case ADD_BLOCK -> new AddBlock(getName(), getSettings());
                case ADD_SCHEMA -> new AddSchema(in.getBytes());
                default -> throw new IllegalArgumentException("Unknown catalog request " + type);
            };
        }

        public CatalogAnswer getAnswer() {
            return new CatalogAnswer(in.getBoolean(), in.getLong(), in.getOptional(in::getString), in.getBoolean());
        }

        private Configuration getConfiguration() {
            return new Configuration(
                    getMap(this::getType, this::getSettings),
                    getMap(this::getName, this::getSettings),
                    getMap(in::getString, this::getProtection));
        }

        private CatalogEntry getEntry() {
            return new CatalogEntry(
                    in.getLong(),
                    getName(),
                    in.getBoolean(),
                    in.getLong(),
                    getSettings(),
                    new BackupHistory(in.getAll(
                            () -> new BackupHistory.Step(in.getInt(), Replication.of(in.getByte(), in.getByte())))));
        }

        private ObjectSettings getSettings() {
            int number = in.getInt();
            if (number == numbered.size()) {
                numbered.add(new ObjectSettings(
                        in.getByte(), in.getByte(), in.getOptional(this::getProtection), in.getBytes()));
            }
            return numbered.get(number);
        }

        private Protection getProtection() {
            return new Protection(in.getString(), in.getInt(), in.getInt());
        }

        private ObjectName getName() {
            return new ObjectName(getType(), in.getString());
        }

        private ObjectType getType() {
            return new ObjectType(in.getString());
        }

        private <K, V> Map<K, V> getMap(Supplier<K> getKey, Supplier<V> getValue) {
            Map<K, V> map = new LinkedHashMap<>();
            in.getAll(() -> Map.entry(getKey.get(), getValue.get()))
                    .forEach(pair -> map.put(pair.getKey(), pair.getValue()));
            return map;
        }
    }
}
