package io.filbert.lab;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** What procfs says of a process. */
record Proc(long pid) {
    private static final Pattern PAGES_ON_NODE = Pattern.compile(" N(\\d+)=(\\d+)");
    private static final int PAGE_BYTES = 4096;

    /** A thread's name, which the kernel cuts to 15 characters, and its CPU mask. */
    record Task(String name, String cpus) {}

    List<Task> tasks() throws IOException {
        List<Task> tasks = new ArrayList<>();
        for (Path task : list("task")) {
            try {
                List<String> status = Files.readAllLines(task.resolve("status"));
                tasks.add(new Task(field(status, "Name:"), field(status, "Cpus_allowed_list:")));
            } catch (IOException e) {
                if (Files.exists(task)) {
                    throw e;
                }
            }
        }
        return tasks;
    }

    /** By node, the resident bytes of the mappings whose NUMA policy starts with the text. */
    Map<Integer, Long> bytesByNode(String policy) throws IOException {
        Map<Integer, Long> bytes = new TreeMap<>();
        for (String mapping : Files.readAllLines(path("numa_maps"))) {
            Matcher pages = PAGES_ON_NODE.matcher(mapping);
            while (mapping.contains(" " + policy) && pages.find()) {
                bytes.merge(Integer.parseInt(pages.group(1)), Long.parseLong(pages.group(2)) * PAGE_BYTES, Long::sum);
            }
        }
        return bytes;
    }

    /** The unlinked file of the PMEM kind in the directory. */
    Path pmemFile(Path directory) throws IOException {
        String prefix = directory.toRealPath() + "/memkind.";
        for (Path descriptor : list("fd")) {
            try {
                if (Files.readSymbolicLink(descriptor).toString().startsWith(prefix)) {
                    return descriptor;
                }
            } catch (IOException e) {
                // Sockets come and go. If this was the file, the test fails below.
            }
        }
        throw new AssertionError("process " + pid + " has no file open in " + directory);
    }

    /** A checksum of every byte that the process holds in the directories. */
    long pmemChecksum(List<Path> directories) throws IOException {
        var checksum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        byte[] buffer = new byte[1 << 20];
        for (Path directory : directories) {
            try (InputStream file = Files.newInputStream(pmemFile(directory))) {
                for (int bytes = file.read(buffer); bytes > 0; bytes = file.read(buffer)) {
                    checksum.write(buffer, 0, bytes);
                }
            }
        }
        return checksum.getChecksum().getValue();
    }

    private List<Path> list(String directory) throws IOException {
        try (Stream<Path> entries = Files.list(path(directory))) {
            return entries.toList();
        }
    }

    private Path path(String name) {
        return Path.of("/proc", Long.toString(pid), name);
    }

    private static String field(List<String> status, String label) {
        return status.stream()
                .filter(line -> line.startsWith(label))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElseThrow();
    }
}
