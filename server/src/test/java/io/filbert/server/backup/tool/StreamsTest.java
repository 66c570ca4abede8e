package io.filbert.server.backup.tool;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.backup.format.Chunk;
import io.filbert.server.backup.format.Mark;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamsTest {
    private static final long OLD = 1;
    private static final long NEW = 2;

    private final Streams streams = new Streams(1);

    @Test
    void aGapEndsAStreamEvenIfOnlyItsLastChunkIsLost() {
        assertThat(accept(OLD, 0, 1)).isTrue();
        assertThat(accept(OLD, 1, 0)).isFalse();
        assertThat(streams.takeBroken()).isEmpty();

        assertThat(accept(OLD, 2, 0)).isFalse();
        assertThat(streams.takeBroken()).containsExactly(OLD);
        assertThat(accept(OLD, 2, 1)).isFalse();
        assertThat(streams.walkedPartitions()).isZero();
        assertThat(streams.canReach(cut(OLD, 3))).isFalse();
    }

    @Test
    void aFormerOwnersLateChunkStaysOutOfTheNewStream() {
        accept(OLD, 0, 1);
        assertThat(accept(NEW, 0, 1)).isTrue();
        assertThat(accept(OLD, 1, 1)).isFalse();
        assertThat(accept(NEW, 1, 1)).isTrue();
        assertThat(streams.restarts()).isOne();
        assertThat(streams.hasReached(cut(NEW, 2))).isTrue();
    }

    @Test
    void aCutNeedsEveryPartitionsMarkAheadInItsStream() {
        accept(OLD, 0, 1);
        accept(OLD, 1, 1);
        assertThat(streams.canReach(List.of())).isFalse();
        assertThat(streams.canReach(cut(NEW, 2))).isFalse();
        assertThat(streams.canReach(cut(OLD, 1))).isFalse();
        assertThat(streams.canReach(cut(OLD, 3))).isTrue();
        assertThat(streams.hasReached(cut(OLD, 3))).isFalse();
    }

    private boolean accept(long stream, int number, int bytes) {
        return streams.accept(new Chunk(0, stream, number, true, ByteBuffer.allocate(bytes)));
    }

    private static List<Mark> cut(long stream, int chunks) {
        return List.of(new Mark(0, stream, chunks, 0));
    }
}
