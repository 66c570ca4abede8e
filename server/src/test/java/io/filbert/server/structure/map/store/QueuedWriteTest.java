package io.filbert.server.structure.map.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Entries;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Logs and images keep these bytes, so a later release has to read them. */
class QueuedWriteTest {

    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] SEVEN = HEX.parseHex("00000000fffffff900000007");

    @Test
    void version1() {
        QueuedWrite write = new QueuedWrite().set(0x0102, Long.MAX_VALUE, 3, 4, Writes.valueOf(SEVEN));
        String fields = "0201000000000000" + "ffffffffffffff7f" + "03000000" + "04000000";

        assertThat(hexOf(write)).isEqualTo("00000000ffffdcd7" + fields + HEX.formatHex(SEVEN));
        assertThat(write.value()).isEqualTo(SEVEN);
        assertThat(hexOf(write.set(0x0102, Long.MAX_VALUE, 3, 4, null).setLatest(false)))
                .isEqualTo("00000000ffffdcd6" + fields);
        assertThat(write.value()).isNull();
        assertThat(HEX.formatHex(QueuedWrite.earlierKey(HEX.parseHex("0000002afffffff900000007"), 3)))
                .isEqualTo("0000002affffdcd6" + "03000000" + "fffffff900000007");
    }

    @Test
    void anEarlierWriteLiesInItsKeysPartition() {
        assertThat(partitionOf(QueuedWrite.earlierKey(SEVEN, 9))).isEqualTo(partitionOf(SEVEN));
    }

    private static int partitionOf(byte[] key) {
        return Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, 271);
    }

    private static String hexOf(QueuedWrite write) {
        return HEX.formatHex(Entries.of(write.stored()));
    }
}
