package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The checker accepts what a correct map may do, and notices each way of being wrong. */
final class HistoryTest {
    private final History history = new History();
    private final int key = history.newKey();
    private final Map<Integer, Long> map = new HashMap<>();

    @Test
    void aCorrectMapPassesUnderLoad() {
        var shared = new ConcurrentHashMap<Integer, Long>();
        try (CheckedLoad load = new CheckedLoad().through(shared).through(shared)) {
            load.awaitProgress();
            load.stopAndVerify(shared);
            assertThat(load.failedCalls()).isZero();
        }
    }

    @Test
    void twoCopiesThatDriftApartFailUnderLoad() {
        try (CheckedLoad load =
                new CheckedLoad().through(new ConcurrentHashMap<>()).through(new ConcurrentHashMap<>())) {
            load.awaitProgress();
            assertThatThrownBy(load::stop).hasMessageContaining("stale read");
        }
    }

    @Test
    void aLostWriteIsNoticedWhenItIsOverwritten() {
        history.write(map, key);
        history.write(map, key);
        map.put(key, 1L);
        history.write(map, key);
        assertThat(history.violations()).singleElement().asString().startsWith("lost write");
    }

    @Test
    void aLostWriteIsNoticedAtTheEnd() {
        history.write(map, key);
        assertThat(history.differences(map)).isEmpty();
        assertThat(history.differences(Map.of())).hasSize(1);
    }

    @Test
    void aWriteAppliedTwiceIsNoticed() {
        history.write(putting(version -> version), key);
        assertThat(history.violations()).singleElement().asString().startsWith("repeated write");
    }

    @Test
    void staleAndInventedReadsAreNoticed() {
        history.write(map, key);
        history.write(map, key);
        history.read(Map.of(key, 1L), key);
        history.read(Map.of(key, 3L), key);
        assertThat(history.violations())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("stale read"),
                        second -> assertThat(second).startsWith("invented value"));
    }

    @Test
    void aReadDuringAWriteMaySeeEitherVersion() {
        history.write(
                putting(version -> {
                    history.read(Map.of(), key);
                    history.read(Map.of(key, version), key);
                    return null;
                }),
                key);
        assertThat(history.violations()).isEmpty();
    }

    @Test
    void aFailedWriteMayAppearLateButNotVanishAgain() {
        history.write(map, key);
        assertThat(history.write(Map.of(), key)).isFalse();
        history.read(Map.of(key, 1L), key);
        assertThat(history.differences(Map.of(key, 1L))).isEmpty();
        history.read(Map.of(key, 2L), key);
        assertThat(history.violations()).isEmpty();

        history.read(Map.of(key, 1L), key);
        assertThat(history.violations()).singleElement().asString().startsWith("stale read");
        assertThatThrownBy(() -> history.write(map, key)).isInstanceOf(IllegalStateException.class);
    }

    /** Returns a map whose put answers with the given previous value. */
    private static Map<Integer, Long> putting(UnaryOperator<Long> previous) {
        return new HashMap<>() {
            @Override
            public Long put(Integer id, Long version) {
                return previous.apply(version);
            }
        };
    }
}
