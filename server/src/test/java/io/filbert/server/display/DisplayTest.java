package io.filbert.server.display;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Data;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DisplayTest {
    private static final int COMPACT = new CompactLayout.Type(TypeId.COMPACT, true, false).kind();
    private static final Schema NODE =
            new Schema("Node", List.of(new Schema.Field("left", COMPACT), new Schema.Field("right", COMPACT)));

    private final Display display = new Display(id -> id == NODE.id() ? NODE : null);

    @Test
    void recordsThatShareTheirBytesAreNotUnfolded() {
        assertThat(display.text(tree(2)))
                .isEqualTo("Node{left=Node{left=null, right=null}, right=Node{left=null, right=null}}");
        assertThat(display.text(tree(17))).startsWith("Compact 0x");
    }

    @Test
    void anyBytesAreShownSomehow() {
        Random random = new Random(1);
        for (int round = 0; round < 50_000; round++) {
            byte[] data = round % 2 == 0 ? tree(3) : new byte[Data.HEADER_BYTES + random.nextInt(24)];
            if (round % 2 == 1) {
                ByteBuffer.wrap(data).putInt(Data.TYPE_OFFSET, 3 - random.nextInt(140));
            }
            for (int i = 0; i < 3 && data.length > Data.HEADER_BYTES; i++) {
                data[random.nextInt(Data.HEADER_BYTES, data.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt(-1, 3) : random.nextInt());
            }
            assertThat(display.text(data)).hasSizeLessThan(1000);
            assertThatCode(() -> display.json(data)).doesNotThrowAnyException();
        }
    }

    /** Both fields of each record point at the one record within it. */
    private static byte[] tree(int depth) {
        byte[] record = {};
        for (int level = 0; level < depth; level++) {
            byte offset = (byte) (level == 0 ? CompactLayout.NULL_OFFSET : 0);
            record = ByteBuffer.allocate(record.length + 14)
                    .putLong(NODE.id())
                    .putInt(record.length)
                    .put(record)
                    .put(offset)
                    .put(offset)
                    .array();
        }
        return ByteBuffer.allocate(Data.HEADER_BYTES + record.length)
                .putInt(0)
                .putInt(TypeId.COMPACT)
                .put(record)
                .array();
    }
}
