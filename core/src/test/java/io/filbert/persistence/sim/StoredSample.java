package io.filbert.persistence.sim;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The files of a data directory, committed as a ZIP archive in a module's {@code src/test/resources/stored}. */
public final class StoredSample {
    private StoredSample() {}

    /** The files by name. */
    public static Map<String, byte[]> read(String name) {
        try (var zip = new ZipInputStream(StoredSample.class.getResourceAsStream("/stored/" + name + ".zip"))) {
            Map<String, byte[]> files = new TreeMap<>();
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                files.put(entry.getName(), zip.readAllBytes());
            }
            return files;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Like {@link #read}, but first makes and saves the sample if {@code -Dstored.write} names it. */
    public static Map<String, byte[]> readOrWrite(String name, Supplier<Map<String, byte[]>> maker) {
        if (!name.equals(System.getProperty("stored.write"))) {
            return read(name);
        }
        Map<String, byte[]> files = new TreeMap<>(maker.get());
        files.keySet().removeIf(file -> file.equals("lock") || file.equals("reserve"));
        Path archive = Path.of("src/test/resources/stored", name + ".zip");
        try {
            Files.createDirectories(archive.getParent());
            try (var zip = new ZipOutputStream(Files.newOutputStream(archive))) {
                for (Map.Entry<String, byte[]> file : files.entrySet()) {
                    zip.putNextEntry(new ZipEntry(file.getKey()));
                    zip.write(file.getValue());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }
}
