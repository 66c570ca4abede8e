package io.filbert.server.backup.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.ObjectName;
import io.filbert.map.Maps;
import io.filbert.object.EffectFormat;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.FileInput;
import io.filbert.server.backup.format.FileOutput;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.backup.format.RecordOutput;
import io.filbert.server.backup.format.Summary;
import io.filbert.server.cli.InProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the first reading of a file accepts, and what it makes of it. */
class VerifyTest {
    private static final Progress UNHEARD = new Progress() {
        @Override
        public void update(String activity, double fraction, long bytes) {}

        @Override
        public void note(String text) {}
    };

    private static final ObjectName MAP = Maps.TYPE.named("map");

    private Path file;
    private byte[] sample;

    @BeforeEach
    void readSample(@TempDir Path directory) throws IOException {
        file = directory.resolve("file");
        try (InputStream in = getClass().getResourceAsStream("/backup/format-1.backup")) {
            sample = in.readAllBytes();
        }
    }

    @Test
    void theCommandListsTheSampleWithoutACluster() throws IOException {
        Files.write(file, sample);
        assertThat(InProcess.filbert(List.of("restore", file.toString(), "--verify-only")))
                .startsWith("0 ")
                .contains("is whole. It has 15 entries in 5 objects of cluster 'sample'")
                .endsWith("  map 'cleared'\n  map 'map'\n  map 'people'\n  queue 'jobs'\n  topic 'news'");
    }

    @Test
    void everyChangedByteAndEveryCutIsFound() throws IOException {
        for (int at = 0; at < sample.length; at++) {
            byte[] changed = sample.clone();
            changed[at] ^= (byte) (1 << at % Byte.SIZE);
            assertRefused(changed, at < Long.BYTES ? "is not a Filbert backup" : "is damaged");
            assertRefused(Arrays.copyOf(sample, at), at < Long.BYTES ? "is not a Filbert backup" : "is cut off");
        }
        assertRefused(Arrays.copyOf(sample, sample.length + 1), "more after its end");
    }

    @Test
    void aMissingBlockIsFound() throws IOException {
        int first = 20;
        int second = first + 21 + HeapMessageWriter.littleEndian(sample).getInt(first + 1) + 4;
        byte[] without = Arrays.copyOf(sample, sample.length - (second - first));
        System.arraycopy(sample, second, without, first, sample.length - second);
        assertRefused(without, "from byte 20 on has a wrong checksum");
    }

    @Test
    void aLaterFormatIsRefusedByItsVersion() throws IOException {
        ByteBuffer header = HeapMessageWriter.littleEndian(sample).putInt(8, 2);
        CRC32C checksum = new CRC32C();
        checksum.update(sample, 0, 16);
        header.putInt(16, (int) checksum.getValue());
        assertRefused(sample, "has version 2 of the backup format");
    }

    @Test
    void aRestartOrAClearVoidsWhatCameBeforeInItsPartition() {
        ObjectName other = Maps.TYPE.named("other");
        ObjectName gone = Maps.TYPE.named("gone");
        RecordOutput records = new RecordOutput();
        state(records, MAP, 0, 1);
        state(records, MAP, 1, 2);
        state(records, other, 0, 3);
        state(records, other, 1, 4);
        state(records, gone, 0, 5);
        records.restart(0);
        records.object(MAP, 1);
        records.add(RecordLayout.CLEAR);
        state(records, MAP, 0, 6);
        write(records.records());

        try (FileInput input = new FileInput(file)) {
            Contents contents = new Contents(input, UNHEARD);
            List<Byte> replayed = new ArrayList<>();
            contents.replay(UNHEARD, (object, partition, change) -> replayed.add(change.copyValue()[0]));
            assertThat(replayed).containsExactly((byte) 4, (byte) 6);
            assertThat(contents.catalog.objects()).containsExactly(MAP, other);
            assertThat(contents.sharedStateOf(MAP)).hasSize(1);
        }
    }

    /** As a faulty writer would make them, with the right checksums. */
    @Test
    void anyRecordsAreReadOrRefused() throws IOException {
        Files.write(file, sample);
        RecordOutput all = new RecordOutput();
        try (FileInput input = new FileInput(file)) {
            input.read(in -> {
                while (in.next()) {
                    if (in.kind() != RecordLayout.RESTART) {
                        all.copy(in);
                    }
                }
            });
        }
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 200; i++) {
            byte[] changed = new byte[all.length()];
            all.records().get(changed);
            random.ints(3, 0, changed.length).forEach(at -> changed[at] = (byte) random.nextInt());
            write(ByteBuffer.wrap(changed));
            try {
                Restore.verify(file, UNHEARD);
            } catch (BackupException expected) {
                assertThat(expected).hasMessageContaining("is damaged");
                refused++;
            }
        }
        assertThat(refused).isBetween(50, 199);
    }

    private static void state(RecordOutput records, ObjectName object, int partition, int value) {
        records.object(object, partition);
        records.state(EffectFormat.FIRST_STATE_KIND, null, ByteBuffer.wrap(new byte[] {(byte) value}), 1);
    }

    private void write(ByteBuffer records) {
        try (FileOutput output = new FileOutput(file, true, 271)) {
            output.add(records, 0);
            output.finish(new Summary("test", 0, 0));
        }
    }

    private void assertRefused(byte[] bytes, String reason) throws IOException {
        Files.write(file, bytes);
        assertThatThrownBy(() -> Restore.verify(file, UNHEARD))
                .isInstanceOf(BackupException.class)
                .hasMessageContaining(reason);
    }
}
