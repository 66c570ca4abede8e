package io.filbert.server.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangesTest {
    private final Changes changes = new Changes();
    private final MapPair map = new MapPair(0, "map", null, null);

    @Test
    void aKeyWaitsOnceWithItsLastEvent() {
        changes.add(new Lead(map, key(1), Lead.Origin.EVENT));
        changes.add(new Lead(map, key(1), Lead.Origin.REMOVAL_EVENT));

        assertThat(changes.takeKeys()).extracting(Lead::origin).containsExactly(Lead.Origin.REMOVAL_EVENT);
        assertThat(changes.takeMap()).isNull();
    }

    @Test
    void keysBeyondTheBoundHaveTheirMapWalked() {
        IntStream.range(0, 300).forEach(i -> changes.add(new Lead(map, key(i), Lead.Origin.EVENT)));

        assertThat(changes.takeKeys()).hasSize(255);
        assertThat(changes.takeMap()).isSameAs(map);

        changes.add(new Lead(map, key(0), Lead.Origin.EVENT));
        assertThat(changes.waitingKeys()).isOne();
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(64 << 10).putLong(number).array();
    }
}
