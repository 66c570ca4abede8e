package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.number;
import static io.filbert.store.Serialized.string;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.Eviction;
import io.filbert.map.lock.Holder;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectPrefetcher;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.Serialized;
import io.filbert.store.StoreRig;
import io.filbert.store.record.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The effects of a map at wire level 1, one to a line. {@code bin/wire-samples} writes them. */
class EffectSamplesTest implements EffectConsumer {
    private static final Path FILE = Path.of("../core/src/test/resources/wire/level-1/map-effects.hex");
    private static final Holder ANN = new Holder(new UUID(1, 2), 3);

    private final List<String> written = new ArrayList<>();
    private final StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 4 << 10, 1, 1);
    private long nowMillis = 1000;
    private final ObjectStore objects = new ObjectStore(rig.store, () -> nowMillis, this);
    private final Maps maps = new Maps(objects, name -> TestSettings.of(Eviction.NONE));
    private final MapShard shard = maps.shardOf(0);
    private final GridMap map = maps.get(new NameKey().set("orders"));

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void anOwnerWritesTheSamples() throws IOException {
        put(1, 0, 0);
        shard.entries().clear(map, 0, Effect.Kind.CLEARED, null);
        put(2, 0, 0);
        put(3, 60_000, 0);
        put(4, 0, 10_000);
        put(5, 0, 0);
        shard.write(map, TestWrite.of(key(5), null), null);
        nowMillis += 9000;
        shard.get(map, key(4));
        shard.locks().lock(map, key(2), ANN, 4, 30_000, true);
        shard.locks().lock(map, key(3), ANN, 5, -1, true);
        shard.locks().unlock(map, key(3), ANN, 6);

        if (Integer.getInteger("wire.write.level", 0) == 1) {
            Files.createDirectories(FILE.getParent());
            Files.write(FILE, written);
        }
        assertThat(written).isEqualTo(Files.readAllLines(FILE));
    }

    @Test
    void aBackupAppliesThem() throws IOException {
        for (String line : Files.readAllLines(FILE)) {
            assertThat(shard.entries()
                            .replicator()
                            .apply(0, ByteBuffer.wrap(HexFormat.of().parseHex(line)), false))
                    .isTrue();
        }

        assertThat(present()).containsExactly(2, 3, 4);
        assertThat(Serialized.valueOf(shard.peek(map, key(2)))).isEqualTo(string("v2"));
        assertThat(shard.locks().isLocked(map, key(2))).isTrue();
        assertThat(shard.locks().isLocked(map, key(3))).isFalse();
        nowMillis += 61_000;
        assertThat(present()).containsExactly(2);
        assertThat(shard.locks().isLocked(map, key(2))).isFalse();
    }

    @Test
    void prefetchingThemChangesNothingEvenIfTheyAreCutOrDamaged() throws IOException {
        put(5, 0, 0);
        EffectPrefetcher prefetcher = new EffectPrefetcher(objects, 3);

        for (String line : Files.readAllLines(FILE)) {
            byte[] effect = HexFormat.of().parseHex(line);
            ByteBuffer buffer = ByteBuffer.allocateDirect(1 + effect.length).order(ByteOrder.LITTLE_ENDIAN);
            for (int i = 1; i <= effect.length; i++) {
                prefetcher.add(buffer.put(1, effect), 1, 1 + effect.length);
                prefetcher.add(buffer, 1, i);
                prefetcher.add(buffer.put(i, (byte) ~buffer.get(i)), 1, 1 + effect.length);
                prefetcher.run();
            }
        }

        assertThat(present()).containsExactly(5);
        assertThat(objects.all()).containsExactly(map);
    }

    private List<Integer> present() {
        return List.of(1, 2, 3, 4, 5).stream()
                .filter(n -> shard.peek(map, key(n)) != null)
                .toList();
    }

    private void put(int n, long ttlMillis, long maxIdleMillis) {
        shard.write(map, TestWrite.of(key(n), asValue(string("v" + n))).living(ttlMillis, maxIdleMillis), null);
    }

    private Key key(int n) {
        return rig.key(number(n));
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        return Outcome.APPLIED;
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return true;
    }

    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        String line = HexFormat.of().formatHex(EffectFormat.encode(object, effect));
        return () -> written.add(line);
    }
}
