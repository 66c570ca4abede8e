package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static io.filbert.store.Serialized.string;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.eviction.Eviction;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectWriter;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.Serialized;
import io.filbert.store.Store;
import io.filbert.store.StoreRig;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MapShardTest {
    private static final MapSettings SETTINGS = TestSettings.of(Eviction.NONE);

    private final StoreRig rig = StoreRig.of(StoreRig.Memory.DRAM, 1 << 20, 4 << 10, 1, 2);
    private final Recorder effects = new Recorder();
    private final Maps maps = new Maps(new ObjectStore(rig.store, () -> 1, effects), name -> SETTINGS);
    private final MapShard shard = maps.shardOf(0);
    private final GridMap map = named("orders");
    private final Key key = keyIn(0);

    private static final class Recorder implements EffectConsumer {
        final List<byte[]> heard = new ArrayList<>();
        Outcome admission = Outcome.APPLIED;

        @Override
        public Outcome admit(StoredObject map, int partition, int bytes) {
            return admission;
        }

        @Override
        public boolean wants(StoredObject map, int partition) {
            return true;
        }

        @Override
        public Reservation reserve(StoredObject map, Effect effect) {
            byte[] encoded = EffectFormat.encode(map, effect);
            return () -> heard.add(encoded);
        }
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({
        // condition, value before, expected, new value, applied
        "ALWAYS,      ,  , b, true",
        "ALWAYS,     a,  , b, true",
        "ALWAYS,     a,  , a, true",
        "ALWAYS,     a,  ,  , true",
        "ALWAYS,      ,  ,  , false",
        "IF_ABSENT,   ,  , b, true",
        "IF_ABSENT,  a,  , b, false",
        "IF_PRESENT,  ,  , b, false",
        "IF_PRESENT, a,  , b, true",
        "IF_EQUAL,    , a, b, false",
        "IF_EQUAL,   a, a, b, true",
        "IF_EQUAL,   a, x, b, false",
        "IF_EQUAL,   a, a,  , true",
        "IF_EQUAL,   a, x,  , false"
    })
    void aWriteHasOneEffectIfItsConditionHoldsAndElseNone(
            Condition condition, String before, String expected, String after, boolean applied) {
        if (before != null) {
            set(map, key, string(before));
        }
        effects.heard.clear();
        List<byte[]> seen = new ArrayList<>();

        Outcome outcome = shard.write(
                map,
                TestWrite.of(key, valueOf(after)).onlyIf(condition, valueOf(expected)),
                old -> seen.add(Serialized.valueOf(old)));

        String now = applied ? after : before;
        assertThat(outcome).isEqualTo(applied ? Outcome.APPLIED : Outcome.SKIPPED);
        assertThat(stored(map)).isEqualTo(now == null ? null : string(now));
        assertThat(seen.toArray()).isEqualTo(before == null ? new byte[0][] : new byte[][] {string(before)});
        assertThat(effects.heard).hasSize(applied ? 1 : 0);
        if (applied) {
            long version = before == null || after == null ? 0 : 1;
            Effect effect = new Effect();
            effect.kind = after == null ? Effect.Kind.REMOVED : Effect.Kind.UPDATED;
            effect.key = key;
            effect.value = valueOf(after);
            effect.version = version;
            assertThat(effects.heard.get(0)).isEqualTo(EffectFormat.encode(map, effect));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"NOT_READY", "BACKUP_FULL"})
    void whatIsNotAdmittedChangesNothing(Outcome refusal) {
        set(map, key, string("a"));
        effects.admission = refusal;

        assertThat(set(map, key, string("b"))).isEqualTo(refusal);
        assertThat(set(map, key, null)).isEqualTo(refusal);
        assertThat(shard.entries().clear(map, 0, Effect.Kind.DESTROYED, null)).isEqualTo(refusal);

        assertThat(stored(map)).isEqualTo(string("a"));
        assertThat(effects.heard).hasSize(1);
    }

    @Test
    void aWriteWithoutRoomOrWithoutABufferForTheOldValueChangesNothing() {
        set(map, key, string("a"));

        assertThat(set(map, key, bytes(2 << 20, 0))).isEqualTo(Outcome.NEEDS_ROOM);
        assertThat(shard.write(map, TestWrite.of(key, valueOf("b")), old -> false))
                .isEqualTo(Outcome.NEEDS_BUFFER);

        assertThat(stored(map)).isEqualTo(string("a"));
        assertThat(effects.heard).hasSize(1);
        assertThat(map.puts()).isOne();
    }

    @Test
    void anEffectHoldsKindNameKeyValueAndVersion() {
        set(map, key, string("a"));
        set(map, key, string("b"));
        ByteBuffer expected = Serialized.littleEndian(new byte[20 + 6 + 16 + 13]);
        expected.put((byte) 1)
                .put((byte) 1)
                .putShort((short) 6)
                .putInt(16)
                .putInt(13)
                .putLong(1);
        expected.put("orders".getBytes(UTF_8)).put(keyBytesIn(0)).put(string("b"));

        assertThat(ByteBuffer.wrap(effects.heard.get(1))).isEqualTo(expected.flip());

        EntryRecord entry = shard.peek(map, key);
        EffectWriter writer = new EffectWriter(0);
        writer.addEntry(map, entry, EntryMeta.NONE);
        byte[] copied = writer.effects;
        assertThat(copied).isEqualTo(effects.heard.get(1));
    }

    @Test
    void clearingIsAnEffectOnlyIfThereWasSomething() {
        shard.entries().clear(map, 0, Effect.Kind.CLEARED, null);
        assertThat(effects.heard).isEmpty();

        set(map, key, string("a"));
        shard.entries().clear(map, 0, Effect.Kind.CLEARED, null);

        assertThat(effects.heard).hasSize(2);
        assertThat(effects.heard.get(1)[0]).isEqualTo(EffectFormat.CLEAR);
        rig.checkAllFreed();
    }

    @Test
    void aMapCountsItsUse() {
        set(map, key, string("a"));
        set(map, keyIn(1), string("b"));
        shard.get(map, key);
        set(map, key, null);
        set(map, key, null);
        shard.get(map, key);
        shard.get(map, key);
        shard.peek(map, key);

        assertThat(List.of(map.entries(), map.puts(), map.removes(), map.hits(), map.misses()))
                .containsExactly(1L, 2L, 1L, 1L, 2L);
        assertThat(map.bytes()).isEqualTo(rig.store.recordBytes() + rig.store.indexBytes());
    }

    @Test
    void aDestroyedMapIsForgottenWithItsLastPartitionAndALateWriteGoesToItsSuccessor() {
        set(map, key, string("a"));
        set(map, keyIn(1), string("b"));

        shard.entries().clear(map, 0, Effect.Kind.DESTROYED, null);
        assertThat(maps.all()).containsExactly(map);
        shard.entries().clear(map, 1, Effect.Kind.DESTROYED, null);
        assertThat(maps.all()).isEmpty();

        assertThat(set(map, key, string("late"))).isEqualTo(Outcome.APPLIED);
        assertThat(named("orders")).isNotSameAs(map);
        assertThat(stored(named("orders"))).isEqualTo(string("late"));
    }

    @Test
    void atTheLimitOfMapsOnlyTheUnusedMakeWay() {
        set(map, key, string("a"));
        for (int i = 2; i < Store.MAX_KEYSPACES; i++) {
            named("used" + i).keyspace().pin();
        }
        GridMap unused = named("unused");

        GridMap last = named("last");
        set(last, key, string("b"));

        assertThat(unused.isRetired()).isTrue();
        assertThatThrownBy(() -> named("one more")).isInstanceOf(ObjectRefusedException.class);
        assertThat(stored(map)).isEqualTo(string("a"));
        assertThat(stored(last)).isEqualTo(string("b"));
    }

    @Test
    void mapsThatWereOnlyReadDoNotPileUp() {
        set(map, key, string("a"));
        for (int i = 0; i < 1000; i++) {
            assertThat(stored(named("read" + i))).isNull();
        }

        assertThat(maps.all()).contains(map).hasSizeLessThan(300);
    }

    @Test
    void aNameIsItsBytesWhateverFollowsThem() {
        ByteBuffer text = Serialized.littleEndian("abcdefghijklmnopqrstuvwxyz".getBytes(UTF_8));
        NameKey reused = new NameKey();
        for (int length = text.limit(); length >= 0; length--) {
            GridMap found = maps.get(reused.set(text, 0, length));
            assertThat(found.name()).hasSize(length);
            assertThat(found).isSameAs(named(found.name()));
        }
        assertThat(named("a\0")).isNotSameAs(named("a"));
        assertThat(named("é".repeat(NameKey.MAX_BYTES / 2)).name()).hasSize(NameKey.MAX_BYTES / 2);
    }

    @Test
    void aBadNameIsRefused() {
        assertThatThrownBy(() -> named("x".repeat(NameKey.MAX_BYTES + 1))).isInstanceOf(ObjectRefusedException.class);
        NameKey notUtf8 = new NameKey().set(Serialized.littleEndian(new byte[] {(byte) 0xff}), 0, 1);
        assertThatThrownBy(() -> maps.get(notUtf8)).isInstanceOf(ObjectRefusedException.class);
    }

    private GridMap named(String name) {
        return maps.get(new NameKey().set(name));
    }

    private Outcome set(GridMap target, Key where, byte[] value) {
        return shard.write(target, TestWrite.of(where, value == null ? null : asValue(value)), null);
    }

    private byte[] stored(GridMap target) {
        EntryRecord entry = shard.peek(target, key);
        return entry == null ? null : Serialized.valueOf(entry);
    }

    private Key keyIn(int partition) {
        return rig.key(keyBytesIn(partition));
    }

    private static byte[] keyBytesIn(int partition) {
        return Serialized.withPartitionHash(number(7), 2 + partition);
    }

    private static Value valueOf(String text) {
        return text == null ? null : asValue(string(text));
    }
}
