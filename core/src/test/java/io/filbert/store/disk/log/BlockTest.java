package io.filbert.store.disk.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BlockTest {
    private final FaultyDevice device = new FaultyDevice();
    private final Log log = new Log(device, 64 << 20, true);
    private final WriteBatch batch = new WriteBatch();
    private final List<byte[]> records = new ArrayList<>();

    @Test
    void noSmallEntryStraddlesAPageAndNoiseIsStoredAsItIs() throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            byte[] noise = new byte[1 + random.nextInt(4000)];
            random.nextBytes(noise);
            add(i, noise);
        }

        write();

        try (BlockReader reader = new BlockReader(log)) {
            for (int i = 0; i < batch.count(); i++) {
                assertThat(reader.read(batch.page(i), 0)).as("pages read").isOne();
                assertThat(reader.record(i)).isEqualTo(records.get(i));
                ByteBuffer page = Device.newBuffer(4096);
                device.read(batch.page(i) * 4096L, page.slice(0, 4096));
                assertThat(page.get(BlockFormat.CODEC_OFFSET)).isEqualTo((byte) BlockFormat.UNCOMPRESSED);
            }
        }
    }

    @Test
    void entriesWithOneFingerprintNeverShareABlock() throws IOException {
        for (int i = 0; i < 3; i++) {
            add(7, new byte[] {(byte) i});
        }

        write();

        assertThat(Set.of(batch.page(0), batch.page(1), batch.page(2))).hasSize(3);
    }

    @Test
    void aBlockFailsItsChecksumIfAnyBitOrItsGenerationDiffers() throws IOException {
        add(1, "some text, some text".getBytes(UTF_8));
        write();

        try (BlockReader reader = new BlockReader(log)) {
            assertThatThrownBy(() -> reader.read(0, 1)).hasMessageContaining("checksum");
            for (int position = 0; position < BlockFormat.HEADER_BYTES + batch.length(); position++) {
                device.flipBit(position);
                assertThatThrownBy(() -> reader.read(0, 0)).isInstanceOf(IOException.class);
                device.flipBit(position);
            }
            assertThat(reader.read(0, 0)).isOne();
        }
    }

    private void add(int fingerprint, byte[] record) {
        records.add(record);
        int offset = batch.add(fingerprint, 0, record.length);
        batch.buffer().put(offset, record);
    }

    private void write() throws IOException {
        try (BlockWriter writer = new BlockWriter(log)) {
            writer.write(batch, false);
        }
    }
}
