package io.filbert.store.disk.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileDeviceTest {
    @TempDir
    Path directory;

    @Test
    void itLocksItsDirectoryAndClearsOnlyItsOwnFile() throws IOException {
        Path data = Files.writeString(directory.resolve(FileDevice.DATA_NAME), "from an earlier run");
        Path other = Files.writeString(directory.resolve("notes.txt"), "not ours");
        try (FileDevice device = FileDevice.open(directory)) {
            assertThat(data).isEmptyFile();
            device.write(8192, Device.newBuffer(4096).putLong(8, 42).slice(0, 4096));

            assertThatThrownBy(() -> FileDevice.open(directory)).hasMessageContaining("another member");

            ByteBuffer page = Device.newBuffer(4096);
            device.read(8192, page.slice(0, 4096));
            assertThat(page.getLong(8)).isEqualTo(42);
            assertThatThrownBy(() -> device.read(12_288, page.slice(0, 4096))).isInstanceOf(EOFException.class);
        }
        assertThat(data).doesNotExist();
        assertThat(other).hasContent("not ours");
        FileDevice.open(directory).close();
    }
}
